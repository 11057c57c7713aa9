/* Adding a method's steps to the program. */
#include "build/builder.h"

#include <cgraph/random.h>

#include <string.h>

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static cgr_status check_input(const cgr_op *op, const cgr_node *node, size_t index,
                              cgr_error *error)
{
    size_t named = cgr_names_count(op->inputs);
    const cgr_shape *shape = node->inputs[index];
    if (!shape && (index >= named || index < named - op->optional))
        return CGR_FAIL(error, CGR_ERROR_BUILD, "op %s lacks its input %zu", op->name, index);
    if (shape && (op->flags & CGR_OP_FLOAT) && shape->dtype != CGR_FLOAT32)
        return CGR_FAIL(error, CGR_ERROR_BUILD, "op %s takes float32, but got %s", op->name,
                        cgr_shape_label(shape).text);
    if (shape && !op->infer && node->inputs[0] && !cgr_shape_equal(shape, node->inputs[0]))
        return CGR_FAIL(error, CGR_ERROR_BUILD, "op %s takes equal shapes, but got %s and %s",
                        op->name, cgr_shape_label(node->inputs[0]).text,
                        cgr_shape_label(shape).text);
    return CGR_OK;
}

static cgr_status bind_inputs(cgri_builder *builder, cgri_step *step, cgr_inputs inputs)
{
    const cgr_op *op = step->op;
    size_t named = cgr_names_count(op->inputs);
    if (op->inputs && inputs.count > named && !op->variadic)
        return CGR_FAIL(builder->error, CGR_ERROR_BUILD, "op %s takes %zu inputs, but got %zu",
                        op->name, named, inputs.count);
    size_t count = larger(named, inputs.count);
    const cgr_shape **shapes = cgr_alloc(builder->arena, count, sizeof *shapes, builder->error);
    step->inputs = cgr_alloc(builder->arena, count, sizeof *step->inputs, builder->error);
    step->node.inputs = shapes;
    step->node.input_count = count;
    if (!shapes || !step->inputs)
        return CGR_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        if (i < inputs.count && cgr_nest_kind(inputs.items[i]) != CGR_KIND_NONE) {
            step->inputs[i] = cgri_value_of(builder, inputs.items[i]);
            if (!step->inputs[i])
                return builder->error->status;
            shapes[i] = cgr_tensor_shape(step->inputs[i]->tensor);
        }
        if (check_input(op, &step->node, i, builder->error))
            return CGR_ERROR_BUILD;
    }
    return CGR_OK;
}

static cgr_status infer(const cgri_builder *builder, cgri_step *step, cgr_attributes attributes)
{
    cgr_node *node = &step->node;
    node->data = step->op->data;
    node->attribute_count = larger(cgr_names_count(step->op->attributes), attributes.count);
    node->output_count = step->op->outputs;
    node->outputs =
        cgr_alloc(builder->arena, node->output_count, sizeof *node->outputs, builder->error);
    double *numbers =
        cgr_alloc(builder->arena, node->attribute_count, sizeof *numbers, builder->error);
    if (!node->outputs || !numbers)
        return CGR_ERROR_MEMORY;
    node->attributes = attributes.count
                           ? memcpy(numbers, attributes.items, attributes.count * sizeof *numbers)
                           : numbers;
    for (size_t i = 0; i < node->output_count && node->input_count && node->inputs[0]; i++)
        node->outputs[i] = *node->inputs[0];
    return step->op->infer ? step->op->infer(node, builder->error) : CGR_OK;
}

static bool can_fold(const cgri_step *step)
{
    for (size_t i = 0; i < step->node.input_count; i++)
        if (step->inputs[i] && step->inputs[i]->origin != CGRI_CONSTANT)
            return false;
    return !(step->op->flags & CGR_OP_RANDOM);
}

static cgr_status make_outputs(cgri_builder *builder, cgri_step *step, bool constant)
{
    step->outputs =
        cgr_alloc(builder->arena, step->node.output_count, sizeof *step->outputs, builder->error);
    if (!step->outputs)
        return CGR_ERROR_MEMORY;
    for (size_t i = 0; i < step->node.output_count; i++) {
        const cgr_shape *shape = &step->node.outputs[i];
        step->outputs[i] = constant ? cgri_constant_new(builder, shape)
                                    : cgri_value_shaped(builder, shape, CGRI_RESULT);
        if (!step->outputs[i])
            return builder->error->status;
    }
    return CGR_OK;
}

