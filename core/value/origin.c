/* Where a parsed node was written, which its copies remember. */
#include "value/node.h"

#include <string.h>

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
    if (cgri_is_topmost(node)) {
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
    return pointer ? cgri_origin_new(arena, cgri_origin_above(node)->file, pointer, error) : NULL;
}
