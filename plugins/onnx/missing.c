/* The one error that lists every operator that a model needs and the importer lacks. */
#include "ports.h"

enum {
    MOST_OUTPUTS_SHOWN = 8
};

static cgr_status add_name(const cgr_load *load, const Onnx__Node *message, cgr_map *names)
{
    const char *domain = is_standard_domain(message->domain) ? "" : message->domain;
    const char *name =
        cgr_format(load->arena, load->error, "%.80s%s%.80s%s%.80s", domain, domain[0] ? "." : "",
                   message->type, message->overload[0] ? ":" : "", message->overload);
    return name ? cgr_map_put(names, name, message, load->error) : load->error->status;
}

static bool is_blocked(const wire *self)
{
    return self && self->source && self->source->blocked;
}

/* Sets `found` if the graph lacks any, and marks the nodes that cannot run for that. */
static cgr_status collect(const cgr_load *load, const graph *self, cgr_map *names, bool *found)
{
    for (node *each = self->first; each; each = each->next) {
        each->blocked = !each->translator;
        if (each->blocked && add_name(load, each->message, names))
            return load->error->status;
        for (size_t i = 0; i < each->body_count; i++)
            if (each->bodies[i] && collect(load, each->bodies[i], names, &each->blocked))
                return load->error->status;
        for (size_t i = 0; i < each->message->n_inputs; i++)
            each->blocked |= is_blocked(each->inputs[i]);
        for (size_t i = 0; i < each->capture_count; i++)
            each->blocked |= is_blocked(each->captures[i]);
        *found |= each->blocked;
    }
    return CGR_OK;
}

/* State is computed whichever outputs are chosen. */
static void advise(const ports *ends, cgr_error *error)
{
    for (size_t i = 0; i < ends->states.count; i++)
        if (is_blocked(ends->states.items[i].next))
            return;
    size_t shown = 0;
    for (size_t i = 0; i < ends->outputs.count && shown < MOST_OUTPUTS_SHOWN; i++) {
        const wire *output = ends->outputs.items[i].wire;
        if (!is_blocked(output))
            cgr_error_append(
                error, "%s \"%.80s\"",
                shown++ ? "," : ". \"outputs\" can choose results that need none:", output->name);
    }
}

cgr_status ports_check_operators(const cgr_load *load, const graph *network, const ports *self)
{
    cgr_map *names = cgr_map_new(load->arena, load->error);
    bool found = false;
    if (!names || collect(load, network, names, &found))
        return load->error->status;
    if (!found)
        return CGR_OK;
    cgr_error_set(load->error, CGR_ERROR_BUILD, "unsupported operators");
    for (size_t i = 0; i < cgr_map_size(names); i++)
        cgr_error_append(load->error, "%s %s", i ? "," : ":", cgr_map_keys(names)[i]);
    advise(self, load->error);
    return CGR_ERROR_BUILD;
}
