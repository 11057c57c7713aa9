check_PROGRAMS += tests/check-tensorfile
TESTS += tests/check-tensorfile
tests_check_tensorfile_SOURCES = \
	tests/tensorfile/tensorfile.c \
	tests/value/values.c
tests_check_tensorfile_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_tensorfile_CFLAGS = $(TEST_CFLAGS)
tests_check_tensorfile_LDADD = $(TEST_LDADD)
