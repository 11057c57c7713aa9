tests_check_ops_SOURCES += \
	tests/ops/networks/dense.c
