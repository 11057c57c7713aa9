/* Walking batches for their statistics, and writing a spec of the same structure. */
#include "fit.h"

#include <float.h>
#include <math.h>
#include <string.h>

const fit_method *fit_method_named(const char *name)
{
    if (strcmp(name, fit_standardize.name) == 0)
        return &fit_standardize;
    return strcmp(name, fit_quantile.name) == 0 ? &fit_quantile : NULL;
}

cgr_status fit_reserve(fit *self, fit_leaf *leaf, size_t count, cgr_error *error)
{
    if (leaf->numbers && count <= leaf->capacity)
        return CGR_OK;
    size_t capacity = count + leaf->capacity;
    size_t limit = cgr_arena_config(self->arena)->max_memory;
    self->bytes += capacity * sizeof(double);
    if (self->bytes > limit)
        return CGR_FAIL(error, CGR_ERROR_LIMIT,
                        "the fit is past the memory limit of %zu bytes (max_memory); "
                        "take less with --select or --limit",
                        limit);
    double *numbers = cgr_alloc(self->arena, capacity, sizeof *numbers, error);
    if (!numbers)
        return error->status;
    if (leaf->numbers)
        memcpy(numbers, leaf->numbers, leaf->capacity * sizeof *numbers);
    leaf->numbers = numbers;
    leaf->capacity = capacity;
    return CGR_OK;
}

const cgr_nest *fit_option(cgr_arena *arena, cgr_shape shape, const double *numbers,
                           cgr_error *error)
{
    for (size_t i = 0; i < cgr_shape_count(&shape); i++)
        if (!(fabs(numbers[i]) <= FLT_MAX))
            return CGR_FAIL_NULL(error, CGR_ERROR_VALUE,
                                 "the statistic %g is too large for float32", numbers[i]);
    shape.dtype = CGR_FLOAT64;
    return cgr_tensor_new(arena, &shape, numbers, error);
}

static cgr_status add_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                           cgr_error *error)
{
    (void)path;
    fit *self = user;
    fit_leaf *leaf = &self->leaves[self->next++];
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    size_t count = cgr_shape_count(shape);
    if (shape->dtype == CGR_STRING || count == 0)
        return CGR_FAIL(error, CGR_ERROR_VALUE,
                        "expected numbers to fit, got %s; choose a part with --select",
                        cgr_shape_label(shape).text);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(cgr_tensor_number(items[0], i)))
            return CGR_FAIL(error, CGR_ERROR_VALUE, "expected finite numbers to fit, got %g",
                            cgr_tensor_number(items[0], i));
    leaf->shape = *shape;
    while (leaf->shape.outer > 0)
        cgr_shape_remove(&leaf->shape, 0);
    if (self->method->add(self, leaf, items[0], error))
        return error->status;
    leaf->rows += cgr_shape_span(shape, 0, shape->outer);
    return CGR_OK;
}

cgr_status fit_add(fit *self, const cgr_nest *batch, cgr_error *error)
{
    if (!self->first) {
        self->first = cgr_nest_copy(self->arena, batch, error);
        const cgr_nest *flat = cgr_nest_flatten(self->arena, self->first, 0, error);
        if (flat)
            self->leaves = cgr_alloc(self->arena, cgr_nest_size(flat), sizeof(fit_leaf), error);
    }
    self->next = 0;
    return self->leaves ? cgr_nest_visit(1, &batch, 0, add_leaf, self, error) : error->status;
}

static const cgr_nest *spec_for(fit *self, const cgr_nest *part, const cgr_path *path,
                                cgr_error *error)
{
    cgr_arena *arena = self->arena;
    if (cgr_nest_kind(part) == CGR_KIND_TENSOR) {
        const cgr_nest *spec = self->method->spec(arena, &self->leaves[self->next++], error);
        if (!spec)
            cgr_path_blame(path, error);
        return spec;
    }
    size_t count = cgr_nest_size(part);
    if (count == 0)
        return cgr_text_new(arena, "identity", error);
    const char *const *keys = cgr_nest_keys(part);
    const cgr_nest **specs = cgr_alloc(arena, count, sizeof *specs, error);
    for (size_t i = 0; specs && i < count; i++) {
        cgr_path step = {.parent = path, .key = keys ? keys[i] : NULL, .index = i};
        specs[i] = spec_for(self, cgr_nest_item(part, i), &step, error);
        if (!specs[i])
            return NULL;
    }
    const cgr_nest *items[] = {cgr_text_new(arena, "nest-map", error),
                               keys ? cgr_dict_new(arena, count, keys, specs, error)
                                    : cgr_tuple_new(arena, count, specs, error)};
    return cgr_dict_new(arena, 2, CGR_NAMES("type", "layers"), items, error);
}

const cgr_nest *fit_spec(fit *self, cgr_error *error)
{
    if (!self->first)
        return CGR_FAIL_NULL(error, CGR_ERROR_VALUE, "the source gives no batch to fit");
    self->next = 0;
    return spec_for(self, self->first, NULL, error);
}
