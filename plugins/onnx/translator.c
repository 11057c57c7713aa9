/* Finding a node's translator, checking the node against it, and calling it. */
#include "fuse.h"

#include <string.h>

/* ONNX's numbers for what an attribute holds. */
enum {
    REAL = 1,
    INTEGER = 2,
    TEXT = 3,
    TENSOR = 4,
    REALS = 6,
    INTEGERS = 7,
    TEXTS = 8
};

/* Among the supported operators a name always has one kind. Those not listed are integers. */
static const struct attribute_kind {
    int32_t code;
    const char *text;
    const char *const *names;
} kinds[] = {
    {REAL, "a float",
     CGR_NAMES("alpha", "beta", "gamma", "epsilon", "momentum", "min", "max", "clip", "mean",
               "scale", "seed", "value_float")},
    {TEXT, "a string", CGR_NAMES("auto_pad", "direction", "approximate")},
    {TENSOR, "a tensor", CGR_NAMES("value")},
    {REALS, "a list of floats", CGR_NAMES("activation_alpha", "activation_beta", "value_floats")},
    {INTEGERS, "a list of integers",
     CGR_NAMES("axes", "starts", "ends", "split", "perm", "kernel_shape", "strides", "pads",
               "dilations", "value_ints")},
    {TEXTS, "a list of strings", CGR_NAMES("activations")},
    {INTEGER, "an integer", NULL},
};

const translator *translator_find(const Onnx__Node *message)
{
    static const translator *const families[] = {
        activation_translators, arithmetic_translators,    product_translators, shape_translators,
        constant_translators,   normalization_translators, index_translators,   window_translators,
        reduction_translators,  recurrent_translators,
    };
    for (size_t i = 0; i < CGR_COUNT(families) && is_standard_domain(message->domain); i++)
        for (const translator *each = families[i]; each->name; each++)
            if (strcmp(each->name, message->type) == 0)
                return each;
    return NULL;
}

static cgr_status check_attribute(const node *self, const Onnx__Attribute *attribute,
                                  cgr_error *error)
{
    const char *name = attribute->name;
    if (!cgr_names_hold(self->translator->attributes, name))
        return UNSUPPORTED(error, "the attribute \"%.80s\" is not supported", name);
    if (attribute_find(self, name) != attribute)
        return DAMAGED(error, "the attribute \"%s\" is given twice", name);
    const struct attribute_kind *kind = kinds;
    while (kind->names && !cgr_names_hold(kind->names, name))
        kind++;
    if (attribute->kind != kind->code || (kind->code == TENSOR && !attribute->tensor))
        return DAMAGED(error, "the attribute \"%s\" must be %s", name, kind->text);
    return CGR_OK;
}

cgr_status translator_check(const node *self, cgr_error *error)
{
    const Onnx__Node *message = self->message;
    const translator *rules = self->translator;
    if (message->n_inputs > rules->most_inputs)
        return DAMAGED(error, "takes at most %zu inputs, but has %zu", rules->most_inputs,
                       message->n_inputs);
    bool variadic = rules->most_inputs == ANY_NUMBER;
    for (size_t i = 0; i < rules->fewest_inputs || (variadic && i < message->n_inputs); i++)
        if (i >= message->n_inputs || !self->inputs[i])
            return DAMAGED(error, "lacks its input %zu", i);
    for (size_t i = 0; i < message->n_outputs; i++)
        if (i > rules->further_outputs && self->outputs[i])
            return UNSUPPORTED(error, "output %zu, \"%.200s\", is not supported", i,
                               message->outputs[i]);
    for (size_t i = 0; i < message->n_attributes; i++)
        if (check_attribute(self, message->attributes[i], error))
            return error->status;
    return CGR_OK;
}

/* A view shares its elements with the other readers of what it views. */
static const value *on_wire(const cgr_call *call, const value *result, const wire *output)
{
    value *copy =
        result ? cgr_duplicate(call->arena, result, 1, sizeof *result, call->error) : NULL;
    if (copy)
        copy->readers = output->readers + (result->readers ? result->readers - 1 : 0);
    return copy;
}

static cgr_status translate_node(cgr_call *call, const graph *owner, const node *each,
                                 const value **wires)
{
    const Onnx__Node *message = each->message;
    size_t most = each->translator->most_inputs;
    const value **inputs = cgr_alloc(call->arena, most == ANY_NUMBER ? message->n_inputs : most,
                                     sizeof *inputs, call->error);
    const value **outputs =
        cgr_alloc(call->arena, message->n_outputs, sizeof *outputs, call->error);
    if (!inputs || !outputs)
        return call->error->status;
    for (size_t i = 0; i < message->n_inputs; i++)
        inputs[i] = each->inputs[i] ? wires[each->inputs[i]->index] : NULL;

    const translation self = {call, each, owner->opset, wires, inputs, outputs};
    if (!translate_idiom(&self, outputs))
        outputs[0] = each->translator->translate(&self);
    if (!outputs[0])
        return call->error->status;
    for (size_t i = 0; i < message->n_outputs; i++) {
        const wire *output = each->outputs[i];
        if (wants_output(&self, i) &&
            (wires[output->index] = on_wire(call, outputs[i], output)) == NULL)
            return call->error->status;
    }
    return CGR_OK;
}

cgr_status translate_graph(cgr_call *call, const graph *self, const value **wires)
{
    for (size_t i = 0; i < self->needed_count; i++) {
        const cgr_tensor *constant = self->needed[i]->constant;
        if (constant && (wires[i] = value_of(call, constant)) == NULL)
            return call->error->status;
    }
    for (const node *each = self->first; each; each = each->next)
        if (translate_node(call, self, each, wires))
            return node_blame(each, call->error);
    return CGR_OK;
}
