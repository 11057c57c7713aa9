plugin_LTLIBRARIES += plugins/containers.la

plugins_containers_la_SOURCES = \
	plugins/containers/chain.c \
	plugins/containers/chain.h \
	plugins/containers/containers.h \
	plugins/containers/fold.c \
	plugins/containers/fold.h \
	plugins/containers/merger.c \
	plugins/containers/names.c \
	plugins/containers/names.h \
	plugins/containers/plugin.c \
	plugins/containers/select.c \
	plugins/containers/splitter.c \
	plugins/containers/stack.c
plugins_containers_la_LDFLAGS = $(PLUGIN_LINK)
plugins_containers_la_LIBADD = $(CORE)
