/* A component type that emits a single step, and the reading of its inputs. */
#include "step.h"

enum {
    MOST_INPUTS = 64,
    MOST_ATTRIBUTES = 24
};

static struct {
    const char *op;
    const cgr_nest *use, *inputs;
    bool backward;
} current;

static const cgr_tensor *read_input(const cgr_nest *json, uint64_t key);

/* An input arrives as one row, since a model's inputs must share their batch size. It passes
 * through a step of its own, so that the op under test may work in place. */
static const cgr_tensor *restored(cgr_call *call, size_t index)
{
    const cgr_tensor *input = cgr_nest_item(call->value, index);
    const cgr_shape *shape = cgr_tensor_shape(cgr_nest_item(current.inputs, index));
    if (!shape)
        return input;
    input = cgr_reshape(call, input, shape);
    if (shape->dtype == CGR_STRING)
        return input;
    return cgr_emit(call, "cast", CGR_INPUTS(input), CGR_ATTRIBUTES(shape->dtype));
}

static const cgr_nest *emit_gradients(cgr_call *call, cgr_inputs inputs, cgr_attributes attributes,
                                      const cgr_nest *result)
{
    const cgr_op *op = cgr_registry_op(test_registry(), current.op, &error);
    const cgr_tensor *outputs[MOST_INPUTS], *given[MOST_INPUTS], *padded[MOST_INPUTS];
    const cgr_tensor *gradients[MOST_INPUTS] = {0};
    const cgr_shape *input_shapes[MOST_INPUTS];
    cgr_shape output_shapes[MOST_INPUTS];
    bool wanted[MOST_INPUTS];
    for (size_t i = 0; i < MOST_INPUTS; i++) {
        padded[i] = i < inputs.count ? inputs.items[i] : cgr_none();
        input_shapes[i] = cgr_tensor_shape(padded[i]);
        wanted[i] = input_shapes[i] && input_shapes[i]->dtype == CGR_FLOAT32;
    }
    for (size_t i = 0; i < op->outputs; i++) {
        outputs[i] = op->outputs == 1 ? result : cgr_nest_item(result, i);
        output_shapes[i] = *cgr_tensor_shape(outputs[i]);
        given[i] = cgr_none();
    }
    given[0] = cgr_reshape(call, read_input(cgr_nest_get(current.use, "dy"), 1), output_shapes);
    cgr_node node = {.input_count = inputs.count,
                     .inputs = input_shapes,
                     .output_count = op->outputs,
                     .outputs = output_shapes,
                     .attribute_count = attributes.count,
                     .attributes = attributes.items,
                     .data = op->data};
    if (op->gradient(call, &(cgr_backward){&node, padded, outputs, given, wanted, gradients}))
        return NULL;
    for (size_t i = 0; i < inputs.count; i++)
        gradients[i] = gradients[i] ? gradients[i] : cgr_none();
    return cgr_tuple_new(call->arena, inputs.count, gradients, call->error);
}

static const cgr_nest *emit(cgr_call *call)
{
    const cgr_tensor *tensors[MOST_INPUTS];
    cgr_inputs inputs = {cgr_nest_size(current.inputs), tensors};
    for (size_t i = 0; i < inputs.count; i++)
        tensors[i] = restored(call, i);
    const cgr_nest *list = cgr_nest_get(current.use, "attributes");
    double numbers[MOST_ATTRIBUTES] = {0};
    cgr_attributes attributes = {cgr_nest_size(list), numbers};
    for (size_t i = 0; i < attributes.count; i++)
        numbers[i] = cgr_nest_number(cgr_nest_item(list, i));
    const cgr_nest *result = cgr_emit(call, current.op, inputs, attributes);
    return result && current.backward ? emit_gradients(call, inputs, attributes, result) : result;
}

static const cgr_type step_type =
    CGR_TYPE("step", .help = "One op.", .methods = CGR_METHODS(CGR_METHOD("apply", .call = emit)));

CGR_PLUGIN(step, .help = "For tests.", .types = CGR_TYPES(&step_type));

static const cgr_tensor *random_tensor(const cgr_nest *sizes, uint64_t key)
{
    cgr_shape shape = {.rank = cgr_nest_size(sizes)};
    for (size_t axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = (size_t)cgr_nest_integer(cgr_nest_item(sizes, axis));
    return drawn(key, shape);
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

static const cgr_tensor *read_input(const cgr_nest *json, uint64_t key)
{
    if (cgr_nest_kind(json) == CGR_KIND_LIST)
        return random_tensor(json, key);
    return cgr_has(json, "data") ? written_tensor(json) : cgr_json_decode(arena, json, &error);
}

static void rescale(const cgr_tensor *tensor, double centre, double spread)
{
    float *values = cgr_tensor_data(tensor);
    for (size_t i = 0; i < cgr_shape_count(cgr_tensor_shape(tensor)); i++)
        values[i] = (float)(centre + spread * values[i]);
}

const cgr_nest *step_inputs(const char *use)
{
    const cgr_nest *json = read_use(use), *list = cgr_nest_get(json, "inputs");
    const cgr_nest *inputs[MOST_INPUTS];
    for (size_t i = 0; i < cgr_nest_size(list); i++) {
        inputs[i] = read_input(cgr_nest_item(list, i), cgr_random_bits(0, i));
        assert_made(inputs[i]);
        if (cgr_has(json, "spread") && cgr_nest_kind(cgr_nest_item(list, i)) == CGR_KIND_LIST)
            rescale(inputs[i], cgr_get_number(json, "centre"), cgr_get_number(json, "spread"));
    }
    return cgr_tuple_new(arena, cgr_nest_size(list), inputs, &error);
}

static const cgr_nest *as_rows(const cgr_nest *inputs)
{
    const cgr_nest *rows[MOST_INPUTS];
    for (size_t i = 0; i < cgr_nest_size(inputs); i++) {
        rows[i] = cgr_nest_item(inputs, i);
        const cgr_shape *shape = cgr_tensor_shape(rows[i]);
        if (!shape)
            continue;
        cgr_shape row = CGR_SHAPE(1, cgr_shape_count(shape));
        row.dtype = shape->dtype;
        rows[i] = cgr_tensor_wrap(arena, &row, cgr_tensor_data(rows[i]), &error);
    }
    return cgr_tuple_new(arena, cgr_nest_size(inputs), rows, &error);
}

static const cgr_nest *run(const char *op, const char *use, bool reference, bool backward)
{
    if (!cgr_registry_type(test_registry(), "step", &error))
        assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_step, &error));
    current.op = op;
    current.use = read_use(use);
    current.inputs = step_inputs(use);
    current.backward = backward;

    cgr_model *model = load_spec("'step'");
    assert_made(model);
    const cgr_nest *rows = as_rows(current.inputs);
    cgr_session *session =
        open_session(model, CGR_SIZED(cgr_trace, .input = rows, .reference = reference));
    if (!session || cgr_session_feed(session, rows, &error) || cgr_session_run(session, &error))
        return NULL;
    return cgr_session_outputs(session);
}

const cgr_tensor *run_step(const char *op, const char *use, bool reference)
{
    return run(op, use, reference, false);
}

const cgr_nest *run_gradient(const char *op, const char *use, bool reference)
{
    return run(op, use, reference, true);
}

size_t outer_axes(const char *op, const char *use)
{
    const cgr_tensor *result = run_step(op, use, false);
    assert_made(result);
    return cgr_tensor_shape(result)->outer + cgr_tensor_shape(result)->time_major;
}
