core_libcgraph_core_la_SOURCES += \
	core/tensorfile/npy.c \
	core/tensorfile/safetensors-read.c \
	core/tensorfile/safetensors-write.c \
	core/tensorfile/stored.c \
	core/tensorfile/stored.h
