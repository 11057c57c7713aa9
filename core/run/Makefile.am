core_libcgraph_core_la_SOURCES += \
	core/run/parts.c \
	core/run/session.c \
	core/run/session.h \
	core/run/slot.c \
	core/run/state.c
