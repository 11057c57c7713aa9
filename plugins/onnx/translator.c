/* Finding a node's translator, and checking the node against it. */
#include "translator.h"

#include <string.h>

static const char *const kind_texts[] = {
    [ATTRIBUTE_REAL] = "a float",
    [ATTRIBUTE_INTEGER] = "an integer",
    [ATTRIBUTE_TEXT] = "a string",
    [ATTRIBUTE_TENSOR] = "a tensor",
    [ATTRIBUTE_GRAPH] = "a graph",
    [ATTRIBUTE_REALS] = "a list of floats",
    [ATTRIBUTE_INTEGERS] = "a list of integers",
    [ATTRIBUTE_TEXTS] = "a list of strings",
};

const translator *translator_family(size_t index)
{
    static const translator *const families[] = {
        branch_translators,     loop_translators,          activation_translators,
        arithmetic_translators, product_translators,       shape_translators,
        constant_translators,   normalization_translators, index_translators,
        window_translators,     reduction_translators,     recurrent_translators,
        counting_translators,   attention_translators,     coordinate_translators,
        einsum_translators,     resize_translators,        padding_translators,
        logic_translators,      random_translators,        rank_translators,
        cast_translators,       quantized_translators,
    };
    return index < CGR_COUNT(families) ? families[index] : NULL;
}

const translator *translator_find(const Onnx__Node *message, int64_t opset)
{
    for (size_t i = 0; translator_family(i) && is_standard_domain(message->domain); i++)
        for (const translator *each = translator_family(i); each->name; each++)
            if (strcmp(each->name, message->type) == 0 && opset >= each->since &&
                (!each->until || opset <= each->until))
                return each;
    return NULL;
}

static cgr_status check_attribute(const node *self, const Onnx__Attribute *attribute,
                                  cgr_error *error)
{
    const char *name = attribute->name;
    const attribute_rule *rule = self->translator->attributes;
    while (rule && rule->name && strcmp(rule->name, name) != 0)
        rule++;
    if (!rule || !rule->name)
        return UNSUPPORTED(error, "the attribute \"%.80s\" is not supported", name);
    if (attribute_find(self, name) != attribute)
        return DAMAGED(error, "the attribute \"%s\" is given twice", name);
    if (attribute->kind != (int32_t)rule->kind ||
        (rule->kind == ATTRIBUTE_TENSOR && !attribute->tensor) ||
        (rule->kind == ATTRIBUTE_GRAPH && !attribute->graph))
        return DAMAGED(error, "the attribute \"%s\" must be %s", name, kind_texts[rule->kind]);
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
    for (size_t i = rules->omissible;
         i < rules->fewest_inputs || (variadic && i < message->n_inputs); i++)
        if (i >= message->n_inputs || !self->inputs[i])
            return DAMAGED(error, "lacks its input %zu", i);
    for (size_t i = 0; i < message->n_outputs; i++)
        if (i > rules->further_outputs && self->outputs[i])
            return UNSUPPORTED(error, "output %zu, \"%.200s\", is not supported", i,
                               message->outputs[i]);
    for (size_t i = 0; i < message->n_attributes; i++)
        if (check_attribute(self, message->attributes[i], error))
            return error->status;
    for (const attribute_rule *rule = rules->attributes; rule && rule->name; rule++)
        if (rule->required && !attribute_find(self, rule->name))
            return DAMAGED(error, "lacks the attribute \"%s\"", rule->name);
    return CGR_OK;
}
