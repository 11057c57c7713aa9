/* Calling each node's translator on the tensors of its wires. */
#include "trace.h"
#include "compute.h"
#include "dtypes.h"

static cgr_status trace_node(cgr_call *call, int64_t opset, const node *each,
                             const cgr_tensor **wires)
{
    const Onnx__Node *message = each->message;
    size_t most = each->translator->most_inputs;
    size_t count = most == ANY_NUMBER ? message->n_inputs : most;
    const cgr_tensor **inputs =
        cgr_alloc(call->arena, count + message->n_outputs, sizeof *inputs, call->error);
    if (!inputs)
        return call->error->status;
    for (size_t i = 0; i < message->n_inputs; i++)
        inputs[i] = each->inputs[i] ? wires[each->inputs[i]->index] : NULL;

    const translation self = {call, each, opset, inputs, inputs + count};
    if (dtypes_translate(&self))
        return call->error->status;
    for (size_t i = 0; i < message->n_outputs; i++)
        if (wants_output(&self, i) && (wires[each->outputs[i]->index] = self.outputs[i]) == NULL)
            return call->error->status;
    return CGR_OK;
}

cgr_status trace_graph(cgr_call *call, const graph *self, const cgr_tensor **wires)
{
    for (size_t i = 0; i < self->needed_count; i++) {
        const wire *each = self->needed[i];
        if (each->constant &&
            (wires[i] = dtype_widen(call, constant_of(call, each->name, each->constant),
                                    each->dtype)) == NULL)
            return call->error->status;
    }
    const char *outer = call->label;
    for (const node *each = self->first; each; each = each->next) {
        call->label = each->label;
        if (trace_node(call, self->file->opset, each, wires))
            return node_blame(each, call->error);
    }
    call->label = outer;
    return CGR_OK;
}
