/* The ops add, subtract, multiply and divide, which broadcast their operands. */
#include "common.h"
#include "walk.h"

typedef struct arithmetic_plan {
    combine_kernel *kernel;
    walk route;
} arithmetic_plan;

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    return cgr_shape_broadcast(node->inputs[0], node->inputs[1], node->outputs, error);
}

static cgr_status run(const cgr_step *step)
{
    const arithmetic_plan *plan = step->plan;
    const walk_axis *row = plan->route.axes;
    const float *a = step->inputs[0], *b = step->inputs[1];
    float *y = step->outputs[0];
    walk_cursor cursor = {0};
    do {
        plan->kernel(y, a + cursor.offsets[0], row->strides[0], b + cursor.offsets[1],
                     row->strides[1], row->size);
        y += row->size;
    } while (walk_next(&plan->route, &cursor));
    return CGR_OK;
}

/* Equal shapes, or a scalar. */
static cgr_status run_row(const cgr_step *step)
{
    const arithmetic_plan *plan = step->plan;
    const size_t *strides = plan->route.axes[0].strides;
    plan->kernel(step->outputs[0], step->inputs[0], strides[0], step->inputs[1], strides[1],
                 step->count);
    return CGR_OK;
}

/* A matrix with a row or a column. */
static cgr_status run_matrix(const cgr_step *step)
{
    const arithmetic_plan *plan = step->plan;
    const walk_axis row = plan->route.axes[0], column = plan->route.axes[1];
    const float *a = step->inputs[0], *b = step->inputs[1];
    float *y = step->outputs[0];
    for (size_t i = 0; i < column.size; i++)
        plan->kernel(y + i * row.size, a + i * column.strides[0], row.strides[0],
                     b + i * column.strides[1], row.strides[1], row.size);
    return CGR_OK;
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_node *node = setup->node;
    bool scalar = setup->reference || cgr_shape_count(node->outputs) == 1;
    arithmetic_plan plan = {choose_kernels(scalar)->combine[*(const arithmetic *)node->data],
                            walk_broadcast(node->outputs, node->inputs, 2)};
    if (!setup->reference && plan.route.rank <= 2)
        setup->run = plan.route.rank == 1 ? run_row : run_matrix;
    return keep_plan(setup, &plan, sizeof plan);
}

/* The second operands keep away from zero, for the sake of divide. */
#define EXAMPLE(a, b, data)                                                     \
    "{\"inputs\": [" a ", {\"$tensor\": {\"dtype\": \"float32\", \"shape\": " b \
    ", \"data\": " data "}}]}"

static const char *const examples[] = {
    EXAMPLE("[2, 2]", "[2, 2]", "[1.5, -2, 0.75, 3]"),
    EXAMPLE("[3, 7]", "[]", "[-1.25]"),
    EXAMPLE("[5, 3]", "[3]", "[2, -0.5, 1.25]"),
    EXAMPLE("[2, 1, 9]", "[3, 1]", "[2, -0.5, 1.25]"),
    NULL,
};

#define ARITHMETIC_OP(name, kind, formula)                                             \
    CGR_OP(name, .help = formula ", broadcast", .inputs = CGR_NAMES("a", "b"),         \
           .flags = CGR_OP_FLOAT | CGR_OP_IN_PLACE, .data = &(const arithmetic){kind}, \
           .infer = infer, .prepare = prepare, .run = run, .examples = examples)

const cgr_op add_op = ARITHMETIC_OP("add", ARITHMETIC_ADD, "a + b");
const cgr_op subtract_op = ARITHMETIC_OP("subtract", ARITHMETIC_SUBTRACT, "a - b");
const cgr_op multiply_op = ARITHMETIC_OP("multiply", ARITHMETIC_MULTIPLY, "a * b");
const cgr_op divide_op = ARITHMETIC_OP("divide", ARITHMETIC_DIVIDE, "a / b");
