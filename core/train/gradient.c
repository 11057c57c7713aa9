/* The gradient pass: each step on a path from a trainable parameter to the loss, the last first,
 * has its op emit the steps that carry the gradient back. */
#include "train/train.h"

static cgr_status accumulate(const cgr_step *step)
{
    const float *a = step->inputs[0];
    const float *b = step->inputs[1];
    float *sum = step->outputs[0];
    size_t i = 0;
    for (; i + CGRI_FLOATS <= step->count; i += CGRI_FLOATS)
        *(cgri_floats *)(sum + i) = *(const cgri_floats *)(a + i) + *(const cgri_floats *)(b + i);
    for (; i < step->count; i++)
        sum[i] = a[i] + b[i];
    return CGR_OK;
}

static cgr_status accumulate_doubles(const cgr_step *step)
{
    const double *a = step->inputs[0];
    const double *b = step->inputs[1];
    double *sum = step->outputs[0];
    for (size_t i = 0; i < step->count; i++)
        sum[i] = a[i] + b[i];
    return CGR_OK;
}

static const cgr_op accumulate_ops[] = {
    [CGR_FLOAT32] = CGR_OP("accumulate", .outputs = 1, .flags = CGR_OP_IN_PLACE, .run = accumulate),
    [CGR_FLOAT64] = CGR_OP("accumulate", .outputs = 1, .run = accumulate_doubles)};

static bool has_varying_input(const cgri_step *step)
{
    for (size_t k = 0; k < step->node.input_count; k++)
        if (step->inputs[k] && step->inputs[k]->varies)
            return true;
    return false;
}

/* Returns the last step where a trained path ends in integers, if any does. */
static const cgri_step *mark_varying(const cgri_steps *steps)
{
    const cgri_step *dead_end = NULL;
    for (size_t i = 0; i < steps->count; i++) {
        const cgri_step *step = steps->items[i];
        if (!has_varying_input(step))
            continue;
        for (size_t k = 0; k < step->node.output_count; k++)
            step->outputs[k]->varies = cgr_dtype_is_float(step->node.outputs[k].dtype);
        dead_end = step->outputs[0]->varies ? dead_end : step;
    }
    return dead_end;
}

static cgr_status lacks_gradient(const cgri_step *step, cgr_error *error)
{
    return CGR_FAIL(error, CGR_ERROR_BUILD,
                    "op %s has no gradient, but lies between a trainable parameter and the loss",
                    step->op->name);
}

static cgr_status add_gradient(cgri_frame *frame, cgri_value *value, const cgr_tensor *gradient)
{
    const cgr_shape *shape = cgr_tensor_shape(value->tensor);
    if (!cgr_tensor_shape(gradient) || !cgr_shape_equal(cgr_tensor_shape(gradient), shape))
        return CGR_FAIL(frame->call.error, CGR_ERROR_PLUGIN,
                        "op %s gave %s as the gradient of a %s", frame->forward->op->name,
                        cgr_nest_label(gradient).text, cgr_shape_label(shape).text);
    gradient = cgr_reshape(&frame->call, gradient, shape);
    if (gradient && value->gradient)
        gradient = cgri_emit(frame, &accumulate_ops[shape->dtype],
                             CGR_INPUTS(value->gradient, gradient), CGR_NO_ATTRIBUTES);
    value->gradient = gradient;
    return gradient ? CGR_OK : frame->call.error->status;
}

