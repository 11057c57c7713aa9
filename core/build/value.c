/* The records behind tensors. */
#include "build/builder.h"
#include "value/internal.h"

#include <string.h>

cgr_status cgri_charge(cgri_builder *builder, size_t bytes)
{
    if (__builtin_add_overflow(builder->bytes, bytes, &builder->bytes))
        builder->bytes = SIZE_MAX / 2;
    return cgri_model_check_room(builder->model, builder->bytes, builder->error);
}

const cgr_nest *cgri_outcome(cgri_builder *builder, const cgr_nest *result)
{
    builder->failed |= !result;
    return result;
}

static cgri_value *record(const cgri_builder *builder, const cgr_tensor *tensor, cgri_origin origin)
{
    cgri_value *value = tensor ? cgr_alloc(builder->arena, 1, sizeof *value, builder->error) : NULL;
    if (value)
        *value = (cgri_value){.tensor = tensor,
                              .origin = origin,
                              .bytes = cgr_shape_bytes(cgr_tensor_shape(tensor)),
                              .storage = value,
                              .address = cgr_tensor_data(tensor)};
    return value;
}

cgri_value *cgri_value_new(cgri_builder *builder, const cgr_tensor *tensor, cgri_origin origin)
{
    cgri_value *value = record(builder, tensor, origin);
    if (value)
        cgri_tensor_set_symbol(tensor, value);
    return value;
}

cgri_value *cgri_value_shaped(cgri_builder *builder, const cgr_shape *shape, cgri_origin origin)
{
    return cgri_value_new(builder, cgr_tensor_wrap(builder->arena, shape, NULL, builder->error),
                          origin);
}

cgri_value *cgri_constant_new(cgri_builder *builder, const cgr_shape *shape)
{
    const cgri_value *outline = cgri_value_shaped(builder, shape, CGRI_CONSTANT);
    if (!outline || cgri_charge(builder, outline->bytes))
        return NULL;
    return cgri_value_new(builder, cgr_tensor_new(builder->arena, shape, NULL, builder->error),
                          CGRI_CONSTANT);
}

/* A constant may be the model's, which threads share, so its tensor gets no symbol. */
cgri_value *cgri_value_of(cgri_builder *builder, const cgr_nest *tensor)
{
    if (!tensor)
        return NULL;
    if (cgr_nest_kind(tensor) != CGR_KIND_TENSOR)
        return CGR_FAIL_NULL(builder->error, CGR_ERROR_BUILD, "expected a tensor, but got %s",
                             cgr_nest_label(tensor).text);
    if (cgri_tensor_symbol(tensor))
        return cgri_tensor_symbol(tensor);
    const void *data = cgr_tensor_data(tensor);
    if (!data)
        return CGR_FAIL_NULL(builder->error, CGR_ERROR_BUILD,
                             "a %s has no data, and is no result of a step",
                             cgr_nest_label(tensor).text);
    if ((uintptr_t)data % CGR_ALIGNMENT == 0)
        return record(builder, tensor, CGRI_CONSTANT);
    cgri_value *aligned = cgri_constant_new(builder, cgr_tensor_shape(tensor));
    if (aligned)
        memcpy(aligned->address, data, aligned->bytes);
    return aligned;
}

const cgr_tensor *cgr_scalar(cgr_call *call, float value)
{
    return cgri_outcome(cgri_frame_of(call)->builder,
                        cgr_tensor_new(call->arena, &(cgr_shape){0}, &value, call->error));
}
