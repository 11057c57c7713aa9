check_PROGRAMS += tests/check-json
TESTS += tests/check-json
tests_check_json_SOURCES = \
	tests/json/json.c \
	tests/json/stream.c \
	tests/value/values.c
tests_check_json_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_json_CFLAGS = $(TEST_CFLAGS)
tests_check_json_LDADD = $(TEST_LDADD)
