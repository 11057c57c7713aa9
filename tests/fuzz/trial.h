/* One input, given to one target. A target may have its input refused; whatever else goes wrong
 * ends the process, which both libFuzzer and Check report. */
#ifndef TESTS_FUZZ_TRIAL_H
#define TESTS_FUZZ_TRIAL_H

#include <cgraph/cgr.h>

typedef struct trial {
    cgr_registry *registry; /* with small limits */
    cgr_arena *arena;       /* goes after the input */
    cgr_error *error;
    cgr_string input;
} trial;

typedef void target(const trial *self);

target fuzz_npy, fuzz_onnx, fuzz_record, fuzz_safetensors, fuzz_source, fuzz_spec, fuzz_value;

/* By the name of its folder in inputs/, or NULL. */
target *target_named(const char *name);

/* New, with the standard plugins. */
cgr_registry *trial_registry(void);

/* Also requires that memory stays in proportion to the limits, and that all of it comes back. */
void trial_run(cgr_registry *registry, target *fuzz, cgr_string input);

#define REQUIRE(condition) ((condition) ? (void)0 : trial_fail(__FILE__, __LINE__, #condition))
_Noreturn void trial_fail(const char *file, int line, const char *condition);

/* Passes on whether a call succeeded. One that did not must have given a reason, on one line. */
bool succeeded(const trial *self, bool success);

/* The input as an open file, and as a file of this name in a folder of its own. Both go with the
 * arena. */
FILE *trial_stream(const trial *self);
const char *trial_file(const trial *self, const char *name);

/* A text of the target's own, which must be JSON. */
const cgr_nest *trial_json(const trial *self, const char *text);

/* Reads every byte of a nest by writing it as JSON. */
const char *trial_print(const trial *self, const cgr_nest *nest, unsigned flags);

/* Builds the model for this input, or for its space if that is NULL; runs it and trains it. */
void trial_model(const trial *self, cgr_model *model, const cgr_nest *input);

/* Takes the first batches of a source, which may have been refused, and releases it. */
void trial_source(const trial *self, cgr_source *source);

#endif
