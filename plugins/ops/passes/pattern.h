/* Trees of ops, to find in a graph as the simplify pass leaves it. */
#ifndef OPS_PASSES_PATTERN_H
#define OPS_PASSES_PATTERN_H

#include "passes.h"

/* A node with its operands, or a leaf. */
typedef struct pattern {
    const cgr_op *op;
    const struct pattern *first, *second; /* either way round, where the op allows */
    size_t attribute_count;               /* its leading attributes, as float32 */
    double attributes[2];
    bool (*accepts)(const cgr_node *node);

    /* It has one number for each row of the argument, and may be seen through reshapes. */
    bool per_row;

    double number;                   /* of a leaf: the lone constant that it must be */
    const struct pattern *otherwise; /* tried if this one fails */
} pattern;

/* Each of these leaves is one and the same value wherever it stands. */
extern const pattern pattern_argument, pattern_scale, pattern_offset;

/* An attribute that may be any positive number. */
#define PATTERN_EPSILON NAN

/* Each may end with named fields. */
#define NODE(op_, ...) (&(const pattern){.op = &op_##_op, .first = __VA_ARGS__})
#define PAIR(op, a, ...) NODE(op, a, .second = __VA_ARGS__)
#define WITH(op, x, a, b, ...) NODE(op, x, .attribute_count = 2, .attributes = {a, b}, __VA_ARGS__)
#define NUMBER(number_) (&(const pattern){.number = (number_)})
#define ANY_NUMBER NUMBER(NAN)

typedef struct match {
    const cgr_value *argument, *scale, *offset;
    double epsilon;
} match;

/* Whether the node is the root of such a tree. `found` starts zeroed. */
bool pattern_matches(const pattern *wanted, const cgr_node *node, match *found);

#endif
