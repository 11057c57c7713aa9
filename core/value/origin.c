/* Where a parsed node was written, and errors that say so. */
#include "value/json.h"

#include <string.h>

/* Whether the parsed node's parent is its origin. */
static bool is_topmost(const cgr_nest *node)
{
    return !cgri_parent(node)->parsed;
}

static const cgri_origin *origin_above(const cgr_nest *node)
{
    while (cgri_parent(node))
        node = cgri_parent(node);
    return node->origin;
}

const cgr_nest *cgri_origin_new(cgr_arena *arena, const char *file, const char *pointer,
                                cgr_error *error)
{
    cgri_origin origin = {
        .file = cgri_bytes_copy(arena, (cgr_string){file, strlen(file)}, error),
        .pointer = cgri_bytes_copy(arena, (cgr_string){pointer, strlen(pointer)}, error),
    };
    if (!origin.file || !origin.pointer)
        return NULL;
    cgr_nest *node = cgri_node_new(arena, CGR_KIND_NONE, error);
    if (!node)
        return NULL;
    node->origin = cgr_duplicate(arena, &origin, 1, sizeof origin, error);
    return node->origin ? node : NULL;
}

static void add_pointer(cgr_text *text, const cgr_nest *node)
{
    if (is_topmost(node)) {
        cgr_text_format(text, "%s", cgri_parent(node)->origin->pointer);
        return;
    }
    add_pointer(text, cgri_parent(node));
    cgr_path step = cgri_step(NULL, cgri_parent(node), node->index);
    cgr_text_add(text, "/", 1);
    if (step.key)
        cgr_text_add_key(text, step.key);
    else
        cgr_text_format(text, "%zu", step.index);
}

const cgr_nest *cgri_origin_of(cgr_arena *arena, const cgr_nest *node, cgr_error *error)
{
    cgr_text text = {.arena = arena, .error = error};
    add_pointer(&text, node);
    const char *pointer = cgr_text_finish(&text);
    return pointer ? cgri_origin_new(arena, origin_above(node)->file, pointer, error) : NULL;
}

const char *cgr_json_file(const cgr_nest *node)
{
    return node && cgri_parent(node) ? origin_above(node)->file : NULL;
}

cgr_status cgr_json_blame(const cgr_nest *node, cgr_error *error)
{
    if (!node || !cgri_parent(node))
        return error->status;
    const cgri_origin *origin = origin_above(node);
    bool root = is_topmost(node) && !*origin->pointer;
    error->located = true;
    cgr_error_prefix(error, ": ");
    for (; !is_topmost(node); node = cgri_parent(node)) {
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
