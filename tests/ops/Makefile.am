check_PROGRAMS += tests/check-ops
TESTS += tests/check-ops
tests_check_ops_SOURCES = \
	tests/ops/argmax.c \
	tests/ops/arithmetic.c \
	tests/ops/cast.c \
	tests/ops/concat.c \
	tests/ops/plugin.c \
	tests/ops/softmax.c \
	tests/ops/step.c \
	tests/ops/step.h \
	tests/ops/unary.c
tests_check_ops_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_ops_CFLAGS = $(TEST_CFLAGS)
tests_check_ops_LDADD = $(TEST_LDADD)

check_PROGRAMS += tests/check-kernels
TESTS += tests/check-kernels
tests_check_kernels_SOURCES = \
	tests/ops/kernels/arrays.c \
	tests/ops/kernels/arrays.h \
	tests/ops/kernels/elements.c \
	tests/ops/kernels/main.c \
	tests/ops/kernels/products.c
tests_check_kernels_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/plugins/ops
tests_check_kernels_CFLAGS = $(TEST_CFLAGS)
tests_check_kernels_LDADD = $(KERNELS) -lm
