/* The constants that methods ask for, with their data or without. */
#include "lower/lower.h"
#include "trace/trace.h"
#include "value/internal.h"

#include <string.h>

const cgr_tensor *cgr_scalar(cgr_call *call, float value)
{
    return cgri_outcome(cgri_frame_of(call)->builder,
                        cgr_tensor_new(call->arena, &(cgr_shape){0}, &value, call->error));
}

static cgri_value *hidden(cgri_graph *graph, const cgr_tensor *tensor)
{
    void *data = cgr_tensor_data(tensor);
    cgri_value *value = cgri_value_shaped(graph, cgr_tensor_shape(tensor), CGR_ROLE_CONSTANT);
    if (!value)
        return NULL;
    value->stored = data;
    value->address = (uintptr_t)data % CGR_ALIGNMENT ? NULL : data;
    value->lasting = cgri_nest_arena(tensor) == graph->store.model->arena;
    return value;
}

static cgri_value *copied(cgri_graph *graph, const cgr_tensor *tensor)
{
    cgri_value *value = cgri_constant_new(graph, cgr_tensor_shape(tensor));
    if (value)
        memcpy(value->address, cgr_tensor_data(tensor), value->bytes);
    return value;
}

static const cgr_tensor *constant(cgri_graph *graph, const char *name, const cgr_tensor *tensor)
{
    const void *data = cgr_tensor_data(tensor);
    if (!data || cgr_tensor_shape(tensor)->dtype == CGR_STRING)
        return CGR_FAIL_NULL(graph->error, CGR_ERROR_BUILD,
                             "a constant needs numbers, but got %s%s", cgr_nest_label(tensor).text,
                             data ? "" : " without data");
    cgri_value *value = cgr_shape_count(cgr_tensor_shape(tensor)) > 1 ? hidden(graph, tensor)
                                                                      : copied(graph, tensor);
    if (!value)
        return NULL;
    value->shown.name = name ? cgr_format(graph->arena, graph->error, "%s", name) : NULL;
    return value->shown.name || !name ? value->shown.tensor : NULL;
}

const cgr_tensor *cgr_constant(cgr_call *call, const char *name, const cgr_tensor *tensor)
{
    cgri_builder *builder = cgri_frame_of(call)->builder;
    return cgri_outcome(builder, tensor ? constant(builder->graph, name, tensor) : NULL);
}

static const cgr_tensor *evaluate(const cgri_frame *frame, const cgr_tensor *tensor)
{
    cgri_graph *graph = frame->builder->graph;
    cgri_value *value = cgri_current(cgri_tensor_symbol(tensor));
    if (!value || value->shown.role != CGR_ROLE_CONSTANT || cgr_tensor_data(tensor))
        return tensor;
    cgri_value *viewed = cgri_viewed(value);
    if (cgri_evaluate(graph, viewed))
        return NULL;
    cgri_value *known = cgri_constant_at(graph, cgri_shape(value), viewed->address);
    if (known)
        known->lasting = viewed->lasting && viewed->address == viewed->stored;
    return known ? known->shown.tensor : NULL;
}

const cgr_tensor *cgr_evaluate(cgr_call *call, const cgr_tensor *tensor)
{
    const cgri_frame *frame = cgri_frame_of(call);
    return cgri_outcome(frame->builder, evaluate(frame, tensor));
}
