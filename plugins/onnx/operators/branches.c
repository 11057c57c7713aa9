/* If, and the call of a function. */
#include "control.h"

#include <string.h>

const graph *control_body(const node *self, const char *name)
{
    size_t index = 0;
    while (strcmp(self->message->attributes[index]->name, name) != 0)
        index++;
    return self->bodies[index];
}

const cgr_tensor *control_condition(cgr_call *call, const cgr_tensor *given)
{
    const cgr_shape *shape = cgr_tensor_shape(given);
    if (shape->dtype != CGR_BOOL || cgr_shape_count(shape) != 1)
        return CGR_REFUSE(call, "needs one bool for a condition, but got %s",
                          cgr_shape_label(shape).text);
    return cgr_evaluate(call, cgr_reshape(call, given, &(cgr_shape){0}));
}

const cgr_tensor *control_choose(const translation *self, size_t output,
                                 const cgr_tensor *condition, const cgr_tensor *a,
                                 const cgr_tensor *b)
{
    const cgr_shape *shape = cgr_tensor_shape(a);
    if (!cgr_shape_equal(shape, cgr_tensor_shape(b)))
        return CGR_REFUSE(self->call,
                          "\"%.200s\" is %s or %s by a condition that depends on data, and no "
                          "shape or dtype may. " CONSTANTS_ADVICE,
                          self->node->message->outputs[output], cgr_shape_label(shape).text,
                          cgr_shape_label(cgr_tensor_shape(b)).text);
    const void *first = cgr_tensor_data(a), *second = cgr_tensor_data(b);
    if (a == b || (first && second && memcmp(first, second, cgr_shape_bytes(shape)) == 0))
        return a;
    return compute_where(self->call, condition, a, b);
}

static const cgr_tensor *hand_on(const translation *self, const cgr_tensor *const *results)
{
    if (!results)
        return NULL;
    memcpy(self->outputs, results, self->node->message->n_outputs * sizeof *results);
    return control_done(self);
}

static const char *const branch_names[] = {"else_branch", "then_branch"};

static const cgr_tensor **trace_branch(const translation *self, bool which, const cgr_tensor *taken)
{
    return trace_body(self, control_body(self->node, branch_names[which]), CGR_NO_INPUTS, taken);
}

static const cgr_tensor *both_branches(const translation *self, const cgr_tensor *condition)
{
    cgr_call *call = self->call;
    const cgr_tensor *opposite = compute_not(call, condition);
    const cgr_tensor **first = opposite ? trace_branch(self, true, condition) : NULL;
    const cgr_tensor **second = first ? trace_branch(self, false, opposite) : NULL;
    if (!second && call->error->status != CGR_ERROR_MEMORY &&
        !strstr(call->error->message, CONSTANTS_ADVICE))
        cgr_error_append(call->error, ". Both branches are built, as the condition depends on "
                                      "data. " CONSTANTS_ADVICE);
    for (size_t i = 0; second && i < self->node->message->n_outputs; i++)
        if (wants_output(self, i) &&
            (self->outputs[i] = control_choose(self, i, condition, first[i], second[i])) == NULL)
            return NULL;
    return second ? control_done(self) : NULL;
}

static const cgr_tensor *branch(const translation *self)
{
    const cgr_tensor *condition = control_condition(self->call, self->inputs[0]);
    if (!condition)
        return NULL;
    if (!cgr_tensor_data(condition))
        return both_branches(self, condition);
    return hand_on(self, trace_branch(self, cgr_tensor_number(condition, 0) != 0, NULL));
}

static cgr_status check_branches(cgr_load *load, onnx_file *file, node *self)
{
    (void)file;
    for (size_t i = 0; i < CGR_COUNT(branch_names); i++) {
        const graph *body = control_body(self, branch_names[i]);
        const Onnx__Graph *message = body->message;
        for (size_t k = 0; k < message->n_inputs; k++) {
            const wire *input = cgr_map_get(body->wires, message->inputs[k]->name);
            if (!input->initializer)
                return DAMAGED(load->error, "its %s cannot take the input \"%.200s\"",
                               branch_names[i], input->name);
        }
        size_t count = message->n_outputs;
        if (count != self->message->n_outputs)
            return DAMAGED(load->error, "has %zu outputs, but its %s has %zu",
                           self->message->n_outputs, branch_names[i], count);
    }
    return CGR_OK;
}

static const cgr_tensor *call_function(const translation *self)
{
    const cgr_inputs arguments = {self->node->message->n_inputs, self->inputs};
    return hand_on(self, trace_body(self, self->node->bodies[0], arguments, NULL));
}

const translator function_translator = TRANSLATOR("", call_function, 0, ANY_NUMBER, NULL);

const translator branch_translators[] = {
    TRANSLATOR(
        "If", branch, 1, 1,
        TAKES(GRAPH_OF("then_branch", .required = true), GRAPH_OF("else_branch", .required = true)),
        .further_outputs = ANY_NUMBER, .load = check_branches),
    {0},
};