static cgr_status choose_stream(cgri_frame *frame, cgri_step *step)
{
    if (frame->forward) {
        step->stream = frame->forward->stream;
        return CGR_OK;
    }
    size_t earlier = cgri_count_use(frame, "$random");
    if (earlier == SIZE_MAX)
        return CGR_ERROR_MEMORY;
    step->stream = cgr_random_key(earlier, frame->place);
    return CGR_OK;
}

static const cgr_nest *tuple_of(const cgri_builder *builder, cgri_value *const *values,
                                size_t count)
{
    const cgr_nest **tensors = cgr_alloc(builder->arena, count, sizeof *tensors, builder->error);
    for (size_t i = 0; tensors && i < count; i++)
        tensors[i] = values[i] ? values[i]->tensor : cgr_none();
    return tensors ? cgr_tuple_new(builder->arena, count, tensors, builder->error) : NULL;
}

static cgr_status append(cgri_frame *frame, cgri_step *step)
{
    cgri_builder *builder = frame->builder;
    cgr_status status = cgri_steps_add(builder, &builder->steps, step);
    if (status || !step || !builder->trace.observe)
        return status;
    const cgr_nest *inputs = tuple_of(builder, step->inputs, step->node.input_count);
    const cgr_nest *outputs = tuple_of(builder, step->outputs, step->node.output_count);
    return inputs && outputs ? cgri_observe(frame, CGR_EVENT_STEP, step->op->name, inputs, outputs)
                             : builder->error->status;
}

const cgr_nest *cgri_emit(cgri_frame *frame, const cgr_op *op, cgr_inputs inputs,
                          cgr_attributes attributes)
{
    cgri_builder *builder = frame->builder;
    cgri_step *step = op ? cgr_alloc(builder->arena, 1, sizeof *step, builder->error) : NULL;
    if (!step)
        return NULL;
    step->op = op;
    step->parts = 1;
    step->component = frame->component;
    if (bind_inputs(builder, step, inputs) || infer(builder, step, attributes))
        return NULL;
    bool constant = can_fold(step);
    if (make_outputs(builder, step, constant) ||
        ((op->flags & CGR_OP_RANDOM) && choose_stream(frame, step)) ||
        (constant ? cgri_fold(builder, step) : append(frame, step)))
        return NULL;
    return op->outputs == 1 ? step->outputs[0]->tensor
                            : tuple_of(builder, step->outputs, op->outputs);
}

static const cgr_nest *emit(cgri_frame *frame, const char *name, cgr_inputs inputs,
                            cgr_attributes attributes)
{
    for (size_t i = 0; i < inputs.count; i++)
        if (!inputs.items[i])
            return NULL;
    if (frame->call.checking)
        return CGR_REFUSE(&frame->call, "a routing method emitted %s while its wiring was checked",
                          name);
    const cgr_op *op = cgr_registry_op(frame->builder->model->registry, name, frame->call.error);
    return cgri_emit(frame, op, inputs, attributes);
}

const cgr_nest *cgr_emit(cgr_call *call, const char *op, cgr_inputs inputs,
                         cgr_attributes attributes)
{
    cgri_frame *frame = cgri_frame_of(call);
    return cgri_outcome(frame->builder, emit(frame, op, inputs, attributes));
}

static const cgr_tensor *reshape(cgri_frame *frame, const cgr_tensor *tensor,
                                 const cgr_shape *wanted)
{
    cgri_builder *builder = frame->builder;
    cgri_value *input = cgri_value_of(builder, tensor);
    if (!input)
        return NULL;
    const cgr_shape *from = cgr_tensor_shape(tensor);
    cgr_shape shape = *wanted;
    shape.dtype = from->dtype;
    if (cgr_shape_equal(&shape, from) && shape.outer == from->outer &&
        shape.time_major == from->time_major)
        return tensor;
    bool constant = input->origin == CGRI_CONSTANT;
    const cgr_tensor *view =
        cgr_tensor_wrap(builder->arena, &shape, constant ? input->address : NULL, builder->error);
    if (view && cgr_shape_count(&shape) != cgr_shape_count(from))
        return CGR_REFUSE(&frame->call, "cannot reshape %s to %s", cgr_shape_label(from).text,
                          cgr_shape_label(&shape).text);
    if (constant)
        return view;
    cgri_value *output = cgri_value_new(builder, view, CGRI_RESULT);
    return append(frame,
                  cgri_step_between(builder, &cgri_reshape_op, input, output, frame->component))
               ? NULL
               : view;
}

const cgr_tensor *cgr_reshape(cgr_call *call, const cgr_tensor *tensor, const cgr_shape *shape)
{
    cgri_frame *frame = cgri_frame_of(call);
    return cgri_outcome(frame->builder, reshape(frame, tensor, shape));
}
