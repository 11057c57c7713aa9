TOOL_TESTS = \
	tests/tools/files.sh \
	tests/tools/inspect.sh \
	tests/tools/install.sh \
	tests/tools/run.sh \
	tests/tools/state.sh \
	tests/tools/usage.sh \
	tests/tools/verify.sh

TESTS += $(TOOL_TESTS)
EXTRA_DIST += $(TOOL_TESTS) tests/tools/lib.sh

check_LTLIBRARIES += tests/tools/total.la
tests_tools_total_la_SOURCES = tests/tools/total.c
tests_tools_total_la_LDFLAGS = $(PLUGIN_LINK) -rpath '$(plugindir)'
tests_tools_total_la_LIBADD = $(CORE)

check_LTLIBRARIES += tests/tools/faults.la
tests_tools_faults_la_SOURCES = tests/tools/faults.c
tests_tools_faults_la_LDFLAGS = $(PLUGIN_LINK) -rpath '$(plugindir)'
tests_tools_faults_la_LIBADD = $(CORE) -lm

# One install, made before any test starts: installing relinks the plugins that tests are loading.
check_DATA += tests/stage/paths
tests/stage/paths: $(bin_PROGRAMS) $(lib_LTLIBRARIES) $(plugin_LTLIBRARIES) \
		$(pkginclude_HEADERS) $(pkgconfig_DATA)
	$(AM_V_GEN)rm -rf tests/stage
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) -s install DESTDIR='$(abs_top_builddir)/tests/stage' \
	    >tests/stage.log 2>&1 || { cat tests/stage.log; exit 1; }
	$(AM_V_at)printf '%s\n' '$(bindir)' '$(libdir)' >$@

CLEANFILES += tests/stage.log
clean-local:
	rm -rf tests/stage
