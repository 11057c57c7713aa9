/* The steps and wires of a graph. Every pass is linear, and none recurses from step to step. */
#include "wiring.h"

#include "outline.h"

#include <string.h>

typedef struct loader {
    cgr_load *load;
    cgr_map *wires; /* by name, escaped as in a path */
} loader;

static const cgr_option *const *const step_options = CGR_OPTIONS(
    CGR_OPTION("inputs", CGR_OPTION_SELECTION, CGR_REQUIRED, "Paths that start at a wire."),
    &route_layer_option,
    CGR_OPTION("outputs", CGR_OPTION_ANY, CGR_REQUIRED,
               "A name for the result, or one for each item."));

static const wire *add_wire(const loader *state, const char *name, graph_step *source,
                            const cgr_nest *json)
{
    cgr_load *load = state->load;
    const char *key = cgr_path_text(load->arena, &(cgr_path){.key = name}, load->error);
    if (!key)
        return NULL;
    const wire *first = cgr_map_get(state->wires, key);
    if (first) {
        (void)CGR_FAIL_AT(load->error, json, "the wire \"%.80s\" is defined twice; ", name);
        if (first->source)
            cgr_error_append(load->error, "step %zu defines it first",
                             first->source->route.place->index);
        else
            cgr_error_append(load->error, "it is the graph's own input");
        return NULL;
    }
    wire fresh = {.name = name, .index = cgr_map_size(state->wires), .source = source};
    const wire *added = cgr_duplicate(load->arena, &fresh, 1, sizeof fresh, load->error);
    return added && cgr_map_put(state->wires, key, added, load->error) == CGR_OK ? added : NULL;
}

static cgr_status define_wires(const loader *state, graph_step *step, const cgr_nest *names)
{
    cgr_load *load = state->load;
    bool listed = cgr_nest_kind(names) == CGR_KIND_LIST;
    step->write_count = listed ? cgr_nest_size(names) : 1;
    step->writes = cgr_alloc(load->arena, step->write_count, sizeof(const wire *), load->error);
    step->outline = listed ? outline_new(load, step->write_count, NULL) : NULL;
    if (!step->writes || (listed && !step->outline))
        return load->error->status;
    for (size_t i = 0; i < step->write_count; i++) {
        const cgr_nest *json = listed ? cgr_nest_item(names, i) : names;
        const char *name = cgr_nest_text(json);
        if (!name || !name[0])
            return CGR_FAIL_AT(load->error, json,
                               "outputs must be a name or a list of names, not %s",
                               cgr_nest_label(json).text);
        if (strcmp(name, "_") == 0)
            continue;
        step->writes[i] = add_wire(state, name, step, json);
        if (!step->writes[i])
            return load->error->status;
    }
    return CGR_OK;
}

/* NULL if the step keeps nothing. */
static const char *first_output(const graph_step *step)
{
    for (size_t i = 0; i < step->write_count; i++)
        if (step->writes[i])
            return step->writes[i]->name;
    return NULL;
}

static cgr_status read_step(const loader *state, graph_step *step, const cgr_nest *json)
{
    cgr_load *load = state->load;
    const cgr_nest *item =
        cgr_options_read(load->arena, step_options, CGR_NAMES("comment"), json, load->error);
    if (!item || define_wires(state, step, cgr_nest_get(item, "outputs")) != CGR_OK)
        return load->error->status;
    step->route.inputs = cgr_nest_get(item, "inputs");
    step->route.layer = cgr_load_child(load, cgr_nest_get(item, "layer"), first_output(step));
    return step->route.layer ? CGR_OK : load->error->status;
}

static cgr_status connect_path(const loader *state, graph_step *step, const cgr_nest *json)
{
    cgr_load *load = state->load;
    const char *path = cgr_nest_text(json);
    const char *name = cgr_format(load->arena, load->error, "%.*s", (int)strcspn(path, "/"), path);
    if (!name)
        return load->error->status;
    wire *found = cgr_map_get(state->wires, name);
    if (!found) {
        (void)CGR_FAIL_AT(load->error, json,
                          "\"%.240s\" must start at \"input\" or at a step's output, "
                          "but there is no wire \"%.80s\"",
                          path, name);
        return cgr_error_suggest(load->error, name, cgr_map_keys(state->wires),
                                 cgr_map_size(state->wires));
    }
    if (found->last_reader == step)
        return CGR_OK;
    found->last_reader = step;
    step->reads =
        cgr_grow(load->arena, step->reads, step->read_count, sizeof(const wire *), load->error);
    if (!step->reads)
        return load->error->status;
    step->reads[step->read_count++] = found;
    return CGR_OK;
}

