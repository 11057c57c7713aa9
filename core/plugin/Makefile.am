core_libcgraph_core_la_SOURCES += \
	core/plugin/descriptor.c \
	core/plugin/option.c \
	core/plugin/registry.c \
	core/plugin/registry.h \
	core/plugin/search.c
