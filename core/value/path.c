/* Paths as text, and finding what they name. */
#include "value/node.h"

#include <cgraph/json.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Of one key, in a message. */
#define BYTES_SHOWN 80

static void add_path(cgr_text *text, const cgr_path *path)
{
    if (path->parent) {
        add_path(text, path->parent);
        cgr_text_add(text, "/", 1);
    }
    if (path->key)
        cgr_text_add_key(text, path->key);
    else
        cgr_text_format(text, "%zu", path->index);
}

const char *cgr_path_text(cgr_arena *arena, const cgr_path *path, cgr_error *error)
{
    cgr_text text = {.arena = arena, .error = error};
    if (path)
        add_path(&text, path);
    return cgr_text_finish(&text);
}

void cgri_prefix_step(const char *separator, const cgr_path *step, cgr_error *error)
{
    if (!step->key) {
        cgr_error_prefix(error, "%s%zu", separator, step->index);
        return;
    }
    char escaped[(2 * BYTES_SHOWN) + 1];
    char *next = escaped;
    for (size_t i = 0; i < BYTES_SHOWN && step->key[i]; i++) {
        if (step->key[i] == '~' || step->key[i] == '/')
            next = stpcpy(next, step->key[i] == '~' ? "~0" : "~1");
        else
            *next++ = step->key[i];
    }
    *next = '\0';
    cgr_error_prefix(error, "%s%s", separator, escaped);
}

cgr_status cgr_path_blame(const cgr_path *path, cgr_error *error)
{
    if (path)
        cgr_error_prefix(error, ": ");
    for (; path; path = path->parent)
        cgri_prefix_step(path->parent ? "/" : "at ", path, error);
    return error->status;
}

/* Orders an escaped step, which ends at "/", against a key. A bad escape equals no key. */
static int compare_step(const void *wanted, const void *entry)
{
    const unsigned char *step = wanted;
    const unsigned char *key = *(const unsigned char *const *)entry;
    for (;; step++, key++) {
        int byte = *step == '/' ? '\0' : *step;
        if (byte == '~') {
            step++;
            if (*step != '0' && *step != '1')
                return UCHAR_MAX;
            byte = *step == '0' ? '~' : '/';
        }
        if (byte != *key || byte == '\0')
            return byte - *key;
    }
}

static const cgr_nest *follow(const cgr_nest *nest, cgr_string step)
{
    const char *const *keys = cgr_nest_keys(nest);
    if (keys) {
        const char *const *found =
            bsearch(step.bytes, keys, cgr_nest_size(nest), sizeof *keys, compare_step);
        return found ? cgr_nest_item(nest, (size_t)(found - keys)) : NULL;
    }
    if (step.size == 0 || (step.size > 1 && step.bytes[0] == '0'))
        return NULL;
    size_t index = 0;
    for (size_t i = 0; i < step.size; i++) {
        if (step.bytes[i] < '0' || step.bytes[i] > '9' || index > cgr_nest_size(nest))
            return NULL;
        index = (10 * index) + (size_t)(step.bytes[i] - '0');
    }
    return cgr_nest_item(nest, index);
}

static void fail_missing(const cgr_nest *nest, const char *path, cgr_string step, cgr_error *error)
{
    cgr_label name = {""};
    cgri_label_add(&name, "%.*s", step.size < BYTES_SHOWN ? (int)step.size : BYTES_SHOWN,
                   step.bytes);
    cgr_error_set(error, CGR_ERROR_VALUE, "nothing is at \"%.240s\": there is no \"%s\" in %s",
                  path, name.text, cgr_nest_label(nest).text);
    if (nest->kind == CGR_KIND_DICT)
        cgr_error_suggest(error, name.text, cgr_nest_keys(nest), cgr_nest_size(nest));
}

const cgr_nest *cgr_nest_at(const cgr_nest *nest, const char *path, cgr_error *error)
{
    if (!nest || !*path)
        return nest;
    for (const char *rest = path; nest->kind != CGR_KIND_UNKNOWN;) {
        cgr_string step = {rest, strcspn(rest, "/")};
        const cgr_nest *item = follow(nest, step);
        if (!item)
            fail_missing(nest, path, step, error);
        if (!item || rest[step.size] == '\0')
            return item;
        nest = item;
        rest += step.size + 1;
    }
    return nest;
}

const cgr_nest *cgr_nest_select(cgr_arena *arena, const cgr_nest *nest, const cgr_nest *selection,
                                cgr_error *error)
{
    if (!nest || !selection)
        return NULL;
    const char *path = cgr_nest_text(selection);
    if (path)
        return cgr_nest_copy(arena, cgr_nest_at(nest, path, error), error);

    const cgr_nest *tuple = cgr_nest_get(selection, "$tuple");
    if (tuple && cgr_nest_size(selection) == 1)
        selection = tuple;
    size_t count = cgr_nest_size(selection);
    cgr_nest *result = NULL;
    if (cgri_is_sequence(selection))
        result = cgri_container_open(arena, CGR_KIND_TUPLE, count, error);
    else if (selection->kind == CGR_KIND_DICT)
        result = cgri_container_like(arena, selection, error);
    else
        (void)CGR_FAIL_AT(error, selection,
                          "expected a path, or a list or object of selections, got %s",
                          cgr_nest_label(selection).text);
    for (size_t i = 0; result && i < count; i++) {
        result->container->items[i] =
            cgr_nest_select(arena, nest, cgr_nest_item(selection, i), error);
        if (!result->container->items[i])
            return NULL;
    }
    return cgri_container_close(result, error);
}
