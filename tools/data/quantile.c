/* --fit quantile. The quantiles are exact, so a leaf's numbers are all the elements it has seen. */
#include "fit.h"

#include <stdlib.h>

enum {
    BOUNDARIES = 1000
};

static size_t elements(const fit_leaf *leaf)
{
    return leaf->rows * cgr_shape_count(&leaf->shape);
}

static cgr_status add(fit *self, fit_leaf *leaf, const cgr_tensor *rows, cgr_error *error)
{
    size_t count = cgr_shape_count(cgr_tensor_shape(rows));
    size_t before = elements(leaf);
    if (fit_reserve(self, leaf, before + count, error))
        return error->status;
    for (size_t i = 0; i < count; i++)
        leaf->numbers[before + i] = cgr_tensor_number(rows, i);
    return CGR_OK;
}

static int compare(const void *one, const void *other)
{
    double a = *(const double *)one;
    double b = *(const double *)other;
    return (a > b) - (a < b);
}

static const cgr_nest *spec(cgr_arena *arena, fit_leaf *leaf, cgr_error *error)
{
    size_t count = elements(leaf);
    qsort(leaf->numbers, count, sizeof(double), compare);
    double boundaries[BOUNDARIES];
    for (size_t i = 0; i < BOUNDARIES; i++) {
        /* In integers, so that a quantile that falls on an element is exactly that element. */
        uint64_t position = (uint64_t)i * (count - 1);
        const double *below = &leaf->numbers[position / (BOUNDARIES - 1)];
        uint64_t share = position % (BOUNDARIES - 1);
        boundaries[i] = below[0];
        if (share > 0)
            boundaries[i] += (below[1] - below[0]) * (double)share / (BOUNDARIES - 1);
    }
    const cgr_nest *items[] = {cgr_text_new(arena, "quantile", error),
                               fit_option(arena, CGR_SHAPE(BOUNDARIES), boundaries, error)};
    return cgr_dict_new(arena, 2, CGR_NAMES("type", "boundaries"), items, error);
}

const fit_method fit_quantile = {.name = "quantile", .add = add, .spec = spec};
