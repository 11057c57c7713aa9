check_PROGRAMS += tests/check-containers
TESTS += tests/check-containers
tests_check_containers_SOURCES = \
	tests/containers/batch-apply.c \
	tests/containers/dict-preprocessor.c \
	tests/containers/dispatch.c \
	tests/containers/encoding-network.c \
	tests/containers/fold.c \
	tests/containers/graph.c \
	tests/containers/memory.c \
	tests/containers/merger.c \
	tests/containers/multi-stream.c \
	tests/containers/nest-flatten.c \
	tests/containers/nest-map.c \
	tests/containers/neural-network.c \
	tests/containers/parallel.c \
	tests/containers/random.c \
	tests/containers/repeater.c \
	tests/containers/scopes.c \
	tests/containers/select.c \
	tests/containers/splitter.c \
	tests/containers/stack.c \
	tests/containers/value-function.c \
	tests/embed/heap.c
tests_check_containers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_containers_CFLAGS = $(TEST_CFLAGS)
tests_check_containers_LDADD = $(TEST_LDADD)
