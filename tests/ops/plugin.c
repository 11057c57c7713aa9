/* What holds for every op of the plugin. */
#include "step.h"

TEST(every_example_agrees_with_the_reference)
{
    size_t index = 0;
    const cgr_plugin *plugin;
    do {
        plugin = cgr_registry_plugin(test_registry(), index++);
        ck_assert_ptr_nonnull(plugin);
    } while (strcmp(plugin->name, "ops") != 0);

    for (const cgr_op *const *op = plugin->ops; *op; op++) {
        ck_assert_msg((*op)->examples != NULL, "%s has no examples", (*op)->name);
        for (const char *const *use = (*op)->examples; *use; use++) {
            const cgr_tensor *expected = run_step((*op)->name, *use, true);
            ck_assert_msg(expected && is_close(run_step((*op)->name, *use, false), expected),
                          "%s on %s: %s", (*op)->name, *use, error.message);
        }
    }
}

TEST(empty_tensors_pass_through)
{
    static const char *const ops[] = {"cast", "negate", "clip", "activation", "softmax", "concat"};
    for (size_t i = 0; i < CGR_COUNT(ops); i++) {
        assert_step(ops[i], "{'inputs': [[2, 0]]}", "[[], []]");
        assert_step(ops[i], "{'inputs': [[0, 2]]}",
                    "{'$tensor': {'dtype': 'float32', 'shape': [0, 2], 'data': []}}");
    }
}
