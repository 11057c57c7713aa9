/* Every allocation may fail while containers are loaded and traced. */
#include "embed/heap.h"
#include "support/model.h"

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

TEST(any_allocation_may_fail)
{
    heap memory = {0};
    cgr_config config = heap_config(&memory);
    cgr_registry *registry = cgr_registry_new(&config, &error);
    assert_made(registry);
    assert_ok(cgr_registry_search(registry, NULL, NULL, NULL, &error));
    const char *json = quoted(spec);
    for (size_t faults = 0; memory.requests >= memory.failing; faults++) {
        memory.failing = memory.requests + faults + 1;
        error = (cgr_error){0};
        cgr_model *model = cgr_model_parse(registry, json, strlen(json), "spec.json", &error);
        cgr_program *program =
            model ? cgr_program_new(model, CGR_SIZED(cgr_trace, .time = 2), &error) : NULL;
        if (memory.requests >= memory.failing)
            ck_assert_msg(!program && error.status == CGR_ERROR_MEMORY, "allocation %zu: %s",
                          faults, error.message);
        else
            assert_made(program);
        cgr_program_release(program);
        cgr_model_release(model);
    }
    cgr_registry_release(registry);
    ck_assert_uint_eq(memory.live, 0);
}
