/* The ops widen and narrow, between numbers and the bits of a format that is no dtype, and coarsen,
 * which goes there and back. */
#include "narrow.h"

static cgr_dtype dtype_of_bits(narrow_format format)
{
    return format == FORMAT_INT8 ? CGR_UINT8 : CGR_INT16;
}

cgr_status check_format(double exponent_bits, const cgr_shape *bits, cgr_error *error)
{
    narrow_format format = format_of(exponent_bits);
    if (format == FORMAT_INT8 && exponent_bits != 0)
        return REFUSE(error, "exponent_bits must be 5 (float16), 8 (bfloat16) or 0 (int8)");
    if (bits && bits->dtype != dtype_of_bits(format))
        return REFUSE(error, "needs the bits as %s, but got %s",
                      cgr_dtype_name(dtype_of_bits(format)), cgr_shape_label(bits).text);
    return CGR_OK;
}

static cgr_status prepare(cgr_setup *setup)
{
    setup->plan = quantized_kernels(choose_kernels(setup->reference));
    return CGR_OK;
}

static cgr_status infer_widen(const cgr_node *node, cgr_error *error)
{
    node->outputs->dtype = format_of(node->attributes[0]) == FORMAT_INT8 ? CGR_INT16 : CGR_FLOAT32;
    return check_format(node->attributes[0], node->inputs[0], error);
}

static cgr_status run_widen(const cgr_step *step)
{
    const quantized_table *kernels = step->plan;
    narrow_format format = format_of(step->attributes[0]);
    if (format != FORMAT_INT8) {
        kernels->widen(step->outputs[0], step->inputs[0], step->count, format);
        return CGR_OK;
    }
    const uint8_t *bits = step->inputs[0];
    int16_t *y = step->outputs[0];
    for (size_t i = 0; i < step->count; i++)
        y[i] = (int16_t)((bits[i] ^ 128) - 128);
    return CGR_OK;
}

const cgr_op widen_op =
    CGR_OP("widen", .help = "The numbers that these bits of float16, bfloat16 or int8 stand for",
           .inputs = CGR_NAMES("bits"), .attributes = CGR_NAMES("exponent_bits"),
           .infer = infer_widen, .prepare = prepare, .run = run_widen,
           .examples = CGR_NAMES(USE(TENSOR("int16", "4", "15360, -16384, 1, 31743"), "5"),
                                 USE(TENSOR("int16", "2", "16256, -16384"), "8"),
                                 USE(TENSOR("uint8", "3", "0, 127, 128"), "0")));

static cgr_status infer_narrow(const cgr_node *node, cgr_error *error)
{
    const cgr_shape *x = node->inputs[0];
    narrow_format format = format_of(node->attributes[0]);
    if (check_format(node->attributes[0], NULL, error))
        return error->status;
    if (format == FORMAT_INT8 ? x->dtype != CGR_INT16 : !cgr_dtype_is_float(x->dtype))
        return REFUSE(error, "needs %s, but got %s", format == FORMAT_INT8 ? "int16" : "floats",
                      cgr_shape_label(x).text);
    node->outputs->dtype = dtype_of_bits(format);
    return CGR_OK;
}

static cgr_status narrow_integers(const cgr_step *step)
{
    const int16_t *x = step->inputs[0];
    uint8_t *bits = step->outputs[0];
    for (size_t i = 0; i < step->count; i++) {
        if (x[i] < INT8_MIN || x[i] > INT8_MAX)
            return CGR_FAIL(step->error, CGR_ERROR_RUN,
                            "element %zu is %d, but the range of int8 is -128 to 127", i, x[i]);
        bits[i] = (uint8_t)x[i];
    }
    return CGR_OK;
}

static cgr_status run_narrow(const cgr_step *step)
{
    const quantized_table *kernels = step->plan;
    narrow_format format = format_of(step->attributes[0]);
    if (format == FORMAT_INT8)
        return narrow_integers(step);
    uint16_t *bits = step->outputs[0];
    if (step->node->inputs[0]->dtype == CGR_FLOAT32)
        kernels->narrow(bits, step->inputs[0], step->count, format);
    else
        for (size_t i = 0; i < step->count; i++)
            bits[i] = narrowed_number(((const double *)step->inputs[0])[i], format);
    return CGR_OK;
}

const cgr_op narrow_op =
    CGR_OP("narrow", .help = "The bits of the nearest float16, bfloat16 or int8",
           .inputs = CGR_NAMES("x"), .attributes = CGR_NAMES("exponent_bits"),
           .infer = infer_narrow, .prepare = prepare, .run = run_narrow,
           .examples = CGR_NAMES(USE("[3, 7]", "5"), USE("[3, 7]", "8"),
                                 USE(TENSOR("int16", "3", "-128, 0, 127"), "0")));

static cgr_status infer_coarsen(const cgr_node *node, cgr_error *error)
{
    if (format_of(node->attributes[0]) == FORMAT_INT8)
        return REFUSE(error, "exponent_bits must be 5 (float16) or 8 (bfloat16)");
    return CGR_OK;
}

static cgr_status run_coarsen(const cgr_step *step)
{
    const quantized_table *kernels = step->plan;
    narrow_format format = format_of(step->attributes[0]);
    uint16_t bits[256];
    for (size_t i = 0; i < step->count; i += CGR_COUNT(bits)) {
        size_t count = smaller(step->count - i, CGR_COUNT(bits));
        kernels->narrow(bits, (const float *)step->inputs[0] + i, count, format);
        kernels->widen((float *)step->outputs[0] + i, bits, count, format);
    }
    return CGR_OK;
}

/* As for any cast between floats. */
static cgr_status pass_gradient(cgr_call *call, const cgr_backward *backward)
{
    give_gradient(call, backward, 0, output_gradient(call, backward));
    return CGR_OK;
}

/* Around these the steps of a finite difference are exact in both formats. */
#define POWERS TENSOR("float32", "3", "1.0, -0.5, 2.0")

const cgr_op coarsen_op = CGR_OP("coarsen", .help = "The nearest float16 or bfloat16, as float32",
                                 .inputs = CGR_NAMES("x"), .attributes = CGR_NAMES("exponent_bits"),
                                 .flags = CGR_OP_FLOAT | CGR_OP_IN_PLACE, .infer = infer_coarsen,
                                 .prepare = prepare, .run = run_coarsen, .gradient = pass_gradient,
                                 .examples = CGR_NAMES(USE(POWERS, "5"), USE(POWERS, "8")));
