/* --fit standardize, by Welford's updates. A leaf's numbers are the mean of each element, then the
 * sum of its squared deviations. */
#include "fit.h"

static cgr_status add(fit *self, fit_leaf *leaf, const cgr_tensor *rows, cgr_error *error)
{
    size_t width = cgr_shape_count(&leaf->shape);
    if (fit_reserve(self, leaf, 2 * width, error))
        return error->status;
    double *means = leaf->numbers;
    double *squares = means + width;
    size_t count = cgr_shape_count(cgr_tensor_shape(rows)) / width;
    for (size_t row = 0; row < count; row++) {
        for (size_t i = 0; i < width; i++) {
            double value = cgr_tensor_number(rows, (row * width) + i);
            double deviation = value - means[i];
            means[i] += deviation / (double)(leaf->rows + row + 1);
            squares[i] += deviation * (value - means[i]);
        }
    }
    return CGR_OK;
}

static const cgr_nest *spec(cgr_arena *arena, fit_leaf *leaf, cgr_error *error)
{
    size_t width = cgr_shape_count(&leaf->shape);
    double *variances = leaf->numbers + width;
    for (size_t i = 0; i < width; i++)
        variances[i] /= (double)leaf->rows;
    const cgr_nest *items[] = {cgr_text_new(arena, "standardize", error),
                               fit_option(arena, leaf->shape, leaf->numbers, error),
                               fit_option(arena, leaf->shape, variances, error)};
    return cgr_dict_new(arena, 3, CGR_NAMES("type", "mean", "variance"), items, error);
}

const fit_method fit_standardize = {.name = "standardize", .add = add, .spec = spec};
