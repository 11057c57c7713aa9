/* Layers that a container makes itself. */
#include "made.h"

const cgr_nest *made_spec(cgr_load *load, const char *type, const setting *settings)
{
    size_t count = 0;
    while (settings && settings[count].option)
        count++;
    const char **keys = cgr_alloc(load->arena, count + 1, sizeof *keys, load->error);
    const cgr_nest **values =
        cgr_alloc(load->arena, count + 1, sizeof(const cgr_nest *), load->error);
    if (!keys || !values)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        keys[i] = settings[i].option;
        values[i] = settings[i].value;
    }
    keys[count] = "type";
    values[count] = cgr_text_new(load->arena, type, load->error);
    return cgr_dict_new(load->arena, count + 1, keys, values, load->error);
}

const cgr_component *made_child(cgr_load *load, const char *type, const setting *settings)
{
    return cgr_load_child(load, made_spec(load, type, settings), NULL);
}
