/* One level of structure that a value must have. */
#include "outline.h"

const cgr_nest *outline_new(cgr_load *load, size_t count, const char *const *keys)
{
    const cgr_nest **items = cgr_alloc(load->arena, count, sizeof(const cgr_nest *), load->error);
    if (!items)
        return NULL;
    for (size_t i = 0; i < count; i++)
        items[i] = cgr_unknown();
    return keys ? cgr_dict_new(load->arena, count, keys, items, load->error)
                : cgr_tuple_new(load->arena, count, items, load->error);
}

const cgr_nest *outline_match(cgr_call *call, const cgr_nest *outline, const cgr_nest *value)
{
    if (cgr_nest_kind(value) == CGR_KIND_UNKNOWN)
        return outline;
    if (cgr_nest_match_up_to(outline, value, 0, call->error) == CGR_OK)
        return value;
    call->error->status = CGR_ERROR_BUILD;
    return NULL;
}
