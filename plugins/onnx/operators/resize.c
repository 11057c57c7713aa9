/* Operators that change the size of an image: Resize, Upsample, DepthToSpace and SpaceToDepth. */
#include "../compute.h"

#include "resample.h"

#include <cgraph/option.h>

#include <inttypes.h>
#include <math.h>

enum {
    X,
    REGION,
    SCALES,
    SIZES
};

enum {
    STRETCH,
    NOT_LARGER,
    NOT_SMALLER
};

typedef struct resizing {
    sampling how;
    size_t count;
    stretch axes[CGR_MAX_RANK];
    cgr_shape result;
} resizing;

/* The translators from before opset 11 take the scales in the region's place. */
static bool is_old(const translation *self)
{
    return self->node->translator->most_inputs <= SCALES;
}

/* Opset 11 has empty tensors where later ones omit an input. */
static const cgr_tensor *given_input(const translation *self, size_t input)
{
    const cgr_tensor *given =
        input < self->node->translator->most_inputs ? self->inputs[input] : NULL;
    return given && cgr_shape_count(cgr_tensor_shape(given)) ? given : NULL;
}

/* NULL after an error. */
static const float *read_reals(const translation *self, size_t input, const char *name,
                               size_t count)
{
    cgr_call *call = self->call;
    const Onnx__Attribute *listed = attribute_find(self->node, name);
    const cgr_tensor *given = listed ? cgr_tensor_new(call->arena, &CGR_SHAPE(listed->n_reals),
                                                      listed->reals, call->error)
                                     : given_input(self, input);
    if (listed && !given)
        return NULL;
    if (!given || !cgr_dtype_is_float(tensor_dtype(given)) ||
        cgr_shape_count(cgr_tensor_shape(given)) != count)
        return CGR_FAIL_NULL(call->error, CGR_ERROR_FORMAT, "\"%s\" needs %zu floats", name, count);
    if (!tensor_is_constant(given))
        return CGR_FAIL_NULL(call->error, CGR_ERROR_BUILD,
                             "\"%s\" must be a constant: no shape may depend on data", name);
    const float *numbers = cgr_tensor_data(cgr_evaluate(call, cgr_cast(call, given, CGR_FLOAT32)));
    for (size_t i = 0; numbers && i < count; i++)
        if (!isfinite(numbers[i]))
            return CGR_FAIL_NULL(call->error, CGR_ERROR_FORMAT, "\"%s\" must be finite", name);
    return numbers;
}

