check_PROGRAMS += tests/check-build
TESTS += tests/check-build
tests_check_build_SOURCES = \
	tests/build/dispatch.c \
	tests/build/plan.c
tests_check_build_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_build_CFLAGS = $(TEST_CFLAGS)
tests_check_build_LDADD = $(TEST_LDADD)