static cgr_status lend(const cgri_builder *builder, const cgri_step *step, cgr_backward *backward)
{
    size_t inputs = step->node.input_count;
    size_t outputs = step->node.output_count;
    const cgr_tensor **tensors =
        cgr_alloc(builder->arena, 2 * (inputs + outputs), sizeof *tensors, builder->error);
    bool *wanted = cgr_alloc(builder->arena, inputs, sizeof *wanted, builder->error);
    if (!tensors || !wanted)
        return CGR_ERROR_MEMORY;
    *backward = (cgr_backward){.node = &step->node,
                               .inputs = tensors,
                               .outputs = tensors + inputs,
                               .output_gradients = tensors + inputs + outputs,
                               .input_gradients = tensors + inputs + 2 * outputs,
                               .wanted = wanted};
    for (size_t k = 0; k < inputs; k++) {
        tensors[k] = step->inputs[k] ? step->inputs[k]->tensor : cgr_none();
        wanted[k] = step->inputs[k] && step->inputs[k]->varies;
    }
    for (size_t k = 0; k < outputs; k++) {
        const cgri_value *output = step->outputs[k];
        tensors[inputs + k] = output->tensor;
        tensors[inputs + outputs + k] = output->gradient ? output->gradient : cgr_none();
    }
    return CGR_OK;
}

static cgr_status carry_back(cgri_frame *frame)
{
    cgri_builder *builder = frame->builder;
    const cgri_step *step = frame->forward;
    if (!step->op->gradient)
        return lacks_gradient(step, builder->error);
    cgr_backward backward;
    if (lend(builder, step, &backward))
        return CGR_ERROR_MEMORY;
    builder->failed = false;
    cgr_error_set(builder->error, CGR_ERROR_BUILD, "the gradient of op %s failed", step->op->name);
    if (step->op->gradient(&frame->call, &backward) || builder->failed)
        return builder->error->status;
    for (size_t k = 0; k < step->node.input_count; k++)
        if (backward.wanted[k] && cgr_nest_kind(backward.input_gradients[k]) != CGR_KIND_NONE &&
            add_gradient(frame, step->inputs[k], backward.input_gradients[k]))
            return builder->error->status;
    return CGR_OK;
}

static bool reaches_loss(const cgri_step *step)
{
    for (size_t k = 0; k < step->node.output_count; k++)
        if (step->outputs[k]->gradient)
            return true;
    return false;
}

static cgr_status list_updates(cgri_builder *builder, cgri_updates *updates)
{
    size_t count = cgr_map_size(builder->parameters);
    updates->items = cgr_alloc(builder->arena, count, sizeof *updates->items, builder->error);
    if (!updates->items)
        return CGR_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        cgri_value *weights =
            cgr_map_get(builder->parameters, cgr_map_keys(builder->parameters)[i]);
        if (!weights->gradient)
            continue;
        cgri_value *gradient = cgri_keep(builder, cgri_value_of(builder, weights->gradient));
        if (!gradient)
            return builder->error->status;
        updates->items[updates->count++] = (cgri_update){.weights = weights, .gradient = gradient};
    }
    return CGR_OK;
}

cgr_status cgri_append_gradients(cgri_frame *frame, const cgr_tensor *loss, cgri_updates *updates)
{
    cgri_builder *builder = frame->builder;
    const cgri_step *dead_end = mark_varying(&builder->steps);
    cgri_value *last = cgri_value_of(builder, loss);
    const cgr_tensor *one =
        last ? cgr_reshape(&frame->call, cgr_scalar(&frame->call, 1), cgr_tensor_shape(loss))
             : NULL;
    if (!one)
        return builder->error->status;
    last->gradient = last->varies ? one : NULL;

    for (size_t i = builder->steps.count; i-- > 0;) {
        const cgri_step *step = builder->steps.items[i];
        cgri_frame backward = {
            .call = frame->call, .builder = builder, .component = step->component, .forward = step};
        if (reaches_loss(step) && carry_back(&backward))
            return cgri_component_blame(builder->model, step->component, builder->error);
    }
    cgr_status status = list_updates(builder, updates);
    if (status || updates->count)
        return status;
    if (dead_end)
        lacks_gradient(dead_end, builder->error);
    else
        cgr_error_set(builder->error, CGR_ERROR_BUILD, "it depends on no trainable parameter");
    return cgri_component_blame(builder->model, dead_end ? dead_end->component : frame->component,
                                builder->error);
}
