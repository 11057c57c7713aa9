/* The op cumulative_sum. x is seen as [groups, length, width]. */
#include "common.h"
#include "number.h"

enum {
    AXIS,
    EXCLUSIVE,
    REVERSE
};

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    if (check_arithmetic(node->inputs[0], error))
        return error->status;
    return check_axis(node->attributes[AXIS], node->inputs[0], error);
}

/* The elements that one running sum passes. */
typedef struct line {
    size_t first, length;
    size_t stride; /* wrapped to go back */
    bool exclusive;
} line;

static void sum_floats(const cgr_step *step, line along)
{
    const float *x = step->inputs[0];
    float *y = step->outputs[0], sum = 0;
    for (size_t i = 0, place = along.first; i < along.length; i++, place += along.stride) {
        float before = sum;
        sum += x[place];
        y[place] = along.exclusive ? before : sum;
    }
}

static void sum_integers(const cgr_step *step, line along)
{
    cgr_dtype dtype = step->node->outputs->dtype;
    uint64_t sum = 0;
    for (size_t i = 0, place = along.first; i < along.length; i++, place += along.stride) {
        uint64_t before = sum;
        sum += (uint64_t)integer_at(step->inputs[0], dtype, place);
        put_integer(step->outputs[0], dtype, place, (int64_t)(along.exclusive ? before : sum));
    }
}

static cgr_status run(const cgr_step *step)
{
    const cgr_shape *shape = step->node->outputs;
    size_t axis = (size_t)step->attributes[AXIS];
    size_t length = shape->dims[axis], width = cgr_shape_span(shape, axis + 1, shape->rank);
    bool reverse = step->attributes[REVERSE] != 0;
    line along = {0, length, reverse ? 0 - width : width, step->attributes[EXCLUSIVE] != 0};
    for (size_t group = 0; group < step->count; group += length * width) {
        for (size_t column = 0; column < width; column++) {
            along.first = group + column + (reverse ? (length - 1) * width : 0);
            (shape->dtype == CGR_FLOAT32 ? sum_floats : sum_integers)(step, along);
        }
    }
    return CGR_OK;
}

static cgr_status gradient(cgr_call *call, const cgr_backward *backward)
{
    const double *attributes = backward->node->attributes;
    give_gradient(call, backward, 0,
                  cgr_emit(call, "cumulative_sum", CGR_INPUTS(output_gradient(call, backward)),
                           CGR_ATTRIBUTES(attributes[AXIS], attributes[EXCLUSIVE],
                                          attributes[REVERSE] == 0)));
    return CGR_OK;
}

const cgr_op cumulative_sum_op =
    CGR_OP("cumulative_sum", .help = "The running sum along an axis", .inputs = CGR_NAMES("x"),
           .attributes = CGR_NAMES("axis", "exclusive", "reverse"), .flags = CGR_OP_IN_PLACE,
           .infer = infer, .run = run, .gradient = gradient,
           .examples = CGR_NAMES(USE("[3, 7]", "1, 0, 0"), USE("[2, 4, 3]", "1, 1, 0"),
                                 USE("[4, 3]", "0, 1, 1"),
                                 USE(TENSOR("int32", "2, 2", "7, -7, 1, 2"), "1, 0, 1")));
