core_libcgraph_core_la_SOURCES += \
	core/graph/copy.c \
	core/graph/edit.c \
	core/graph/graph.h \
	core/graph/node.c \
	core/graph/value.c
