FUZZ_TARGETS = \
	tests/fuzz/model.c \
	tests/fuzz/source.c \
	tests/fuzz/tensorfile.c \
	tests/fuzz/trial.c \
	tests/fuzz/trial.h \
	tests/fuzz/value.c

check_PROGRAMS += tests/check-fuzz
TESTS += tests/check-fuzz
tests_check_fuzz_SOURCES = $(FUZZ_TARGETS) tests/fuzz/replay.c
tests_check_fuzz_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_fuzz_CFLAGS = $(TEST_CFLAGS)
tests_check_fuzz_LDADD = $(TEST_LDADD)

# Only tests/fuzz/run builds it.
EXTRA_PROGRAMS = tests/fuzzer
tests_fuzzer_SOURCES = \
	$(FUZZ_TARGETS) \
	tests/fuzz/fuzzer.c \
	tests/fuzz/mutate-json.c \
	tests/fuzz/mutate-message.c \
	tests/fuzz/mutate.h
tests_fuzzer_LDFLAGS = -no-install -Xcompiler -fsanitize=fuzzer
tests_fuzzer_LDADD = $(CORE)
CLEANFILES += tests/fuzzer

EXTRA_DIST += tests/fuzz/inputs tests/fuzz/run