static cgr_status read_sampling(const translation *self, sampling *how)
{
    size_t mode, aligned, rule;
    if (attribute_choice(self, "mode", CGR_NAMES("nearest", "linear"), &mode) ||
        attribute_choice(self, "coordinate_transformation_mode",
                         CGR_NAMES("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                                   "align_corners", "asymmetric", "tf_half_pixel_for_nn",
                                   "tf_crop_and_resize"),
                         &aligned) ||
        attribute_choice(self, "nearest_mode",
                         CGR_NAMES("round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
                         &rule))
        return self->call->error->status;
    *how = (sampling){.alignment = is_old(self) ? ASYMMETRIC : (alignment)aligned,
                      .nearest = is_old(self) ? FLOOR_UNLESS_SHRINKING : (nearest_rule)rule,
                      .linear = mode == 1,
                      .antialias = attribute_integer(self, "antialias", 0) != 0,
                      .exclude_outside = attribute_integer(self, "exclude_outside", 0) != 0};
    if (how->antialias && !how->linear)
        return DAMAGED(self->call->error, "\"antialias\" needs the mode \"linear\"");
    return CGR_OK;
}

static cgr_status read_regions(const translation *self, resizing *plan)
{
    size_t rank = plan->result.rank;
    integers axes = attribute_integers(self, "axes");
    bool marked[CGR_MAX_RANK], crops = plan->how.alignment == TF_CROP_AND_RESIZE;
    if (read_axes(self, axes, rank, marked))
        return self->call->error->status;
    plan->count = axes.count ? axes.count : rank;
    const float *region = crops ? read_reals(self, REGION, "roi", 2 * plan->count) : NULL;
    if (crops && !region)
        return self->call->error->status;
    for (size_t i = 0; i < plan->count; i++) {
        size_t axis = axes.count ? ((size_t)axes.items[i] + rank) % rank : i;
        plan->axes[i] = (stretch){.axis = axis,
                                  .from = plan->result.dims[axis],
                                  .start = crops ? region[i] : 0,
                                  .end = crops ? region[plan->count + i] : 1};
    }
    return CGR_OK;
}

static cgr_status set_length(const translation *self, resizing *plan, stretch *along, double length)
{
    if (set_size(self, &plan->result, along->axis, length))
        return self->call->error->status;
    along->to = plan->result.dims[along->axis];
    if (along->to && !along->from)
        return DAMAGED(self->call->error, "axis %zu has no elements to resize", along->axis);
    return CGR_OK;
}

static cgr_status read_scales(const translation *self, resizing *plan)
{
    const float *scales = read_reals(self, is_old(self) ? REGION : SCALES, "scales", plan->count);
    for (size_t i = 0; scales && i < plan->count; i++) {
        stretch *along = &plan->axes[i];
        if (scales[i] <= 0)
            return DAMAGED(self->call->error, "\"scales\" must be positive");
        along->scale = scales[i];
        along->length = fminf(along->scale, 2.0F * (float)CGR_MAX_SIZE) * (float)along->from;
        if (set_length(self, plan, along,
                       along->scale == 1 ? (double)along->from : floor((double)along->length)))
            return self->call->error->status;
        if (plan->how.alignment == ALIGN_CORNERS && along->to > 1 && along->scale != 1 &&
            along->length - (float)along->to > 1e-3F)
            cgr_warn_at(self->call->arena, NULL,
                        "%s: axis %zu is scaled to a length that is not whole. Its corners align "
                        "as in ONNX's own tests, not as in ONNX Runtime and PyTorch: export it "
                        "with sizes in place of scales",
                        self->node->label, along->axis);
    }
    return scales ? CGR_OK : self->call->error->status;
}

static cgr_status read_lengths(const translation *self, resizing *plan)
{
    cgr_error *error = self->call->error;
    integers sizes;
    size_t policy;
    if (given_input(self, SCALES))
        return DAMAGED(error, "has both \"scales\" and \"sizes\"");
    if (read_integers(self, SIZES, "sizes", &sizes) ||
        attribute_choice(self, "keep_aspect_ratio_policy",
                         CGR_NAMES("stretch", "not_larger", "not_smaller"), &policy))
        return error->status;
    if (sizes.count != plan->count)
        return DAMAGED(error, "\"sizes\" needs %zu numbers, but has %zu", plan->count, sizes.count);
    float common = policy == NOT_LARGER ? INFINITY : 0;
    for (size_t i = 0; i < plan->count; i++) {
        stretch *along = &plan->axes[i];
        if (set_length(self, plan, along, (double)sizes.items[i]))
            return error->status;
        along->length = (float)along->to;
        along->scale = along->from ? along->length / (float)along->from : 1;
        common = (policy == NOT_LARGER ? fminf : fmaxf)(common, along->scale);
    }
    for (size_t i = 0; policy != STRETCH && i < plan->count; i++) {
        stretch *along = &plan->axes[i];
        along->scale = common;
        along->length = common * (float)along->from;
        if (set_length(self, plan, along, round((double)along->length)))
            return error->status;
        if (plan->how.alignment == ALIGN_CORNERS)
            along->length = (float)along->to;
    }
    return CGR_OK;
}

static bool changes(const stretch *along)
{
    return along->scale != 1 || along->start != 0 || along->end != 1;
}

/* Picking along the last axis costs the most for each element, so it is done where the tensor is
 * smallest: after the axes that shrink, and before those that grow. */
static const cgr_tensor *resample_axes(const translation *self, const resizing *plan,
                                       const cgr_tensor *x)
{
    for (size_t turn = 0; turn < 2 * plan->count; turn++) {
        bool shrinking = turn < plan->count;
        const stretch *along = &plan->axes[shrinking ? turn : 2 * plan->count - 1 - turn];
        if (changes(along) && (along->to < along->from) == shrinking)
            x = resample(self, x, &plan->how, along);
    }
    return x;
}

/* To the nearest integer, since a cast truncates. */
static const cgr_tensor *from_reals(cgr_call *call, const cgr_tensor *y, cgr_dtype dtype)
{
    if (!cgr_dtype_is_float(dtype))
        y = compute_where(call, compute_binary(call, "less", y, cgr_scalar(call, 0)),
                          compute_affine(call, y, 1, -0.5), compute_affine(call, y, 1, 0.5));
    return cgr_cast(call, y, dtype);
}

static const cgr_tensor *resize(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = self->inputs[X];
    resizing plan = {.result = *cgr_tensor_shape(x)};
    cgr_dtype dtype = plan.result.dtype;
    if (read_sampling(self, &plan.how) || read_regions(self, &plan) ||
        (given_input(self, SIZES) ? read_lengths : read_scales)(self, &plan) ||
        check_room(self, &plan.result))
        return NULL;
    if (!cgr_shape_count(&plan.result))
        return cgr_tensor_new(call->arena, &plan.result, NULL, call->error);
    /* ONNX Runtime and PyTorch ignore scales that change no size. */
    if (cgr_shape_equal(cgr_tensor_shape(x), &plan.result) &&
        plan.how.alignment != TF_CROP_AND_RESIZE)
        return x;
    x = resample_axes(self, &plan, plan.how.linear ? cgr_cast(call, x, CGR_FLOAT32) : x);
    x = plan.how.linear ? from_reals(call, x, dtype) : x;
    for (size_t i = 0; plan.how.alignment == TF_CROP_AND_RESIZE && i < plan.count; i++) {
        float fill = (float)attribute_real(self, "extrapolation_value", 0);
        x = extrapolate(call, x, cgr_cast(call, cgr_scalar(call, fill), dtype), &plan.axes[i]);
    }
    return x;
}

static cgr_status read_block(const translation *self, size_t *block)
{
    int64_t given = attribute_integer(self, "blocksize", 0);
    if (tensor_rank(self->inputs[X]) != 4 || given < 1 || given > INT16_MAX)
        return DAMAGED(
            self->call->error,
            "needs an input of rank 4 and a blocksize from 1 to %d, but got %s and %" PRId64,
            INT16_MAX, cgr_shape_label(cgr_tensor_shape(self->inputs[X])).text, given);
    *block = (size_t)given;
    return CGR_OK;
}

static const cgr_tensor *rearranged(const translation *self, cgr_shape split, const size_t *order,
                                    cgr_shape result)
{
    cgr_call *call = self->call;
    const cgr_shape *shape = cgr_tensor_shape(self->inputs[X]);
    if (cgr_shape_count(&split) != cgr_shape_count(shape))
        return CGR_REFUSE(call, "its blocksize does not divide %s", cgr_shape_label(shape).text);
    return cgr_reshape(
        call, compute_transpose(call, cgr_reshape(call, self->inputs[X], &split), order), &result);
}

static const cgr_tensor *depth_to_space(const translation *self)
{
    size_t block, mode;
    if (read_block(self, &block) || attribute_choice(self, "mode", CGR_NAMES("DCR", "CRD"), &mode))
        return NULL;
    const size_t *dims = cgr_tensor_shape(self->inputs[X])->dims;
    size_t depth = dims[1] / (block * block);
    cgr_shape result = CGR_SHAPE(dims[0], depth, dims[2] * block, dims[3] * block);
    return mode == 0 ? rearranged(self, CGR_SHAPE(dims[0], block, block, depth, dims[2], dims[3]),
                                  ORDER(0, 3, 4, 1, 5, 2), result)
                     : rearranged(self, CGR_SHAPE(dims[0], depth, block, block, dims[2], dims[3]),
                                  ORDER(0, 1, 4, 2, 5, 3), result);
}

static const cgr_tensor *space_to_depth(const translation *self)
{
    size_t block;
    if (read_block(self, &block))
        return NULL;
    const size_t *dims = cgr_tensor_shape(self->inputs[X])->dims;
    size_t height = dims[2] / block, width = dims[3] / block;
    return rearranged(self, CGR_SHAPE(dims[0], dims[1], height, block, width, block),
                      ORDER(0, 3, 5, 1, 2, 4),
                      CGR_SHAPE(dims[0], dims[1] * block * block, height, width));
}

/* "cubic_coeff_a" concerns only the mode "cubic", which is refused. */
const translator resize_translators[] = {
    TRANSLATOR("DepthToSpace", depth_to_space, 1, 1,
               TAKES(INTEGER("blocksize", .required = true), TEXT("mode"))),
    TRANSLATOR("Resize", resize, 2, 2, TAKES(TEXT("mode")), .until = 10),
    TRANSLATOR("Resize", resize, 1, 4,
               TAKES(INTEGER("antialias"), INTEGERS("axes"), TEXT("coordinate_transformation_mode"),
                     REAL("cubic_coeff_a"), INTEGER("exclude_outside"), REAL("extrapolation_value"),
                     TEXT("keep_aspect_ratio_policy"), TEXT("mode"), TEXT("nearest_mode")),
               .since = 11),
    TRANSLATOR("SpaceToDepth", space_to_depth, 1, 1, TAKES(INTEGER("blocksize", .required = true))),
    TRANSLATOR("Upsample", resize, 1, 1, TAKES(TEXT("mode"), REALS("scales", .required = true)),
               .until = 8),
    TRANSLATOR("Upsample", resize, 2, 2, TAKES(TEXT("mode")), .since = 9),
    {0},
};