static cgr_status connect_selection(const loader *state, graph_step *step,
                                    const cgr_nest *selection)
{
    if (cgr_nest_text(selection))
        return connect_path(state, step, selection);
    cgr_status status = CGR_OK;
    for (size_t i = 0; status == CGR_OK && i < cgr_nest_size(selection); i++)
        status = connect_selection(state, step, cgr_nest_item(selection, i));
    return status;
}

/* `step` reads a wire whose source is waiting for `step`. Data flows against the search. */
static cgr_status refuse_cycle(const graph_step *step, const wire *closing, cgr_error *error)
{
    enum {
        MOST_SHOWN = 12
    };
    (void)CGR_FAIL_AT(error, step->route.inputs, "the wires form a cycle: %.80s", closing->name);
    for (size_t shown = 0; step != closing->source; shown++) {
        step = step->needed_by;
        if (shown <= MOST_SHOWN)
            cgr_error_append(error, " -> %.80s",
                             shown < MOST_SHOWN ? step->reads[step->reads_followed - 1]->name
                                                : "...");
    }
    return cgr_error_append(error, " -> %.80s", closing->name);
}

/* Places the step, after all that it needs: a depth-first search. */
static cgr_status place(wiring *self, graph_step *step, cgr_error *error)
{
    while (step && step->progress != STEP_PLACED) {
        step->progress = STEP_OPEN;
        if (step->reads_followed == step->read_count) {
            step->progress = STEP_PLACED;
            self->steps[self->step_count++] = step;
            step = step->needed_by;
            continue;
        }
        const wire *read = step->reads[step->reads_followed++];
        if (!read->source || read->source->progress == STEP_PLACED)
            continue;
        if (read->source->progress == STEP_OPEN)
            return refuse_cycle(step, read, error);
        read->source->needed_by = step;
        step = read->source;
    }
    return CGR_OK;
}

static cgr_status load_steps(const loader *state, wiring *self, const cgr_nest *list)
{
    cgr_load *load = state->load;
    size_t count = cgr_nest_size(list);
    const cgr_path *option = route_place(load, NULL, "steps", 0);
    graph_step *steps = cgr_alloc(load->arena, count, sizeof *steps, load->error);
    self->steps = cgr_alloc(load->arena, count, sizeof(const graph_step *), load->error);
    if (!option || !steps || !self->steps)
        return load->error->status;
    for (size_t i = 0; i < count; i++) {
        steps[i].route.place = route_place(load, option, NULL, i);
        if (!steps[i].route.place || read_step(state, &steps[i], cgr_nest_item(list, i)) != CGR_OK)
            return load->error->status;
    }
    cgr_status status = CGR_OK;
    for (size_t i = 0; status == CGR_OK && i < count; i++)
        status = connect_selection(state, &steps[i], steps[i].route.inputs);
    for (size_t i = 0; status == CGR_OK && i < count; i++)
        status = place(self, &steps[i], load->error);
    return status;
}

const wiring *wiring_load(cgr_load *load)
{
    const cgr_nest *list = cgr_nest_get(load->options, "steps");
    if (cgr_nest_kind(list) != CGR_KIND_LIST) {
        (void)CGR_FAIL_AT(load->error, list, "steps must be a list, but is %s",
                          cgr_nest_label(list).text);
        return NULL;
    }
    loader state = {.load = load, .wires = cgr_map_new(load->arena, load->error)};
    wiring *self = cgr_alloc(load->arena, 1, sizeof *self, load->error);
    if (!self || !state.wires || !add_wire(&state, "input", NULL, NULL) ||
        load_steps(&state, self, list) != CGR_OK)
        return NULL;
    self->wire_count = cgr_map_size(state.wires);
    route *outputs = &self->result.route;
    outputs->inputs = cgr_nest_get(load->options, "outputs");
    outputs->place = route_place(load, NULL, "outputs", 0);
    return outputs->place && connect_selection(&state, &self->result, outputs->inputs) == CGR_OK
               ? self
               : NULL;
}
