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
