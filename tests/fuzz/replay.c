/* Gives each target the inputs that are kept for it: seeds, and those that once found a fault. */
#include "support/suite.h"
#include "trial.h"

#include <cgraph/file.h>

#include <glob.h>

static void replay(const char *name)
{
    glob_t found;
    const char *pattern = cgr_format(arena, &error, SOURCE_DIR "/tests/fuzz/inputs/%s/*", name);
    ck_assert_int_eq(glob(pattern, 0, NULL, &found), 0);
    cgr_registry *registry = trial_registry();
    for (size_t i = 0; i < found.gl_pathc; i++) {
        cgr_string input;
        assert_ok(cgr_file_read(arena, found.gl_pathv[i], 1 << 20, &input, &error));
        fprintf(stderr, "%s\n", found.gl_pathv[i]);
        trial_run(registry, target_named(name), input);
    }
    cgr_registry_release(registry);
    globfree(&found);
}

#define REPLAY(name)               \
    TEST(name##_inputs_do_no_harm) \
    {                              \
        replay(#name);             \
    }

REPLAY(npy)
REPLAY(onnx)
REPLAY(record)
REPLAY(safetensors)
REPLAY(spec)
REPLAY(table)
REPLAY(tfrecord)
REPLAY(value)
