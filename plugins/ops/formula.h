/* What the op elements computes: a list of terms, each the work of one element-wise op on float32.
 * The inputs are values 0, 1 and so on, and the terms' results follow them. Each result has as many
 * elements as the first input, and the last one is the output. */
#ifndef OPS_FORMULA_H
#define OPS_FORMULA_H

#include "common.h"

typedef enum term_form {
    TERM_MAP,  /* of one operand, by an op whose plan is a map_plan */
    TERM_PAIR, /* of two, by an op whose data is an `arithmetic` */
    TERM_CAST  /* of an input that has a convert_kernel */
} term_form;

typedef struct term_kind {
    const cgr_op *op;
    term_form form;
    unsigned link; /* for a map that is also a kind of chain_link */
} term_kind;

extern const term_kind term_kinds[];
extern const size_t term_kind_count;

/* A term's attributes. One operand of a pair may be a smaller input: then element i of the result
 * takes its element i / repeat, and starts again at its end. */
enum {
    TERM_KIND, /* an index of term_kinds */
    TERM_A,
    TERM_B,
    TERM_FIRST, /* the two attributes of a map */
    TERM_SECOND,
    TERM_SIZE,
    TERM_REPEAT = TERM_FIRST
};

static inline const term_kind *kind_of_term(const double *term)
{
    return &term_kinds[(size_t)term[TERM_KIND]];
}

/* The number of elements in a value of this `elements` node. */
static inline size_t value_count(const cgr_node *node, size_t value)
{
    return cgr_shape_count(node->inputs[value < node->input_count ? value : 0]);
}

/* A map as a node of its own, for its op's `infer` and `prepare`. */
static inline cgr_node node_of_map(const double *term, cgr_shape *shape,
                                   const cgr_shape *const *inputs)
{
    return (cgr_node){.input_count = 1,
                      .inputs = inputs,
                      .output_count = 1,
                      .outputs = shape,
                      .attribute_count = 2,
                      .attributes = term + TERM_FIRST,
                      .data = kind_of_term(term)->op->data};
}

/* The kernel that casts this dtype to float32, or NULL. */
convert_kernel *converter(const kernel_table *kernels, cgr_dtype dtype);

cgr_status prepare_formula(cgr_setup *setup);
cgr_status run_formula(const cgr_step *step);

#endif
