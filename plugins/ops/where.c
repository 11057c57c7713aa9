/* The op where. */
#include "copy.h"

enum {
    CONDITION,
    A,
    B
};

typedef struct where_plan {
    const kernel_table *kernels;
    size_t width; /* of an element, in bytes */
    walk route;
} where_plan;

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *const *inputs = node->inputs;
    if (inputs[CONDITION]->dtype != CGR_BOOL)
        return REFUSE(error, "needs a bool condition, but got %s",
                      cgr_shape_label(inputs[CONDITION]).text);
    if (check_dtypes(inputs[A], inputs[B], error) ||
        cgr_shape_broadcast(inputs[A], inputs[B], node->outputs, error))
        return error->status;
    return cgr_shape_broadcast(node->outputs, inputs[CONDITION], node->outputs, error);
}

static cgr_status run(const cgr_step *step)
{
    const where_plan *plan = step->plan;
    const walk *route = &plan->route;
    const uint8_t *condition = step->inputs[CONDITION];
    char *y = step->outputs[0];
    walk_cursor cursor = {0};
    do {
        for (size_t i = 0; i < route->axes[0].size; i++, y += plan->width) {
            size_t side = condition[walk_offset(route, &cursor, CONDITION, i)] ? A : B;
            const char *from = step->inputs[side];
            copy_item(y, from + walk_offset(route, &cursor, side, i) * plan->width, plan->width);
        }
    } while (walk_next(route, &cursor));
    return CGR_OK;
}

static cgr_status run_floats(const cgr_step *step)
{
    const where_plan *plan = step->plan;
    const walk_axis *row = plan->route.axes;
    const uint8_t *condition = step->inputs[CONDITION];
    const float *a = step->inputs[A], *b = step->inputs[B];
    float *y = step->outputs[0];
    walk_cursor cursor = {0};
    do {
        plan->kernels->select(y, condition + cursor.offsets[CONDITION], a + cursor.offsets[A],
                              row->strides[A], b + cursor.offsets[B], row->strides[B], row->size);
        y += row->size;
    } while (walk_next(&plan->route, &cursor));
    return CGR_OK;
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_node *node = setup->node;
    where_plan plan = {choose_kernels(setup->reference), cgr_dtype_size(node->outputs->dtype),
                       walk_broadcast(node->outputs, node->inputs, 3)};
    if (node->outputs->dtype == CGR_FLOAT32 && plan.route.axes[0].strides[CONDITION] == 1)
        setup->run = run_floats;
    return keep_plan(setup, &plan, sizeof plan);
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_tensor *condition = backward->inputs[CONDITION],
                     *dy = output_gradient(call, backward);
    const cgr_tensor *zero = cgr_cast(call, cgr_scalar(call, 0), backward->node->outputs->dtype);
    if (backward->wanted[A])
        give_gradient(call, backward, A, emit_where(call, condition, dy, zero));
    if (backward->wanted[B])
        give_gradient(call, backward, B, emit_where(call, condition, zero, dy));
    return CGR_OK;
}

#define MASK(shape) TENSOR("bool", shape, "true, false, false, true")

const cgr_op where_op = CGR_OP(
    "where", .help = "a where the condition holds and b elsewhere, broadcast",
    .inputs = CGR_NAMES("condition", "a", "b"), .infer = infer, .prepare = prepare, .run = run,
    .gradient = gradient,
    .examples = CGR_NAMES(
        USE(MASK("2, 2") ", [2, 2], []", ""), USE(MASK("4") ", [3, 1], [3, 4]", ""),
        USE(MASK("4, 1") ", [5], [4, 5]", ""),
        USE(MASK("4") ", " TENSOR("int64", "", "7") ", " TENSOR("int64", "2, 1", "-1, 3"), "")));
