check_PROGRAMS += tests/check-trace
TESTS += tests/check-trace
tests_check_trace_SOURCES = \
	tests/trace/dispatch.c
tests_check_trace_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_trace_CFLAGS = $(TEST_CFLAGS)
tests_check_trace_LDADD = $(TEST_LDADD)
