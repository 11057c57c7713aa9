check_PROGRAMS += tests/check-containers
TESTS += tests/check-containers
tests_check_containers_SOURCES = \
	tests/containers/dispatch.c \
	tests/containers/fold.c \
	tests/containers/merger.c \
	tests/containers/select.c \
	tests/containers/splitter.c \
	tests/containers/stack.c
tests_check_containers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_containers_CFLAGS = $(TEST_CFLAGS)
tests_check_containers_LDADD = $(TEST_LDADD)
