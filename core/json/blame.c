/* Errors and warnings that say where a parsed node was written. */
#include "json/json.h"

const char *cgr_json_file(const cgr_nest *node)
{
    return node && cgri_parent(node) ? cgri_origin_above(node)->file : NULL;
}

cgr_status cgr_json_blame(const cgr_nest *node, cgr_error *error)
{
    if (!node || !cgri_parent(node))
        return error->status;
    const cgri_origin *origin = cgri_origin_above(node);
    bool root = cgri_is_topmost(node) && !*origin->pointer;
    error->located = true;
    cgr_error_prefix(error, ": ");
    for (; !cgri_is_topmost(node); node = cgri_parent(node)) {
        cgr_path step = cgri_step(NULL, cgri_parent(node), node->index);
        cgri_prefix_step("/", &step, error);
    }
    return cgr_error_prefix(error, "%s%s%s", origin->file, root ? "" : "#", origin->pointer);
}

void cgr_warn_at(const cgr_arena *arena, const cgr_nest *node, const char *format, ...)
{
    const cgr_config *config = cgr_arena_config(arena);
    if (!config->warn)
        return;
    cgr_error warning;
    va_list arguments;
    va_start(arguments, format);
    cgr_error_vset(&warning, CGR_OK, format, arguments);
    va_end(arguments);
    cgr_json_blame(node, &warning);
    config->warn(config->user, warning.message);
}

cgr_status cgr_json_check_keys(const cgr_nest *node, const char *const *known, cgr_error *error)
{
    if (cgr_nest_kind(node) != CGR_KIND_DICT)
        return CGR_FAIL_AT(error, node, "expected an object, got %s", cgr_nest_label(node).text);
    for (size_t i = 0; i < node->container->count; i++) {
        const char *key = node->container->keys[i];
        if (cgr_names_hold(known, key))
            continue;
        cgr_error_set(error, CGR_ERROR_SPEC, "unknown key \"%.80s\"", key);
        cgr_error_suggest(error, key, known, cgr_names_count(known));
        return cgr_json_blame(node->container->items[i], error);
    }
    return CGR_OK;
}
