/* Plain leaves, and reading any nest. */
#include "value/node.h"

#include <stdlib.h>
#include <string.h>

const cgr_nest *cgr_none(void)
{
    static const cgr_nest none = {.kind = CGR_KIND_NONE};
    return &none;
}

const cgr_nest *cgr_unknown(void)
{
    static const cgr_nest unknown = {.kind = CGR_KIND_UNKNOWN};
    return &unknown;
}

cgr_nest *cgri_node_new(cgr_arena *arena, cgr_kind kind, cgr_error *error)
{
    cgr_nest *node = cgr_alloc(arena, 1, sizeof *node, error);
    if (node)
        *node = (cgr_nest){.kind = kind, .owner.arena = arena};
    return node;
}

const cgr_nest *cgr_flag_new(cgr_arena *arena, bool flag, cgr_error *error)
{
    cgr_nest *node = cgri_node_new(arena, CGR_KIND_FLAG, error);
    if (node)
        node->flag = flag;
    return node;
}

const cgr_nest *cgr_integer_new(cgr_arena *arena, int64_t integer, cgr_error *error)
{
    cgr_nest *node = cgri_node_new(arena, CGR_KIND_INTEGER, error);
    if (node)
        node->integer = integer;
    return node;
}

const cgr_nest *cgr_real_new(cgr_arena *arena, double real, cgr_error *error)
{
    cgr_nest *node = cgri_node_new(arena, CGR_KIND_REAL, error);
    if (node)
        node->real = real;
    return node;
}

const char *cgri_bytes_copy(cgr_arena *arena, cgr_string string, cgr_error *error)
{
    if (string.size == 0)
        return "";
    char *bytes = cgr_alloc(arena, string.size + 1, 1, error);
    return bytes ? memcpy(bytes, string.bytes, string.size) : NULL;
}

cgr_nest *cgri_text_node(cgr_arena *arena, cgr_string string, cgr_error *error)
{
    string.bytes = cgri_bytes_copy(arena, string, error);
    cgr_nest *node = string.bytes ? cgri_node_new(arena, CGR_KIND_TEXT, error) : NULL;
    if (!node)
        return NULL;
    node->text = cgr_duplicate(arena, &string, 1, sizeof string, error);
    return node->text ? node : NULL;
}

const cgr_nest *cgr_text_new(cgr_arena *arena, const char *text, cgr_error *error)
{
    return text ? cgri_text_node(arena, (cgr_string){text, strlen(text)}, error) : NULL;
}

const cgr_nest *cgr_nest_retain(const cgr_nest *nest)
{
    if (nest)
        cgr_arena_retain(cgri_arena_of(nest));
    return nest;
}

void cgr_nest_release(const cgr_nest *nest)
{
    if (nest)
        cgr_arena_release(cgri_arena_of(nest));
}

cgr_kind cgr_nest_kind(const cgr_nest *nest)
{
    return nest ? nest->kind : CGR_KIND_NONE;
}

size_t cgr_nest_size(const cgr_nest *nest)
{
    return nest && cgri_has_items(nest) ? nest->container->count : 0;
}

const cgr_nest *const *cgr_nest_items(const cgr_nest *nest)
{
    return nest && cgri_has_items(nest) ? nest->container->items : NULL;
}

const cgr_nest *cgr_nest_item(const cgr_nest *nest, size_t index)
{
    return index < cgr_nest_size(nest) ? nest->container->items[index] : NULL;
}

const char *const *cgr_nest_keys(const cgr_nest *dict)
{
    return cgr_nest_kind(dict) == CGR_KIND_DICT ? dict->container->keys : NULL;
}

static int compare_with_key(const void *wanted, const void *key)
{
    return strcmp(wanted, *(const char *const *)key);
}

const cgr_nest *cgr_nest_get(const cgr_nest *dict, const char *key)
{
    const char *const *keys = cgr_nest_keys(dict);
    if (!keys || !key)
        return NULL;
    const char *const *found =
        bsearch(key, keys, dict->container->count, sizeof *keys, compare_with_key);
    return found ? dict->container->items[found - keys] : NULL;
}

const char *cgr_composite_type(const cgr_nest *composite)
{
    return cgr_nest_kind(composite) == CGR_KIND_COMPOSITE ? composite->container->type : NULL;
}

bool cgr_nest_flag(const cgr_nest *nest)
{
    return cgr_nest_kind(nest) == CGR_KIND_FLAG && nest->flag;
}

int64_t cgr_nest_integer(const cgr_nest *nest)
{
    return cgr_nest_kind(nest) == CGR_KIND_INTEGER ? nest->integer : 0;
}

double cgr_nest_number(const cgr_nest *nest)
{
    return cgr_nest_kind(nest) == CGR_KIND_REAL ? nest->real : (double)cgr_nest_integer(nest);
}

const char *cgr_nest_text(const cgr_nest *nest)
{
    if (cgr_nest_kind(nest) != CGR_KIND_TEXT || strlen(nest->text->bytes) != nest->text->size)
        return NULL;
    return nest->text->bytes;
}
