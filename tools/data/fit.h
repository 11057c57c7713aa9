/* Fitting a preprocessing layer to each leaf of some batches. */
#ifndef TOOLS_DATA_FIT_H
#define TOOLS_DATA_FIT_H

#include <cgraph/cgr.h>

/* What is known of one leaf so far. */
typedef struct fit_leaf {
    cgr_shape shape; /* without the outer axes */
    size_t rows;
    double *numbers; /* the method's own */
    size_t capacity;
} fit_leaf;

typedef struct fit fit;

typedef struct fit_method {
    const char *name;

    /* Takes in more rows, all finite, before `leaf->rows` counts them. */
    cgr_status (*add)(fit *self, fit_leaf *leaf, const cgr_tensor *rows, cgr_error *error);
    const cgr_nest *(*spec)(cgr_arena *arena, fit_leaf *leaf, cgr_error *error);
} fit_method;

extern const fit_method fit_standardize;
extern const fit_method fit_quantile;

/* Start it as {.method = m, .arena = a}. */
struct fit {
    const fit_method *method;
    cgr_arena *arena;
    const cgr_nest *first; /* batch */
    fit_leaf *leaves;
    size_t next;  /* leaf of a walk */
    size_t bytes; /* that the leaves hold */
};

/* NULL if there is none of that name. */
const fit_method *fit_method_named(const char *name);

cgr_status fit_add(fit *self, const cgr_nest *batch, cgr_error *error);
const cgr_nest *fit_spec(fit *self, cgr_error *error);

/* For methods: makes `leaf->numbers` hold at least this many, within the memory limit. */
cgr_status fit_reserve(fit *self, fit_leaf *leaf, size_t count, cgr_error *error);

/* For methods: the numbers as a tensor, which prints as an option. Each must fit a float32. */
const cgr_nest *fit_option(cgr_arena *arena, cgr_shape shape, const double *numbers,
                           cgr_error *error);

#endif
