check_PROGRAMS += tests/check-lower
TESTS += tests/check-lower
tests_check_lower_SOURCES = \
	tests/lower/constants.c \
	tests/lower/plan.c
tests_check_lower_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_lower_CFLAGS = $(TEST_CFLAGS)
tests_check_lower_LDADD = $(TEST_LDADD)
