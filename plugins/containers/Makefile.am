PLUGINS += plugins/containers.la

plugins_containers_la_SOURCES = \
	plugins/containers/batch-apply.c \
	plugins/containers/chain.c \
	plugins/containers/chain.h \
	plugins/containers/containers.h \
	plugins/containers/dict-preprocessor.c \
	plugins/containers/encoding-network.c \
	plugins/containers/fold.c \
	plugins/containers/fold.h \
	plugins/containers/graph.c \
	plugins/containers/made.c \
	plugins/containers/made.h \
	plugins/containers/merger.c \
	plugins/containers/multi-stream.c \
	plugins/containers/names.c \
	plugins/containers/names.h \
	plugins/containers/nest-flatten.c \
	plugins/containers/nest-map.c \
	plugins/containers/outline.c \
	plugins/containers/outline.h \
	plugins/containers/parallel.c \
	plugins/containers/plugin.c \
	plugins/containers/repeater.c \
	plugins/containers/route.c \
	plugins/containers/route.h \
	plugins/containers/select.c \
	plugins/containers/splitter.c \
	plugins/containers/stack.c \
	plugins/containers/value-function.c \
	plugins/containers/wiring.c \
	plugins/containers/wiring.h
plugins_containers_la_LDFLAGS = $(PLUGIN_LINK)
plugins_containers_la_LIBADD = $(PLUGIN_CORE)
