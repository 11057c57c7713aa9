/* Keys tell, without reading any weights, that a constant is one that the model holds already. */
#include "lower/lower.h"

#include <cgraph/random.h>

#include <string.h>

static void mix(cgri_key *key, uint64_t word)
{
    key->words[0] = cgr_random_bits(key->words[0], word);
    key->words[1] = cgr_random_bits(key->words[1] ^ word, key->words[0]);
}

static void mix_bytes(cgri_key *key, const void *bytes, size_t size)
{
    mix(key, size);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        mix(key, word);
    }
}

static void mix_shape(cgri_key *key, const cgr_shape *shape)
{
    mix(key, shape->dtype);
    mix(key, shape->outer * 2 + shape->time_major);
    mix_bytes(key, shape->dims, shape->rank * sizeof *shape->dims);
}

/* What lasts as long as the model is known by its address, and anything else by its content. */
static cgri_key plain_key(cgri_value *value)
{
    if (value->keyed)
        return value->key;
    bool by_address = value->lasting || value->parameter;
    mix(&value->key, by_address);
    mix(&value->key, value->bytes);
    if (by_address)
        mix(&value->key, value->parameter ? (uintptr_t)value->parameter : (uintptr_t)value->stored);
    else
        mix_bytes(&value->key, value->stored, value->bytes);
    value->keyed = true;
    return value->key;
}

void cgri_key_results(const cgri_graph *graph, const cgri_node *node)
{
    const cgr_node *shown = &node->shown;
    cgri_key key = {{(uintptr_t)shown->op, graph->reference}};
    mix_bytes(&key, shown->attributes, shown->attribute_count * sizeof *shown->attributes);
    for (size_t k = 0; k < shown->input_count; k++) {
        mix(&key, shown->operands[k] != NULL);
        if (!shown->operands[k])
            continue;
        cgri_key operand = plain_key(cgri_viewed(cgri_operand(node, k)));
        mix_bytes(&key, &operand, sizeof operand);
        mix_shape(&key, shown->inputs[k]);
    }
    for (size_t k = 0; k < shown->output_count; k++) {
        mix(&key, k);
        cgri_result(node, k)->key = key;
        cgri_result(node, k)->keyed = true;
    }
}

cgri_key cgri_key_of(cgri_value *value, const cgr_packing *packing)
{
    cgri_key key = plain_key(value);
    if (packing) {
        mix(&key, (uintptr_t)packing->pack);
        mix(&key, packing->bytes);
        mix_bytes(&key, packing->arguments, sizeof packing->arguments);
    }
    return key;
}
