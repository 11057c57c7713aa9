/* From plain data to nested tensors, in the structure of a nest of dtypes. */
#include "base/sized.h"
#include "value/elements.h"
#include "value/match.h"

#include <cgraph/convert.h>

typedef struct converter {
    cgr_arena *arena;
    cgr_conversion conversion;
} converter;

/* Points *chosen at `room` unless the leaf is none. */
static cgr_status read_dtype(const cgr_nest *leaf, cgr_dtype *room, const cgr_dtype **chosen,
                             cgr_error *error)
{
    if (leaf->kind == CGR_KIND_NONE)
        return CGR_OK;
    *chosen = room;
    return cgr_dtype_parse(cgr_nest_text(leaf), room, error);
}

static void add_name(cgr_text *text, const char *name, const cgr_path *path)
{
    if (!path) {
        cgr_text_format(text, "%s", name);
        return;
    }
    add_name(text, name, path->parent);
    cgr_text_add(text, path->parent ? "." : "/", 1);
    if (path->key)
        cgr_text_format(text, "%s", path->key);
    else
        cgr_text_format(text, "%zu", path->index);
}

/* The items are the value, the dtype and the hint. */
static const cgr_nest *convert_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                    cgr_error *error)
{
    const converter *self = user;
    cgri_element_rules rules = {.pack = self->conversion.pack, .wrap = self->conversion.wrap};
    cgr_dtype dtype = CGR_FLOAT32;
    cgr_dtype hint = CGR_FLOAT32;
    if (read_dtype(items[1], &dtype, &rules.dtype, error) ||
        read_dtype(items[2], &hint, &rules.hint, error))
        return NULL;
    const cgr_tensor *tensor = cgri_tensor_from(self->arena, items[0], &rules, error);
    if (!tensor || tensor == items[0] || !self->conversion.name)
        return tensor;

    cgr_text name = {.arena = self->arena, .error = error};
    add_name(&name, self->conversion.name, path);
    tensor->tensor->name = cgr_text_finish(&name);
    return tensor->tensor->name ? tensor : NULL;
}

const cgr_nest *cgr_nest_convert(cgr_arena *arena, const cgr_nest *value,
                                 const cgr_conversion *conversion, cgr_error *error)
{
    if (!value)
        return NULL;
    converter self = {.arena = arena};
    CGRI_READ_SIZED(&self.conversion, conversion);
    const cgr_nest *dtype = self.conversion.dtype ? self.conversion.dtype : cgr_none();
    const cgr_nest *hint = self.conversion.hint ? self.conversion.hint : cgr_none();

    if (!cgri_is_container(hint, 0))
        hint = cgr_nest_broadcast(arena, dtype, hint, error);
    else if (!cgri_is_container(dtype, 0))
        dtype = cgr_nest_broadcast(arena, hint, dtype, error);
    else if (cgr_nest_match(dtype, hint, 0, error))
        return NULL;
    const cgr_nest *nests[] = {value, dtype, hint};
    return cgr_nest_map_up_to(arena, dtype, CGR_COUNT(nests), nests, CGRI_SEQUENCES_ALIKE,
                              convert_leaf, &self, error);
}

const cgr_tensor *cgr_tensor_convert(cgr_arena *arena, const cgr_nest *value, cgr_dtype dtype,
                                     cgr_error *error)
{
    cgri_element_rules rules = {.dtype = &dtype, .strict = true};
    return cgr_nest_copy(arena, cgri_tensor_from(arena, value, &rules, error), error);
}
