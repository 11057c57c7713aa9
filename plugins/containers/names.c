/* The names of a method's parameters or results, where a spec decides them. */
#include "names.h"

static cgr_status check_key(cgr_map *seen, const cgr_nest *key, cgr_error *error)
{
    const char *name = cgr_nest_text(key);
    if (!name)
        return CGR_FAIL_AT(error, key, "a key in _args must be a text, but is %s",
                           cgr_nest_label(key).text);
    if (name[0] == '$')
        return CGR_FAIL_AT(error, key, "a key in _args cannot start with \"$\", as \"%.80s\" does",
                           name);
    if (cgr_map_get(seen, name))
        return CGR_FAIL_AT(error, key, "_args names \"%.80s\" twice", name);
    return cgr_map_put(seen, name, key, error);
}

const char *const *names_from_keys(cgr_load *load, const cgr_nest *keys)
{
    size_t count = cgr_nest_size(keys);
    const char **names = cgr_alloc(load->arena, count + 1, sizeof *names, load->error);
    cgr_map *seen = names ? cgr_map_new(load->arena, load->error) : NULL;
    if (!seen)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (check_key(seen, cgr_nest_item(keys, i), load->error) != CGR_OK)
            return NULL;
        names[i] = cgr_nest_text(cgr_nest_item(keys, i));
    }
    return names;
}

static cgr_status check_count(const cgr_load *load, const cgr_nest *count)
{
    size_t limit = cgr_arena_config(load->arena)->max_leaves;
    if (cgr_nest_integer(count) <= 0)
        return CGR_FAIL_AT(load->error, count, "a count must be a positive integer, but is %s",
                           cgr_nest_label(count).text);
    if ((uint64_t)cgr_nest_integer(count) <= limit)
        return CGR_OK;
    cgr_error_set(load->error, CGR_ERROR_LIMIT, "%s items are past the limit of %zu leaves",
                  cgr_nest_label(count).text, limit);
    return cgr_json_blame(count, load->error);
}

const char *const *names_from_count(cgr_load *load, const cgr_nest *count)
{
    if (check_count(load, count) != CGR_OK)
        return NULL;
    size_t size = (size_t)cgr_nest_integer(count);
    const char **names = cgr_alloc(load->arena, size + 1, sizeof *names, load->error);
    for (size_t i = 0; names && i < size; i++) {
        names[i] = cgr_format(load->arena, load->error, "%zu", i);
        if (!names[i])
            return NULL;
    }
    return names;
}
