core_libcgraph_core_la_SOURCES += \
	core/passes/merge.c \
	core/passes/passes.h \
	core/passes/run.c
