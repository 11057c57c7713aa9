/* Einsum's equation, such as "...ij,jk->...ik", as a label for each axis. */
#ifndef ONNX_OPERATORS_EQUATION_H
#define ONNX_OPERATORS_EQUATION_H

#include <cgraph/shape.h>

/* A letter is its own label. The axes under an ellipsis count up to DOTS - 1, so that they line up
 * from the right. */
enum {
    DOTS = CGR_MAX_RANK,
    LABELS = 'z' + 1
};

typedef struct subscripts {
    size_t rank;
    uint8_t labels[CGR_MAX_RANK];
} subscripts;

/* Where the label first stands; the rank if nowhere. */
size_t subscripts_find(const subscripts *self, size_t label);

/* Reads those of the next operand, which has this rank, and moves past them. `dots` grows to the
 * most axes under any ellipsis. False if they do not fit, or `last` is wrong. */
bool equation_operand(const char **text, size_t rank, bool last, subscripts *self, size_t *dots);

/* Those of the result, from the whole equation. */
bool equation_result(const char *text, size_t dots, subscripts *self);

#endif
