check_PROGRAMS += tests/check-ops
TESTS += tests/check-ops
tests_check_ops_SOURCES = \
	tests/ops/argmax.c \
	tests/ops/arithmetic.c \
	tests/ops/cast.c \
	tests/ops/compare.c \
	tests/ops/concat.c \
	tests/ops/elements.c \
	tests/ops/exceptions.c \
	tests/ops/expand.c \
	tests/ops/gather.c \
	tests/ops/layer-norm.c \
	tests/ops/one-hot.c \
	tests/ops/plugin.c \
	tests/ops/quantile.c \
	tests/ops/random.c \
	tests/ops/reduce.c \
	tests/ops/scatter.c \
	tests/ops/slice.c \
	tests/ops/softmax.c \
	tests/ops/step.c \
	tests/ops/step.h \
	tests/ops/transpose.c \
	tests/ops/unary.c \
	tests/ops/where.c
tests_check_ops_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_ops_CFLAGS = $(TEST_CFLAGS)
tests_check_ops_LDADD = $(TEST_LDADD)

check_PROGRAMS += tests/check-kernels
TESTS += tests/check-kernels
tests_check_kernels_SOURCES = \
	tests/ops/kernels/arrays.c \
	tests/ops/kernels/arrays.h \
	tests/ops/kernels/elements.c \
	tests/ops/kernels/links.c \
	tests/ops/kernels/exceptions.c \
	tests/ops/kernels/main.c \
	tests/ops/kernels/products.c \
	tests/ops/kernels/quantized.c \
	tests/ops/kernels/rows.c \
	tests/ops/kernels/rules.c
tests_check_kernels_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)
tests_check_kernels_CFLAGS = $(TEST_CFLAGS)
tests_check_kernels_LDADD = $(KERNELS) -lm
