/* Matching a tree of ops against the producers of a node. */
#include "pattern.h"

const pattern pattern_argument = {0}, pattern_scale = {0}, pattern_offset = {0};

static bool take_leaf(const cgr_value **leaf, const cgr_value *value)
{
    *leaf = *leaf ? *leaf : value;
    return *leaf == value;
}

static bool value_matches(const pattern *wanted, const cgr_value *value, match *found)
{
    if (wanted == &pattern_argument)
        return take_leaf(&found->argument, value);
    if (wanted == &pattern_scale)
        return take_leaf(&found->scale, value);
    if (wanted == &pattern_offset)
        return take_leaf(&found->offset, value);
    if (wanted->op)
        return pattern_matches(wanted, (wanted->per_row ? viewed(value) : value)->producer, found);
    if (isnan(wanted->number))
        return !isnan(lone_number(value));
    return (float)lone_number(value) == (float)wanted->number;
}

static bool attributes_match(const pattern *wanted, const cgr_node *node, match *found)
{
    for (size_t i = 0; i < wanted->attribute_count; i++) {
        double given = node->attributes[i];
        if (isnan(wanted->attributes[i]) && isgreater(given, 0) && isfinite((float)given))
            found->epsilon = given;
        else if ((float)given != (float)wanted->attributes[i])
            return false;
    }
    return !wanted->accepts || wanted->accepts(node);
}

bool pattern_matches(const pattern *wanted, const cgr_node *node, match *found)
{
    size_t ways =
        wanted->op == &add_op || wanted->op == &multiply_op || wanted->op == &maximum_op ? 2 : 1;
    for (size_t first = 0; first < ways && is_op(node, wanted->op); first++) {
        match attempt = *found;
        if (attributes_match(wanted, node, &attempt) &&
            value_matches(wanted->first, node->operands[first], &attempt) &&
            (!wanted->second ||
             value_matches(wanted->second, node->operands[1 - first], &attempt))) {
            *found = attempt;
            return true;
        }
    }
    return wanted->otherwise && pattern_matches(wanted->otherwise, node, found);
}
