/* Every allocation may fail while containers are loaded and traced. */
#include "support/model.h"

#include <stdlib.h>

static const char spec[] =
    "{'input_space': {'type': 'float', 'shape': [2], 'add_batch_rank': true, 'add_time_rank': "
    "true},"
    " 'type': 'value-function', 'network_spec': ["
    "{'type': 'parallel', 'branches': {'a': [], 'b': {'inputs': [''], 'layer': 'nest-flatten'}}},"
    "{'type': 'dict-preprocessor-stack', 'preprocessors': {'a': ['abs']}},"
    "{'type': 'graph', 'outputs': ['y', 'input/a'], 'steps': ["
    " {'inputs': 'x', 'layer': {'type': 'repeater', 'sub_component': 'abs'}, 'outputs': 'y'},"
    " {'inputs': 'input/b', 'layer': {'type': 'nest-map', 'layers': {'$tuple': ['abs']}}, "
    "'outputs': ['x']}]},"
    "{'type': 'multi-input-stream-nn', 'input_network_specs': [[], {'type': 'gru', 'units': 1}]},"
    "{'type': 'batch-apply', 'sub_component': {'type': 'residual', 'residual_unit': 'abs', "
    "'activation': 'relu'}},"
    "{'type': 'encoding-network', 'preprocessing_layers': ['abs'], 'fc_layer_params': [2], "
    "'dropout_layer_params': [0.5]},"
    "{'type': 'lstm', 'units': 1}]}";

/* Counts down; the allocation at 0 is the only one to fail. */
static void *allocate_but_one(void *countdown, size_t bytes)
{
    return (*(long *)countdown)-- == 0 ? NULL : malloc(bytes);
}

static void release(void *countdown, void *memory)
{
    (void)countdown;
    free(memory);
}

TEST(any_allocation_may_fail)
{
    long countdown = -1;
    cgr_registry *registry =
        cgr_registry_new(CGR_SIZED(cgr_config, .allocate = allocate_but_one, .deallocate = release,
                                   .user = &countdown, .block_size = 1),
                         &error);
    assert_made(registry);
    assert_ok(cgr_registry_search(registry, NULL, NULL, NULL, &error));
    const char *json = quoted(spec);
    for (long failing = 0; countdown < 0; failing++) {
        countdown = failing;
        error = (cgr_error){0};
        cgr_model *model = cgr_model_parse(registry, json, strlen(json), "spec.json", &error);
        cgr_program *program =
            model ? cgr_program_new(model, CGR_SIZED(cgr_trace, .time = 2), &error) : NULL;
        if (countdown < 0)
            ck_assert_msg(!program && error.status == CGR_ERROR_MEMORY, "allocation %ld: %s",
                          failing, error.message);
        else
            assert_made(program);
        cgr_program_release(program);
        cgr_model_release(model);
    }
    cgr_registry_release(registry);
}
