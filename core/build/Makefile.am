core_libcgraph_core_la_SOURCES += \
	core/build/bind.c \
	core/build/builder.h \
	core/build/check.c \
	core/build/dispatch.c \
	core/build/emit.c \
	core/build/open.c \
	core/build/passes.c \
	core/build/plan.c \
	core/build/prepare.c \
	core/build/program.c \
	core/build/program.h \
	core/build/state.c \
	core/build/step.c \
	core/build/store.c \
	core/build/value.c
