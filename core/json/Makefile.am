core_libcgraph_core_la_SOURCES += \
	core/json/blame.c \
	core/json/decode.c \
	core/json/json.h \
	core/json/parse.c \
	core/json/quote.c \
	core/json/stream.c \
	core/json/write.c
