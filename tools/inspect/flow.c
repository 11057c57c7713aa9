/* Follows each tensor through a trace, from the node that gives it to those that take it. */
#include "dot.h"

/* One call of a method. */
typedef struct frame {
    struct frame *caller;
    const survey_entry *entry;
    const cgr_nest *input;

    /* The outermost of the unbroken chains around this call, or else the call itself. */
    const struct frame *reach;
    size_t nodes_before; /* how many there were when the call began */
    bool chain;          /* each child takes the result of the one before */
    bool returned;
    const survey_part *part; /* that the latest step belongs to */
} frame;

/* Where a tensor comes from. A layer that hands on the very tensor it took stands for its source
 * only down its own chain, unless that chain made the tensor: another branch may take it too. */
typedef struct source {
    size_t node;
    const frame *reach; /* NULL if it stands for good */
    const struct source *earlier;
} source;

typedef struct flow {
    dot *picture;
    const survey *model;
    cgr_arena *arena;
    cgr_map *sources; /* by the tensor's address */
    frame *top;

    /* For the visitors. */
    size_t node;
    bool computes;
} flow;

typedef struct address {
    char text[2 * sizeof(void *) + 8];
} address;

static address address_of(const cgr_tensor *tensor)
{
    address key;
    snprintf(key.text, sizeof key.text, "%p", (const void *)tensor);
    return key;
}

/* NULL for a parameter, a constant or state. */
static const source *find_source(const flow *self, const cgr_tensor *tensor)
{
    const source *found = cgr_map_get(self->sources, address_of(tensor).text);
    while (found && found->reach && found->reach->returned)
        found = found->earlier;
    return found;
}

static cgr_status visit(flow *self, const cgr_nest *nest, cgr_visitor *visitor, cgr_error *error)
{
    return cgr_nest_visit(1, &nest, CGR_EXPAND_COMPOSITES, visitor, self, error);
}

static cgr_status note_fresh(void *user, const cgr_path *path, const cgr_nest *const *items,
                             cgr_error *error)
{
    (void)path, (void)error;
    flow *self = user;
    self->computes |= cgr_tensor_shape(*items) && !find_source(self, *items);
    return CGR_OK;
}

static cgr_status take(void *user, const cgr_path *path, const cgr_nest *const *items,
                       cgr_error *error)
{
    (void)path, (void)error;
    flow *self = user;
    const source *from = find_source(self, *items);
    if (from && from->node != self->node)
        dot_add_edge(self->picture, from->node, self->node, *items);
    return CGR_OK;
}

static cgr_status give(void *user, const cgr_path *path, const cgr_nest *const *items,
                       cgr_error *error)
{
    (void)path;
    flow *self = user;
    if (!cgr_tensor_shape(*items))
        return CGR_OK;
    source given = {.node = self->node, .earlier = find_source(self, *items)};
    const frame *reach = self->top->reach;
    if (given.earlier && (given.earlier->reach || given.earlier->node <= reach->nodes_before))
        given.reach = reach;
    const source *kept = cgr_duplicate(self->arena, &given, 1, sizeof given, error);
    const char *key = cgr_format(self->arena, error, "%s", address_of(*items).text);
    return kept && key ? cgr_map_put(self->sources, key, kept, error) : error->status;
}

static cgr_status add_end(flow *self, const cgr_path *path, dot_style style, cgr_error *error)
{
    const char *whole = style == DOT_INPUT ? "input" : "output";
    const char *label = path ? cgr_path_text(self->arena, path, error) : whole;
    if (!label)
        return error->status;
    self->node = dot_add_node(self->picture, label, style);
    return CGR_OK;
}

static cgr_status add_input(void *user, const cgr_path *path, const cgr_nest *const *items,
                            cgr_error *error)
{
    return add_end(user, path, DOT_INPUT, error) ? error->status : give(user, path, items, error);
}

static cgr_status add_output(void *user, const cgr_path *path, const cgr_nest *const *items,
                             cgr_error *error)
{
    return add_end(user, path, DOT_OUTPUT, error) ? error->status : take(user, path, items, error);
}

