check_PROGRAMS += tests/check-base
TESTS += tests/check-base
tests_check_base_SOURCES = \
	tests/base/arena.c \
	tests/base/error.c \
	tests/base/file.c \
	tests/base/map.c \
	tests/base/random.c
tests_check_base_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_base_CFLAGS = $(TEST_CFLAGS)
tests_check_base_LDADD = $(TEST_LDADD)
