check_PROGRAMS += tests/check-example
TESTS += tests/check-example
tests_check_example_SOURCES = \
	tests/example/plugins.c \
	tests/example/specs.c
tests_check_example_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_example_CFLAGS = $(TEST_CFLAGS)
tests_check_example_LDADD = $(TEST_LDADD)

TESTS += tests/example/host.sh
EXTRA_DIST += tests/example/host.sh
