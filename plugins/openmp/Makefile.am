if WITH_OPENMP
PLUGINS += plugins/openmp.la
plugins_openmp_la_SOURCES = plugins/openmp/plugin.c
plugins_openmp_la_CPPFLAGS = $(AM_CPPFLAGS) -DOPENMP_LIBRARY='"$(OPENMP_LIBRARY)"'
plugins_openmp_la_LDFLAGS = $(PLUGIN_LINK)
plugins_openmp_la_LIBADD = $(PLUGIN_CORE)
endif
