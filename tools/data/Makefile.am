bin_PROGRAMS += tools/cgraph-data
tools_cgraph_data_SOURCES = \
	tools/data/fit.c \
	tools/data/fit.h \
	tools/data/main.c \
	tools/data/quantile.c \
	tools/data/standardize.c
tools_cgraph_data_CPPFLAGS = $(TOOL_CPPFLAGS)
tools_cgraph_data_LDFLAGS = $(TOOL_LINK)
tools_cgraph_data_LDADD = $(TOOL_LDADD)
