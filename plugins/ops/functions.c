/* The ops exp, log, sqrt, erf, sin, cos, sign, floor and round. */
#include "map.h"

#include <math.h>

static cgr_status prepare(cgr_setup *setup)
{
    function kind = *(const function *)setup->node->data;
    map_plan plan = {.kernel = choose_kernels(setup->reference)->evaluate[kind]};
    return keep_plan(setup, &plan, sizeof plan);
}

static cgr_status exp_gradient(cgr_call *call, const cgr_backward *backward)
{
    return chain(call, backward, backward->outputs[0]);
}

static cgr_status log_gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_tensor *dy = output_gradient(call, backward);
    give_gradient(call, backward, 0, cgr_binary(call, "divide", dy, backward->inputs[0]));
    return CGR_OK;
}

static cgr_status sqrt_gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_tensor *half = emit_scaled(call, output_gradient(call, backward), 0.5);
    give_gradient(call, backward, 0, cgr_binary(call, "divide", half, backward->outputs[0]));
    return CGR_OK;
}

/* The slope is 2/√π·e^(−x²). */
static cgr_status erf_gradient(cgr_call *call, const cgr_backward *backward)
{
    const cgr_tensor *square =
        cgr_binary(call, "multiply", backward->inputs[0], backward->inputs[0]);
    const cgr_tensor *exponent =
        cgr_emit(call, "affine", CGR_INPUTS(square), CGR_ATTRIBUTES(-1, log(M_2_SQRTPI)));
    return chain(call, backward, cgr_unary(call, "exp", exponent));
}

static cgr_status sin_gradient(cgr_call *call, const cgr_backward *backward)
{
    return chain(call, backward, cgr_unary(call, "cos", backward->inputs[0]));
}

static cgr_status cos_gradient(cgr_call *call, const cgr_backward *backward)
{
    return chain(call, backward,
                 cgr_unary(call, "negate", cgr_unary(call, "sin", backward->inputs[0])));
}

/* Of a function that is flat between its jumps. */
static cgr_status zero_gradient(cgr_call *call, const cgr_backward *backward)
{
    (void)call, (void)backward;
    return CGR_OK;
}

static const char *const between_jumps[] = {
    USE(TENSOR("float32", "2, 3", "-2.7, -1.2, -0.3, 0.3, 0.8, 9.25"), ""), NULL};
static const char *const anywhere[] = {USE("[3, 7]", ""), NULL};
static const char *const positive[] = {
    USE(TENSOR("float32", "2, 3", "0.4, 0.75, 1, 1.5, 2, 9"), ""), NULL};

#define FUNCTION_OP(name, kind, ...) \
    MAP_OP(name, .data = &(const function){kind}, .prepare = prepare, __VA_ARGS__)

const cgr_op exp_op = FUNCTION_OP("exp", FUNCTION_EXP, .help = "e to the power x",
                                  .gradient = exp_gradient, .examples = anywhere);
const cgr_op log_op = FUNCTION_OP("log", FUNCTION_LOG, .help = "The natural logarithm",
                                  .gradient = log_gradient, .examples = positive);
const cgr_op sqrt_op = FUNCTION_OP("sqrt", FUNCTION_SQRT, .help = "The square root",
                                   .gradient = sqrt_gradient, .examples = positive);
const cgr_op erf_op = FUNCTION_OP("erf", FUNCTION_ERF, .help = "Gauss's error function",
                                  .gradient = erf_gradient, .examples = anywhere);
const cgr_op sin_op = FUNCTION_OP("sin", FUNCTION_SIN, .help = "The sine", .gradient = sin_gradient,
                                  .examples = anywhere);
const cgr_op cos_op = FUNCTION_OP("cos", FUNCTION_COS, .help = "The cosine",
                                  .gradient = cos_gradient, .examples = anywhere);
const cgr_op sign_op = FUNCTION_OP("sign", FUNCTION_SIGN, .help = "-1, 0 or 1, by the sign of x",
                                   .gradient = zero_gradient, .examples = between_jumps);
const cgr_op floor_op = FUNCTION_OP("floor", FUNCTION_FLOOR, .help = "x rounded down",
                                    .gradient = zero_gradient, .examples = between_jumps);
const cgr_op round_op =
    FUNCTION_OP("round", FUNCTION_ROUND, .help = "The nearest whole number, or of two the even one",
                .gradient = zero_gradient, .examples = between_jumps);
