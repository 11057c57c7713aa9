check_PROGRAMS += tests/check-space
TESTS += tests/check-space
tests_check_space_SOURCES = \
	tests/space/space.c \
	tests/value/values.c
tests_check_space_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_space_CFLAGS = $(TEST_CFLAGS)
tests_check_space_LDADD = $(TEST_LDADD)
