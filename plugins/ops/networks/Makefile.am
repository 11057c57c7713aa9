plugins_ops_la_SOURCES += \
	plugins/ops/networks/dense.c \
	plugins/ops/networks/networks.h
