# PLUGINS are the standard ones: installed beside the shared library, or put inside the static one.
if STATIC
PLUGIN_CORE =
noinst_LTLIBRARIES += $(PLUGINS)

core_libcgraph_core_la_CPPFLAGS += -DLINKED_PLUGINS
core_libcgraph_core_la_LIBADD += $(PLUGINS:.la=.o) $(PLUGIN_LIBS)
BUILT_SOURCES += plugins/linked.h
CLEANFILES += plugins/linked.h $(PLUGINS:.la=.o)
else
PLUGIN_CORE = $(CORE)
plugin_LTLIBRARIES = $(PLUGINS)
endif

# In the order in which a search would find their files.
plugins/linked.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) plugins && printf '%s\n' $(PLUGINS) | LC_ALL=C sort | \
	    sed 's|plugins/\(.*\)\.la|LINKED(\1)|' >$@

# A plugin becomes one object whose only global is its descriptor, named as by CGR_LINKED_PLUGIN.
# So no name inside it can meet another plugin's or a host's.
.la.o:
	$(AM_V_GEN)name=$$(basename $*) && \
	    $(LD) -r -o plugins/.libs/$$name.o --whole-archive plugins/.libs/$$name.a && \
	    $(OBJCOPY) --redefine-sym cgr_plugin_descriptor=cgr_plugin_$$name \
	        --keep-global-symbol cgr_plugin_$$name plugins/.libs/$$name.o $@
