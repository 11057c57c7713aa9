/* Drops steps that change nothing, and gives others the one form that later passes look for. Each
 * rule keeps every bit of the result. */
#include "../formula.h"
#include "passes.h"

#include <cgraph/option.h>

bool is_elementwise(const cgr_node *node)
{
    for (size_t i = 0; i < term_kind_count; i++)
        if (is_op(node, term_kinds[i].op))
            return true;
    return is_op(node, &equal_op) || is_op(node, &less_op) || is_op(node, &where_op);
}

/* Adding -0 changes no number, while 0 would take the sign from -0. */
static bool is_identity(double scale, double offset)
{
    return scale == 1 && offset == 0 && signbit(offset);
}

static bool changes_nothing(const cgr_node *node)
{
    const double *attributes = node->attributes;
    if (!node->input_count || !node->inputs[0] || !cgr_shape_equal(node->inputs[0], node->outputs))
        return false;
    return is_op(node, &cast_op) || is_op(node, &expand_op) ||
           (is_op(node, &concat_op) && node->input_count == 1) ||
           (is_op(node, &slice_op) && attributes[3] >= 0) ||
           (is_op(node, &activation_op) && attributes[0] == CGR_LINEAR) ||
           (is_op(node, &affine_op) && is_identity(attributes[0], attributes[1])) ||
           (is_op(node, &clip_op) && attributes[0] == -HUGE_VAL && attributes[1] == HUGE_VAL);
}

static const cgr_nest *scaled(cgr_call *call, const cgr_node *node, size_t index, double scale,
                              double offset)
{
    const cgr_tensor *x = operand_of(node, index);
    if (!is_identity(scale, offset))
        x = cgr_emit(call, "affine", CGR_INPUTS(x), CGR_ATTRIBUTES(scale, offset));
    return in_place_of(call, node, x);
}

/* Arithmetic with a lone number. */
static const cgr_nest *with_number(cgr_call *call, const cgr_node *node)
{
    size_t own = isfinite(lone_number(node->operands[1])) ? 0U : 1U;
    double number = lone_number(node->operands[1 - own]);
    if (!isfinite(number))
        return cgr_none();
    if (is_op(node, &add_op))
        return scaled(call, node, own, 1, number);
    if (is_op(node, &multiply_op))
        return scaled(call, node, own, number, -0.0);
    if (is_op(node, &subtract_op))
        return own == 0 ? scaled(call, node, own, 1, -number) : scaled(call, node, own, -1, number);
    const cgr_tensor *x = operand_of(node, 0);
    return own == 0 && number == 2 ? in_place_of(call, node, cgr_binary(call, "multiply", x, x))
                                   : cgr_none();
}

/* One known index within the axis is a slice, which cannot fail the run. */
static const cgr_nest *with_index(cgr_call *call, const cgr_node *node)
{
    const cgr_value *indices = node->operands[1];
    double axis = node->attributes[0], size = (double)node->inputs[0]->dims[(size_t)axis];
    if (count_of(indices) != 1 || !cgr_tensor_data(indices->tensor))
        return cgr_none();
    double index = cgr_tensor_number(indices->tensor, 0);
    index += index < 0 && node->attributes[1] != 0 ? size : 0;
    if (index < 0 || index >= size || index > CGR_MAX_SIZE)
        return cgr_none();
    const cgr_tensor *x = operand_of(node, 0);
    if (size > 1)
        x = cgr_emit(call, "slice", CGR_INPUTS(x), CGR_ATTRIBUTES(axis, index, 1));
    return in_place_of(call, node, x);
}

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    if (changes_nothing(node))
        return operand_of(node, 0);
    if (is_op(node, &add_op) || is_op(node, &subtract_op) || is_op(node, &multiply_op) ||
        is_op(node, &power_op))
        return with_number(call, node);
    return is_op(node, &gather_op) ? with_index(call, node) : cgr_none();
}

const cgr_pass simplify_pass = CGR_PASS(
    "simplify", .help = "Drops steps that change nothing, and turns lone numbers into attributes",
    .rewrite = rewrite);
