/* Comparisons, and operators on bools. Each op that these emit refuses an operand of the wrong
 * dtype. */
#include "../compute.h"
#include "../translator.h"

#include <math.h>

static const cgr_tensor *truth(cgr_call *call, bool value)
{
    return constant_integer(call, value, CGR_BOOL);
}

static const cgr_tensor *either(cgr_call *call, const cgr_tensor *a, const cgr_tensor *b)
{
    return compute_where(call, a, truth(call, true), b);
}

static const cgr_tensor *logical_not(const translation *self)
{
    return compute_not(self->call, self->inputs[0]);
}

static const cgr_tensor *logical_and(const translation *self)
{
    return compute_where(self->call, self->inputs[0], self->inputs[1], truth(self->call, false));
}

static const cgr_tensor *logical_or(const translation *self)
{
    return either(self->call, self->inputs[0], self->inputs[1]);
}

static const cgr_tensor *logical_xor(const translation *self)
{
    return compute_binary(self->call, "equal", self->inputs[0],
                          compute_not(self->call, self->inputs[1]));
}

/* The kind is the input that is asked to be the smaller. */
static const cgr_tensor *less(const translation *self)
{
    int smaller = self->node->translator->kind;
    return compute_binary(self->call, "less", self->inputs[smaller], self->inputs[1 - smaller]);
}

/* Not the opposite of "greater", since both are false for NaN. */
static const cgr_tensor *less_or_equal(const translation *self)
{
    const cgr_tensor *equal = compute_binary(self->call, "equal", self->inputs[0], self->inputs[1]);
    return equal ? either(self->call, less(self), equal) : NULL;
}

static const cgr_tensor *is_nan(const translation *self)
{
    const cgr_tensor *x = self->inputs[0];
    return compute_not(self->call, compute_binary(self->call, "equal", x, x));
}

static const cgr_tensor *is_infinite(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[0];
    bool negative = attribute_integer(self, "detect_negative", 1) != 0;
    bool positive = attribute_integer(self, "detect_positive", 1) != 0;
    if (!negative && !positive)
        return compute_expand(call, truth(call, false), cgr_tensor_shape(x));
    const cgr_tensor *end =
        cgr_cast(call, cgr_scalar(call, positive ? HUGE_VALF : -HUGE_VALF), tensor_dtype(x));
    const cgr_tensor *found = compute_binary(call, "equal", x, end);
    if (!negative || !positive)
        return found;
    end = cgr_cast(call, cgr_scalar(call, -HUGE_VALF), tensor_dtype(x));
    return either(call, found, compute_binary(call, "equal", x, end));
}

const translator logic_translators[] = {
    TRANSLATOR("And", logical_and, 2, 2, NULL),
    TRANSLATOR("Greater", less, 2, 2, NULL, .kind = 1),
    TRANSLATOR("GreaterOrEqual", less_or_equal, 2, 2, NULL, .kind = 1),
    TRANSLATOR("IsInf", is_infinite, 1, 1,
               TAKES(INTEGER("detect_negative"), INTEGER("detect_positive"))),
    TRANSLATOR("IsNaN", is_nan, 1, 1, NULL),
    TRANSLATOR("Less", less, 2, 2, NULL),
    TRANSLATOR("LessOrEqual", less_or_equal, 2, 2, NULL),
    TRANSLATOR("Not", logical_not, 1, 1, NULL),
    TRANSLATOR("Or", logical_or, 2, 2, NULL),
    TRANSLATOR("Xor", logical_xor, 2, 2, NULL),
    {0},
};
