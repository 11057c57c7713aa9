/* graph: layers joined by named wires. */
#include "containers.h"
#include "outline.h"
#include "wiring.h"

/* A dict of just the wires that the step reads, so that its cost is not the whole graph's. */
static const cgr_nest *read_wires(cgr_call *call, const graph_step *step,
                                  const cgr_nest *const *values)
{
    size_t count = step->read_count;
    const char **names = cgr_alloc(call->arena, count, sizeof *names, call->error);
    const cgr_nest **items = cgr_alloc(call->arena, count, sizeof(const cgr_nest *), call->error);
    if (!names || !items)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        names[i] = step->reads[i]->name;
        items[i] = values[step->reads[i]->index];
    }
    return cgr_dict_new(call->arena, count, names, items, call->error);
}

static cgr_status run_step(cgr_call *call, const graph_step *step, const cgr_nest **values)
{
    const cgr_component *layer = step->route.layer;
    const cgr_nest *result = route_call(call, &step->route, read_wires(call, step, values));
    if (!result)
        return call->error->status;
    const cgr_nest *items = step->outline ? outline_match(call, step->outline, result) : result;
    if (!items) {
        cgr_error_set(call->error, CGR_ERROR_BUILD,
                      "outputs names a tuple of %zu, but %.180s (%s) returns %s", step->write_count,
                      cgr_component_path(layer), cgr_component_type(layer)->name,
                      cgr_nest_kind(result) == CGR_KIND_TENSOR ? "one tensor"
                                                               : cgr_nest_label(result).text);
        return cgr_path_blame(step->route.place, call->error);
    }
    for (size_t i = 0; i < step->write_count; i++)
        if (step->writes[i])
            values[step->writes[i]->index] = step->outline ? cgr_nest_item(items, i) : result;
    return CGR_OK;
}

static const cgr_nest *apply(cgr_call *call)
{
    const wiring *self = call->instance;
    const cgr_nest **values =
        cgr_alloc(call->arena, self->wire_count, sizeof(const cgr_nest *), call->error);
    if (!values)
        return NULL;
    values[0] = call->value;
    for (size_t i = 0; i < self->step_count; i++)
        if (run_step(call, self->steps[i], values) != CGR_OK)
            return NULL;
    return route_select(call, &self->result.route, read_wires(call, &self->result, values));
}

static cgr_status create(cgr_load *load)
{
    load->instance = wiring_load(load);
    return load->instance ? CGR_OK : load->error->status;
}

const cgr_type graph_type = CGR_TYPE(
    "graph", .help = "Joins layers by named wires. The value that it gets is the wire \"input\".",
    .create = create,
    .options = CGR_OPTIONS(
        CGR_OPTION(
            "steps", CGR_OPTION_ANY, CGR_REQUIRED,
            "In any order, each {\"inputs\": selection, \"layer\": spec, \"outputs\": names}. One "
            "name takes the result, a list a tuple's items; \"_\" discards."),
        CGR_OPTION("outputs", CGR_OPTION_SELECTION, CGR_REQUIRED,
                   "What to return. Every path starts at a wire.")),
    .methods = CGR_METHODS(CGR_METHOD("apply", .call = apply, .routes = true)));
