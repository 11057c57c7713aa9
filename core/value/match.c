/* Checking that two nests have one structure. */
#include "value/match.h"

#include <string.h>

static cgr_status fail_unlike(const cgr_nest *expected, const cgr_nest *nest, cgr_error *error)
{
    return CGR_FAIL(error, CGR_ERROR_VALUE, "expected %s, got %s", cgr_nest_label(expected).text,
                    cgr_nest_label(nest).text);
}

static const char *first_key_lacking(const cgr_nest *dict, const cgr_nest *other)
{
    for (size_t i = 0; i < dict->container->count; i++)
        if (!cgr_nest_get(other, dict->container->keys[i]))
            return dict->container->keys[i];
    return NULL;
}

static bool same_keys(const cgri_container *a, const cgri_container *b)
{
    if (a->count != b->count)
        return false;
    for (size_t i = 0; a->keys != b->keys && i < a->count; i++)
        if (strcmp(a->keys[i], b->keys[i]) != 0)
            return false;
    return true;
}

static cgr_status match_keys(const cgr_nest *expected, const cgr_nest *dict, cgr_error *error)
{
    if (same_keys(expected->container, dict->container))
        return CGR_OK;
    const char *missing = first_key_lacking(expected, dict);
    const char *extra = first_key_lacking(dict, expected);
    fail_unlike(expected, dict, error);
    if (extra)
        cgr_error_prefix(error, "extra key \"%.80s\": ", extra);
    if (missing)
        cgr_error_prefix(error, "missing key \"%.80s\"%s ", missing, extra ? "," : ":");
    return CGR_ERROR_VALUE;
}

static bool kinds_agree(const cgr_nest *expected, const cgr_nest *nest, unsigned flags)
{
    if (expected->kind == CGR_KIND_COMPOSITE || nest->kind == CGR_KIND_COMPOSITE)
        return expected->kind == nest->kind &&
               strcmp(expected->container->type, nest->container->type) == 0;
    if (expected->kind == nest->kind)
        return true;
    if (cgri_is_sequence(expected) && cgri_is_sequence(nest))
        return (flags & (CGR_IGNORE_KINDS | CGRI_SEQUENCES_ALIKE)) != 0;
    return (flags & CGR_IGNORE_KINDS) && (!(flags & CGRI_UP_TO) || cgr_nest_size(nest) == 0);
}

cgr_status cgri_match_level(const cgr_nest *expected, const cgr_nest *nest, unsigned flags,
                            cgr_error *error)
{
    if (expected->kind == CGR_KIND_UNKNOWN || nest->kind == CGR_KIND_UNKNOWN)
        return CGR_OK;
    if (!cgri_is_container(expected, flags)) {
        if ((flags & CGRI_UP_TO) || !cgri_is_container(nest, flags))
            return CGR_OK;
        return CGR_FAIL(error, CGR_ERROR_VALUE, "expected a leaf, got %s",
                        cgr_nest_label(nest).text);
    }
    if (!cgri_is_container(nest, flags) || !kinds_agree(expected, nest, flags))
        return fail_unlike(expected, nest, error);

    bool keys_count = !(flags & CGR_IGNORE_KINDS) || (flags & CGRI_UP_TO);
    if (keys_count && expected->kind == CGR_KIND_DICT && nest->kind == CGR_KIND_DICT)
        return match_keys(expected, nest, error);
    if (cgr_nest_size(expected) != cgr_nest_size(nest))
        return fail_unlike(expected, nest, error);
    return CGR_OK;
}

static cgr_status match(const cgr_nest *expected, const cgr_nest *nest, unsigned flags,
                        const cgr_path *path, cgr_error *error)
{
    if (expected == nest)
        return CGR_OK;
    if (cgri_match_level(expected, nest, flags, error))
        return cgr_path_blame(path, error);
    if (!cgri_is_container(expected, flags))
        return CGR_OK;
    for (size_t i = 0; i < expected->container->count; i++) {
        cgr_path step = cgri_step(path, expected, i);
        if (match(expected->container->items[i], cgri_matched_item(nest, i), flags, &step, error))
            return error->status;
    }
    return CGR_OK;
}

cgr_status cgr_nest_match(const cgr_nest *expected, const cgr_nest *nest, unsigned flags,
                          cgr_error *error)
{
    return expected && nest ? match(expected, nest, flags, NULL, error) : error->status;
}

cgr_status cgr_nest_match_up_to(const cgr_nest *shallow, const cgr_nest *nest, unsigned flags,
                                cgr_error *error)
{
    return cgr_nest_match(shallow, nest, flags | CGRI_UP_TO, error);
}