static cgr_status enter(flow *self, const cgr_event *event, cgr_error *error)
{
    frame *caller = self->top;
    frame *call = cgr_alloc(self->arena, 1, sizeof *call, error);
    if (!call)
        return error->status;
    const cgr_method *method = cgr_component_method(event->component, event->name);
    *call = (frame){.caller = caller,
                    .entry = survey_find(self->model, event->component),
                    .input = event->input,
                    .reach = caller && caller->chain ? caller->reach : call,
                    .nodes_before = self->picture->count,
                    .chain = method && (method->entry || (method->exit && method->parameters))};
    self->top = call;
    if (!caller)
        return visit(self, call->input, add_input, error);
    if (call->entry->container)
        dot_open_cluster(self->picture, event->place, call->entry);
    return CGR_OK;
}

/* A layer that only picks from its input is joined to just what it picks. As a whole branch it
 * is a mere wire, and is drawn as one. */
static cgr_status add_layer(flow *self, const cgr_event *event, cgr_error *error)
{
    self->computes = false;
    if (visit(self, event->output, note_fresh, error))
        return error->status;
    const frame *caller = self->top->caller;
    if (!self->computes && caller && !caller->chain)
        return CGR_OK;
    self->node = dot_add_layer(self->picture, event->place, self->top->entry,
                               self->computes ? DOT_LAYER : DOT_ROUTER);
    if (visit(self, self->computes ? self->top->input : event->output, take, error))
        return error->status;
    return visit(self, event->output, give, error);
}

static cgr_status leave(flow *self, const cgr_event *event, cgr_error *error)
{
    frame *call = self->top;
    if (!call->entry->container && add_layer(self, event, error))
        return error->status;
    if (!call->caller) {
        const cgr_nest *result = event->output;
        bool single = cgr_nest_kind(result) == CGR_KIND_TUPLE && cgr_nest_size(result) == 1;
        return visit(self, single ? cgr_nest_item(result, 0) : result, add_output, error);
    }
    if (call->entry->container)
        dot_close_cluster(self->picture);
    call->returned = true;
    self->top = call->caller;
    return CGR_OK;
}

/* The steps of one part share its node. A reshape between parts belongs to the one before it. */
static cgr_status add_step(flow *self, const cgr_event *event, cgr_error *error)
{
    frame *call = self->top;
    const cgr_node *node = survey_node(event);
    const survey_part *part =
        node->label && call->entry->parts ? cgr_map_get(call->entry->parts, node->label) : NULL;
    const source *viewed = call->entry->parts && !part && (node->op->flags & CGR_OP_VIEW)
                               ? find_source(self, cgr_nest_item(event->input, 0))
                               : NULL;
    if (viewed)
        self->node = viewed->node;
    else if (!part)
        self->node = dot_add_node(self->picture, event->name, DOT_STEP);
    else if (part != call->part)
        self->node = dot_add_part(self->picture, part);
    call->part = part;
    if (visit(self, event->input, take, error))
        return error->status;
    return visit(self, event->output, give, error);
}

static cgr_status observe(void *user, const cgr_event *event, cgr_error *error)
{
    flow *self = user;
    if (event->kind == CGR_EVENT_CALL)
        return enter(self, event, error);
    if (event->kind == CGR_EVENT_RETURN)
        return leave(self, event, error);
    return self->top && self->top->entry->container ? add_step(self, event, error) : CGR_OK;
}

cgr_status dot_add_flow(dot *self, const survey *model)
{
    cgr_arena *arena = model->context->arena;
    cgr_error *error = model->context->error;
    flow state = {
        .picture = self, .model = model, .arena = arena, .sources = cgr_map_new(arena, error)};
    if (!state.sources)
        return error->status;
    cgr_trace trace = {.size = sizeof trace,
                       .method = model->method,
                       .time = model->time,
                       .observe = observe,
                       .user = &state};
    return model_trace(model->model, &trace, error);
}
