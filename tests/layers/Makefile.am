check_PROGRAMS += tests/check-layers
TESTS += tests/check-layers
tests_check_layers_SOURCES = \
	tests/layers/activation.c \
	tests/layers/arithmetic.c \
	tests/layers/concat.c \
	tests/layers/dense.c \
	tests/layers/elementwise.c \
	tests/layers/initializer.c \
	tests/layers/scores.c
tests_check_layers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_layers_CFLAGS = $(TEST_CFLAGS)
tests_check_layers_LDADD = $(TEST_LDADD)
