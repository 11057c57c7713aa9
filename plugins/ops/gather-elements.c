/* The op gather_elements, and its gradient. */
#include "indices.h"

typedef struct elements_plan {
    size_t stride; /* of x along the axis */
    size_t width;  /* of an element, in bytes */
    walk route;    /* through x, staying at the start of the axis */
} elements_plan;

static cgr_status elements_shape(const cgr_node *node, cgr_shape *y, cgr_error *error)
{
    const cgr_shape *x = node->inputs[X], *indices = node->inputs[INDICES];
    if (check_indices(node, error))
        return error->status;
    bool fits = indices->rank == x->rank;
    for (size_t axis = 0; fits && axis < x->rank; axis++)
        fits = axis == axis_of(node) || indices->dims[axis] <= x->dims[axis];
    if (!fits)
        return REFUSE(error,
                      "needs indices of the rank of %s, and no larger but in axis %zu; got %s",
                      cgr_shape_label(x).text, axis_of(node), cgr_shape_label(indices).text);
    *y = indices->outer > x->outer ? *indices : *x;
    y->dtype = x->dtype;
    memcpy(y->dims, indices->dims, sizeof y->dims);
    return CGR_OK;
}

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    return elements_shape(node, node->outputs, error);
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_node *node = setup->node;
    const cgr_shape *x = node->inputs[X];
    elements_plan plan = {.width = cgr_dtype_size(x->dtype)};
    plan.route = walk_indices(node, x, &plan.stride);
    setup->scratch_size = resolved_bytes(node);
    return keep_plan(setup, &plan, sizeof plan);
}

static cgr_status run(const cgr_step *step)
{
    const elements_plan *plan = step->plan;
    const size_t *places = resolve_indices(step);
    if (!places)
        return CGR_ERROR_RUN;
    const char *x = step->inputs[X];
    char *y = step->outputs[0];
    walk_cursor cursor = {0};
    do {
        for (size_t i = 0; i < plan->route.axes[0].size; i++, y += plan->width) {
            size_t offset = walk_offset(&plan->route, &cursor, 0, i) + *places++ * plan->stride;
            copy_item(y, x + offset * plan->width, plan->width);
        }
    } while (walk_next(&plan->route, &cursor));
    return CGR_OK;
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    return scatter_gradient(call, backward, "gather_elements_gradient");
}

#define CLASSES TENSOR("int64", "3, 1", "4, 0, 2")
#define WRAPPING TENSOR("int32", "3, 2", "-1, 0, 1, 1, 0, -2")

const cgr_op gather_elements_op =
    CGR_OP("gather_elements", .help = "For each index, the element of x that lies there on an axis",
           .inputs = CGR_NAMES("x", "indices"), .attributes = CGR_NAMES("axis", "wrap"),
           .infer = infer, .prepare = prepare, .run = run, .gradient = gradient,
           .examples = CGR_NAMES(USE("[3, 5], " CLASSES, "1"), USE("[2, 3], " WRAPPING, "0, 1")));

static cgr_status infer_gradient(const cgr_node *node, cgr_error *error)
{
    cgr_shape y;
    return elements_shape(node, &y, error) ? error->status
                                           : check_gradient(node->inputs[DY], &y, error);
}

static cgr_status run_gradient(const cgr_step *step)
{
    const elements_plan *plan = step->plan;
    float *dx = memset(step->outputs[0], 0, step->count * sizeof(float));
    if (cgr_shape_count(step->node->inputs[DY]) == 0)
        return CGR_OK;
    const size_t *places = resolve_indices(step);
    if (!places)
        return CGR_ERROR_RUN;
    const float *dy = step->inputs[DY];
    walk_cursor cursor = {0};
    do {
        for (size_t i = 0; i < plan->route.axes[0].size; i++)
            dx[walk_offset(&plan->route, &cursor, 0, i) + *places++ * plan->stride] += *dy++;
    } while (walk_next(&plan->route, &cursor));
    return CGR_OK;
}

const cgr_op gather_elements_gradient_op =
    CGR_OP("gather_elements_gradient", .help = PRIVATE "dy summed at the indices, among zeros",
           .inputs = CGR_NAMES("x", "indices", "dy"), .attributes = CGR_NAMES("axis", "wrap"),
           .infer = infer_gradient, .prepare = prepare, .run = run_gradient,
           .examples = CGR_NAMES(USE("[3, 5], " CLASSES ", [3, 1]", "1"),
                                 USE("[2, 3], " WRAPPING ", [3, 2]", "0, 1")));
