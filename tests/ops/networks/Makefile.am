tests_check_ops_SOURCES += \
	tests/ops/networks/attention.c \
	tests/ops/networks/conv.c \
	tests/ops/networks/dense.c \
	tests/ops/networks/group-norm.c \
	tests/ops/networks/matmul.c \
	tests/ops/networks/oracle.c \
	tests/ops/networks/oracle.h \
	tests/ops/networks/pool.c \
	tests/ops/networks/sequence.c \
	tests/ops/networks/window.c

tests_check_kernels_SOURCES += tests/ops/kernels/networks.c
