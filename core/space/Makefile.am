core_libcgraph_core_la_SOURCES += \
	core/space/loose.h \
	core/space/parse.c \
	core/space/read.c \
	core/space/space.h
