core_libcgraph_core_la_SOURCES += \
	core/value/container.c \
	core/value/convert.c \
	core/value/copy.c \
	core/value/elements.c \
	core/value/elements.h \
	core/value/internal.h \
	core/value/label.c \
	core/value/map.c \
	core/value/match.c \
	core/value/match.h \
	core/value/nest.c \
	core/value/node.h \
	core/value/number.c \
	core/value/number.h \
	core/value/origin.c \
	core/value/path.c \
	core/value/shape.c \
	core/value/structure.c \
	core/value/tensor.c
