/* The input space that a graph declares. */
#include "ports.h"

#include <string.h>

static const cgr_nest *sizes_from(const cgr_load *load, const Onnx__Shape *shape, size_t first)
{
    const cgr_nest *sizes[CGR_MAX_RANK];
    for (size_t axis = first; axis < shape->n_dims; axis++)
        sizes[axis] = is_dynamic(shape->dims[axis])
                          ? cgr_none()
                          : cgr_integer_new(load->arena, shape->dims[axis]->size, load->error);
    return cgr_list_new(load->arena, shape->n_dims - first, sizes + first, load->error);
}

/* The first input that starts with a dynamic axis names the batch. Under another name a size may
 * differ, which a batch size may not. */
static bool is_batched(const Onnx__Shape *shape, const Onnx__Dimension **batch)
{
    if (!shape->n_dims || !is_dynamic(shape->dims[0]))
        return false;
    const Onnx__Dimension *first = shape->dims[0];
    *batch = *batch ? *batch : first;
    return first == *batch || (first->symbol[0] && strcmp(first->symbol, (*batch)->symbol) == 0);
}

static const cgr_nest *box(const cgr_load *load, const port *input, bool batched)
{
    const char *numbers = cgr_dtype_is_float(input->dtype) ? "float" : "int";
    bool flags = input->dtype == CGR_BOOL;
    const cgr_nest *const items[] = {
        cgr_text_new(load->arena, flags ? "bool" : numbers, load->error),
        sizes_from(load, input->shape, batched),
        cgr_flag_new(load->arena, batched, load->error),
        cgr_text_new(load->arena, cgr_dtype_name(input->dtype), load->error),
    };
    return cgr_dict_new(load->arena, flags ? 3 : 4,
                        CGR_NAMES("type", "shape", "add_batch_rank", "dtype"), items, load->error);
}

static const cgr_nest *boxes(const cgr_load *load, const port_list *inputs, bool batched)
{
    const char **names = cgr_alloc(load->arena, inputs->count, sizeof *names, load->error);
    const cgr_nest **items = cgr_alloc(load->arena, inputs->count, sizeof *items, load->error);
    if (!names || !items)
        return NULL;
    const Onnx__Dimension *batch = NULL;
    for (size_t i = 0; i < inputs->count; i++) {
        const port *input = &inputs->items[i];
        names[i] = input->wire->name;
        items[i] = box(load, input, batched && is_batched(input->shape, &batch));
    }
    return cgr_dict_new(load->arena, inputs->count, names, items, load->error);
}

static const cgr_nest *names_of(const cgr_load *load, const port_list *list)
{
    const cgr_nest **names = cgr_alloc(load->arena, list->count, sizeof *names, load->error);
    for (size_t i = 0; names && i < list->count; i++)
        names[i] = cgr_text_new(load->arena, list->items[i].wire->name, load->error);
    return names ? cgr_list_new(load->arena, list->count, names, load->error) : NULL;
}

cgr_status ports_space(const cgr_load *load, const ports *self, const cgr_space **space)
{
    *space = NULL;
    for (size_t i = 0; i < self->inputs.count; i++)
        if (!self->inputs.items[i].shape)
            return CGR_OK;
    const cgr_nest *const items[] = {
        cgr_text_new(load->arena, "dict", load->error),
        boxes(load, &self->inputs, true),
        cgr_flag_new(load->arena, self->inputs.count == 1, load->error),
        names_of(load, &self->unused),
        boxes(load, &self->defaults, false),
    };
    const cgr_nest *json = cgr_dict_new(load->arena, CGR_COUNT(items),
                                        CGR_NAMES("type", "spec", "$bare", "$ignored", "$optional"),
                                        items, load->error);
    *space = cgr_space_parse(load->arena, json, load->error);
    return *space ? CGR_OK : cgr_error_prefix(load->error, "its inputs: ");
}
