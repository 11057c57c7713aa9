check_PROGRAMS += tests/check-embed
TESTS += tests/check-embed
tests_check_embed_SOURCES = \
	tests/embed/faults.c \
	tests/embed/heap.c \
	tests/embed/heap.h \
	tests/embed/host.c \
	tests/embed/stack.c \
	tests/embed/threads.c
tests_check_embed_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_embed_CFLAGS = $(TEST_CFLAGS)
tests_check_embed_LDADD = $(TEST_LDADD)
if WITH_DATA
tests_check_embed_CPPFLAGS += -DWITH_DATA
endif
if WITH_ONNX
tests_check_embed_CPPFLAGS += -DWITH_ONNX
endif

TESTS += tests/embed/locale.sh
EXTRA_DIST += tests/embed/learner.input.json tests/embed/learner.json tests/embed/locale.sh
EXTRA_DIST += tests/embed/siblings.input.json tests/embed/siblings.json
