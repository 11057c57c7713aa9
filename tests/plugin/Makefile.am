check_PROGRAMS += tests/check-plugin
TESTS += tests/check-plugin
tests_check_plugin_SOURCES = \
	tests/plugin/option.c \
	tests/plugin/registry.c
tests_check_plugin_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_plugin_CFLAGS = $(TEST_CFLAGS)
tests_check_plugin_LDADD = $(TEST_LDADD)
