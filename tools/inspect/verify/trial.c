/* Programs made for one check. Only the core can lend a call, a setup or a step, so each program
 * is a real model of one component, from a plugin that exists for the occasion. */
#include "trial.h"

#include <math.h>
#include <string.h>

#define FEED_OP "verify-feed"
#define ROUNDING 1e-4 /* of an element, plus a tenth of that of the tensor's largest */

static trial_feed *feed_of(const cgr_node *node)
{
    const trial *self = node->data;
    return &self->feeds[(size_t)node->attributes[0]];
}

static cgr_status infer_feed(const cgr_node *node, cgr_error *error)
{
    (void)error;
    node->outputs[0] = *cgr_tensor_shape(feed_of(node)->tensor);
    return CGR_OK;
}

static cgr_status run_feed(const cgr_step *step)
{
    trial_feed *feed = feed_of(step->node);
    feed->address = memcpy(step->outputs[0], cgr_tensor_data(feed->tensor),
                           cgr_shape_bytes(step->node->outputs));
    return CGR_OK;
}

/* The plugin under test comes before the others, so that its names win. */
static cgr_status add_plugins(trial *self, cgr_registry *registry, const cgr_method *method,
                              const cgr_op *extra)
{
    const cgr_type type = CGR_TYPE("verify", .methods = CGR_LIST(cgr_method, method));
    /* As a random op, it is never run early and taken for a constant. */
    const cgr_op feed =
        CGR_OP(FEED_OP, .flags = CGR_OP_RANDOM, .data = self, .infer = infer_feed, .run = run_feed);
    const cgr_plugin *own = CGR_SIZED(
        cgr_plugin, .abi_major = CGR_ABI_MAJOR, .abi_minor = CGR_ABI_MINOR, .core = cgr_version,
        .name = "cgraph-inspect", .types = CGR_TYPES(&type), .ops = CGR_OPS(&feed, extra));
    if (cgr_registry_add(registry, own, self->error))
        return self->error->status;
    const cgr_plugin *next = self->plugin;
    for (size_t i = 0; next; next = cgr_registry_plugin(self->registry, i++))
        if (cgr_registry_add(registry, next, self->error))
            return self->error->status;
    return CGR_OK;
}

static void release_session(void *session)
{
    cgr_session_release(session);
}

cgr_session *trial_session(trial *self, const cgr_method *method, const cgr_op *extra,
                           const cgr_trace *trace)
{
    cgr_error *error = self->error;
    cgr_trace without_input = *trace;
    without_input.input = cgr_none();
    const cgr_nest *spec = cgr_text_new(self->arena, "verify", error);
    cgr_registry *registry = spec ? cgr_registry_new(cgr_arena_config(self->arena), error) : NULL;
    bool ready = registry && !add_plugins(self, registry, method, extra);
    cgr_model *model = ready ? cgr_model_new(registry, spec, error) : NULL;
    cgr_program *program = model ? cgr_program_new(model, &without_input, error) : NULL;
    cgr_session *session = program ? cgr_session_new(program, error) : NULL;
    cgr_program_release(program);
    cgr_model_release(model);
    cgr_registry_release(registry);
    return session && !cgr_arena_defer(self->arena, release_session, session, error) ? session
                                                                                     : NULL;
}

cgr_status trial_run(const trial *self, cgr_session *session)
{
    cgr_session_seed(session, 0);
    return cgr_session_run(session, self->error);
}

const cgr_tensor *trial_emit_feed(const trial *self, cgr_call *call, size_t index)
{
    if (!self->feeds[index].tensor)
        return cgr_none();
    return cgr_emit(call, FEED_OP, CGR_NO_INPUTS, CGR_ATTRIBUTES((double)index));
}

const cgr_tensor *const *trial_emit_inputs(const trial *self, cgr_call *call)
{
    const cgr_tensor **inputs =
        cgr_alloc(call->arena, self->input_count, sizeof *inputs, call->error);
    for (size_t i = 0; inputs && i < self->input_count; i++)
        inputs[i] = trial_emit_feed(self, call, i);
    return inputs;
}

const cgr_nest *trial_emit_op(trial *self, cgr_call *call, const char *op,
                              const cgr_tensor *const *inputs)
{
    size_t count = self->op->outputs;
    cgr_shape *shapes = inputs ? cgr_alloc(self->arena, count, sizeof *shapes, call->error) : NULL;
    if (!shapes)
        return NULL;
    const cgr_nest *result =
        cgr_emit(call, op, (cgr_inputs){self->input_count, inputs}, self->attributes);
    const cgr_nest *outputs =
        count == 1 ? cgr_tuple_new(call->arena, 1, &result, call->error) : result;
    for (size_t i = 0; outputs && i < count; i++)
        shapes[i] = *cgr_tensor_shape(cgr_nest_item(outputs, i));
    self->outputs = shapes;
    return outputs;
}

cgr_label trial_input_label(const trial *self, size_t index)
{
    const char *const *name = self->op->inputs;
    for (size_t i = 0; name && *name && i < index; i++)
        name++;
    cgr_label label;
    if (name && *name)
        snprintf(label.text, sizeof label.text, "input %zu (%.80s)", index, *name);
    else
        snprintf(label.text, sizeof label.text, "input %zu", index);
    return label;
}

double trial_largest(const cgr_tensor *tensor)
{
    double largest = 0;
    for (size_t i = 0; i < cgr_shape_count(cgr_tensor_shape(tensor)); i++)
        if (isfinite(cgr_tensor_number(tensor, i)))
            largest = fmax(largest, fabs(cgr_tensor_number(tensor, i)));
    return largest;
}

static bool is_close(double got, double expected, double largest)
{
    if (!isfinite(expected))
        return isnan(expected) ? isnan(got) : got == expected;
    return fabs(got - expected) <= ROUNDING * (fabs(expected) + fmax(largest, 1) / 10);
}

cgr_status trial_compare(const trial *self, const cgr_tensor *got, const cgr_tensor *expected)
{
    const cgr_shape *shape = cgr_tensor_shape(expected);
    size_t count = cgr_shape_count(shape), size = cgr_dtype_size(shape->dtype);
    const char *got_bytes = cgr_tensor_data(got), *expected_bytes = cgr_tensor_data(expected);
    double largest = trial_largest(expected);
    for (size_t i = 0; i < count; i++) {
        double a = cgr_tensor_number(got, i), b = cgr_tensor_number(expected, i);
        if (cgr_dtype_is_float(shape->dtype)
                ? !is_close(a, b, largest)
                : memcmp(got_bytes + i * size, expected_bytes + i * size, size) != 0)
            return TRIAL_FAIL(self, "element %zu is %.7g, not %.7g", i, a, b);
    }
    return CGR_OK;
}

void trial_set_number(const cgr_tensor *tensor, size_t index, double number)
{
    if (cgr_tensor_shape(tensor)->dtype == CGR_FLOAT64)
        ((double *)cgr_tensor_data(tensor))[index] = number;
    else
        ((float *)cgr_tensor_data(tensor))[index] = (float)number;
}
