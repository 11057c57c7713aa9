/* A component type that emits a single step, and the reading of its inputs. */
#include "step.h"

static const char *current_op;
static const cgr_nest *current_use;

/* Inputs pass through a step of their own, so that the op under test may work in place. */
static const cgr_nest *emit(cgr_call *call)
{
    const cgr_tensor *inputs[64];
    size_t count = cgr_nest_size(call->value);
    for (size_t i = 0; i < count; i++) {
        inputs[i] = cgr_nest_item(call->value, i);
        const cgr_shape *shape = cgr_tensor_shape(inputs[i]);
        if (shape && shape->dtype != CGR_STRING)
            inputs[i] = cgr_emit(call, "cast", CGR_INPUTS(inputs[i]), CGR_ATTRIBUTES(shape->dtype));
    }
    const cgr_nest *list = cgr_nest_get(current_use, "attributes");
    double attributes[8];
    for (size_t i = 0; i < cgr_nest_size(list); i++)
        attributes[i] = cgr_nest_number(cgr_nest_item(list, i));
    return cgr_emit(call, current_op, (cgr_inputs){count, inputs},
                    (cgr_attributes){cgr_nest_size(list), attributes});
}

static const cgr_type step_type =
    CGR_TYPE("step", .help = "One op.", .methods = CGR_METHODS(CGR_METHOD("apply", .call = emit)));

CGR_PLUGIN(step, .help = "For tests.", .types = CGR_TYPES(&step_type));

static const cgr_tensor *random_tensor(const cgr_nest *sizes, uint64_t key)
{
    cgr_shape shape = {.rank = cgr_nest_size(sizes)};
    for (size_t axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = (size_t)cgr_nest_integer(cgr_nest_item(sizes, axis));
    const cgr_tensor *tensor = cgr_tensor_new(arena, &shape, NULL, &error);
    assert_made(tensor);
    float *data = cgr_tensor_data(tensor);
    for (size_t i = 0; i < cgr_shape_count(&shape); i++)
        data[i] = (float)cgr_random_normal(key, i);
    return tensor;
}

static const cgr_tensor *written_tensor(const cgr_nest *json)
{
    cgr_dtype dtype = CGR_FLOAT32;
    if (cgr_has(json, "dtype"))
        assert_ok(cgr_dtype_parse(cgr_get_text(json, "dtype"), &dtype, &error));
    const cgr_tensor *tensor = cgr_tensor_convert(arena, cgr_nest_get(json, "data"), dtype, &error);
    assert_made(tensor);
    cgr_shape shape = *cgr_tensor_shape(tensor);
    shape.outer = cgr_get_size(json, "outer");
    shape.time_major = cgr_get_flag(json, "time_major");
    return cgr_tensor_wrap(arena, &shape, cgr_tensor_data(tensor), &error);
}

static const cgr_nest *read_use(const char *use)
{
    const cgr_nest *json = cgr_json_parse(arena, quoted(use), strlen(use), "use", &error);
    assert_made(json);
    return json;
}

const cgr_nest *step_inputs(const char *use)
{
    const cgr_nest *list = cgr_nest_get(read_use(use), "inputs");
    const cgr_nest *inputs[64];
    for (size_t i = 0; i < cgr_nest_size(list); i++) {
        const cgr_nest *json = cgr_nest_item(list, i);
        if (cgr_nest_kind(json) == CGR_KIND_LIST)
            inputs[i] = random_tensor(json, cgr_random_bits(0, i));
        else if (cgr_has(json, "data"))
            inputs[i] = written_tensor(json);
        else
            inputs[i] = cgr_json_decode(arena, json, &error);
        assert_made(inputs[i]);
    }
    return cgr_tuple_new(arena, cgr_nest_size(list), inputs, &error);
}

const cgr_tensor *run_step(const char *op, const char *use, bool reference)
{
    if (!cgr_registry_type(test_registry(), "step", &error))
        assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_step, &error));
    current_op = op;
    current_use = read_use(use);

    cgr_model *model = load_spec("'step'");
    assert_made(model);
    const cgr_nest *inputs = step_inputs(use);
    cgr_session *session =
        open_session(model, CGR_SIZED(cgr_trace, .input = inputs, .reference = reference));
    if (!session || cgr_session_feed(session, inputs, &error) || cgr_session_run(session, &error))
        return NULL;
    return cgr_session_outputs(session);
}
