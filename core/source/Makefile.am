core_libcgraph_core_la_SOURCES += \
	core/source/ahead.c \
	core/source/ahead.h \
	core/source/batch.c \
	core/source/feed.c \
	core/source/feed.h \
	core/source/files.c \
	core/source/files.h \
	core/source/pool.c \
	core/source/pool.h \
	core/source/source.c
