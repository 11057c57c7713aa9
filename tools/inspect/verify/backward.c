/* A method that emits the op and then calls its `gradient`, as the gradient pass would. */
#include "backward.h"

static cgr_status lend_node(const trial *test, cgr_call *call, const cgr_tensor *const *inputs,
                            cgr_node *node)
{
    const cgr_shape **shapes =
        cgr_alloc(call->arena, test->input_count, sizeof *shapes, call->error);
    for (size_t i = 0; shapes && i < test->input_count; i++)
        shapes[i] = cgr_tensor_shape(inputs[i]);
    *node = (cgr_node){.input_count = test->input_count,
                       .inputs = shapes,
                       .output_count = test->op->outputs,
                       .outputs = cgr_duplicate(call->arena, test->outputs, test->op->outputs,
                                                sizeof(cgr_shape), call->error),
                       .attribute_count = test->attributes.count,
                       .attributes = test->attributes.items,
                       .data = test->op->data};
    return shapes && node->outputs ? CGR_OK : CGR_ERROR_MEMORY;
}

static const cgr_tensor *const *emit_output_gradients(const backward_request *request,
                                                      cgr_call *call)
{
    const trial *test = request->test;
    const cgr_tensor **gradients =
        cgr_alloc(call->arena, test->op->outputs, sizeof *gradients, call->error);
    for (size_t i = 0; gradients && i < test->op->outputs; i++)
        gradients[i] =
            request->used[i] ? trial_emit_feed(test, call, test->input_count + i) : cgr_none();
    return gradients;
}

static const cgr_nest *collect(const trial *test, cgr_call *call, const cgr_backward *backward)
{
    const cgr_tensor **gradients = backward->input_gradients;
    for (size_t i = 0; i < test->input_count; i++) {
        const cgr_shape *shape = backward->node->inputs[i], *got = cgr_tensor_shape(gradients[i]);
        if (!backward->wanted[i])
            gradients[i] = cgr_none();
        else if (!gradients[i])
            gradients[i] = cgr_tensor_new(call->arena, shape, NULL, call->error);
        else if (!got || !cgr_shape_equal(got, shape))
            return CGR_REFUSE(call, "%s is %s, but its gradient is %s",
                              trial_input_label(test, i).text, cgr_shape_label(shape).text,
                              cgr_nest_label(gradients[i]).text);
    }
    /* Inside another, a tuple of one item leaves the model as it is. */
    const cgr_nest *tuple = cgr_tuple_new(call->arena, test->input_count, gradients, call->error);
    return cgr_tuple_new(call->arena, 1, &tuple, call->error);
}

static const cgr_nest *emit(cgr_call *call)
{
    const backward_request *request = call->data;
    trial *test = request->test;
    size_t count = test->input_count;
    const cgr_tensor *const *inputs = trial_emit_inputs(test, call);
    const cgr_nest *outputs = trial_emit_op(test, call, test->op->name, inputs);
    cgr_node node;
    if (!outputs || lend_node(test, call, inputs, &node))
        return NULL;

    bool *wanted = cgr_alloc(call->arena, count, sizeof *wanted, call->error);
    const cgr_backward backward = {
        .node = &node,
        .inputs = inputs,
        .outputs = cgr_nest_items(outputs),
        .output_gradients = emit_output_gradients(request, call),
        .wanted = wanted,
        .input_gradients = cgr_alloc(call->arena, count, sizeof(cgr_tensor *), call->error)};
    if (!wanted || !backward.output_gradients || !backward.input_gradients)
        return NULL;
    for (size_t i = 0; i < count; i++)
        wanted[i] = node.inputs[i] && cgr_dtype_is_float(node.inputs[i]->dtype) &&
                    (request->wanted == i || request->wanted == EVERY_INPUT);

    /* A gradient need not test its emits: one that failed has left its status here. */
    call->error->status = CGR_OK;
    if (test->op->gradient(call, &backward) || call->error->status)
        return NULL;
    return collect(test, call, &backward);
}

const cgr_nest *backward_run(const backward_request *request)
{
    cgr_session *session =
        trial_session(request->test, CGR_METHOD("apply", .call = emit, .data = request), NULL,
                      CGR_SIZED(cgr_trace, .reference = request->reference));
    return session && !trial_run(request->test, session) ? cgr_session_outputs(session) : NULL;
}
