plugin_LTLIBRARIES += plugins/layers.la

plugins_layers_la_SOURCES = \
	plugins/layers/activation.c \
	plugins/layers/activation.h \
	plugins/layers/arithmetic.c \
	plugins/layers/concat.c \
	plugins/layers/dense.c \
	plugins/layers/elementwise.c \
	plugins/layers/initializer.c \
	plugins/layers/initializer.h \
	plugins/layers/layers.h \
	plugins/layers/leaves.c \
	plugins/layers/leaves.h \
	plugins/layers/nn-layer.c \
	plugins/layers/plugin.c \
	plugins/layers/scores.c
plugins_layers_la_LDFLAGS = $(PLUGIN_LINK)
plugins_layers_la_LIBADD = $(CORE) -lm
