if WITH_DATA
plugin_LTLIBRARIES += plugins/data.la

plugins_data_la_SOURCES = \
	plugins/data/cell.c \
	plugins/data/cell.h \
	plugins/data/columns.c \
	plugins/data/columns.h \
	plugins/data/data.h \
	plugins/data/header.c \
	plugins/data/json-lines.c \
	plugins/data/plugin.c \
	plugins/data/rows.c \
	plugins/data/rows.h \
	plugins/data/sheet.c \
	plugins/data/sheet.h \
	plugins/data/table.c \
	plugins/data/tensors.c
plugins_data_la_CPPFLAGS = $(AM_CPPFLAGS) $(DATA_CFLAGS)
plugins_data_la_LDFLAGS = $(PLUGIN_LINK)
plugins_data_la_LIBADD = $(CORE) $(DATA_LIBS) -lm
endif
