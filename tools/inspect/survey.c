/* Gathers a model's tree, shapes and parameter counts. */
#include "survey.h"

#include <string.h>

/* Past this many bytes a description of shapes takes no more items. */
enum {
    SHAPES_BUDGET = 32
};

typedef struct watcher {
    survey *survey;
    const cgr_component *caller; /* whose call was the latest event, steps aside */
} watcher;

void survey_add_sizes(cgr_text *text, const cgr_shape *shape)
{
    const char *outer = shape->outer == 2 && shape->time_major ? "TB" : "BT";
    cgr_text_format(text, "[");
    for (size_t axis = 0; axis < shape->rank; axis++)
        if (axis < shape->outer)
            cgr_text_format(text, "%s%c", axis ? "," : "", outer[axis]);
        else
            cgr_text_format(text, "%s%zu", axis ? "," : "", shape->dims[axis]);
    cgr_text_format(text, "]");
}

void survey_add_shape(cgr_text *text, const cgr_shape *shape)
{
    cgr_text_format(text, "%s", cgr_dtype_name(shape->dtype));
    survey_add_sizes(text, shape);
}

/* "{gear: uint8[B], lidar: float32[B,16]}", cut short once the text has `limit` bytes. */
static void add_nest(cgr_text *text, const cgr_nest *nest, size_t limit)
{
    if (cgr_tensor_shape(nest)) {
        survey_add_shape(text, cgr_tensor_shape(nest));
        return;
    }
    if (cgr_nest_kind(nest) == CGR_KIND_NONE) {
        cgr_text_format(text, "none");
        return;
    }
    bool dict = cgr_nest_kind(nest) == CGR_KIND_DICT;
    size_t count = cgr_nest_size(nest), shown = 0;
    cgr_text_add(text, dict ? "{" : "(", 1);
    for (; shown < count && text->size < limit; shown++) {
        cgr_text_format(text, "%s", shown ? ", " : "");
        if (dict)
            cgr_text_format(text, "%.80s: ", cgr_nest_keys(nest)[shown]);
        add_nest(text, cgr_nest_item(nest, shown), limit);
    }
    if (shown < count)
        cgr_text_format(text, "%s%zu more", shown ? ", " : "", count - shown);
    cgr_text_add(text, dict ? "}" : ")", 1);
}

survey_entry *survey_find(const survey *self, const cgr_component *component)
{
    return cgr_map_get(self->by_path, cgr_component_path(component));
}

static cgr_status list_components(survey *self, cgr_arena *arena, cgr_error *error)
{
    while (cgr_model_component(self->model, self->count))
        self->count++;
    self->entries = cgr_alloc(arena, self->count, sizeof *self->entries, error);
    self->by_path = cgr_map_new(arena, error);
    if (!self->entries || !self->by_path)
        return error->status;

    for (size_t i = 0; i < self->count; i++) {
        survey_entry *entry = &self->entries[i];
        entry->component = cgr_model_component(self->model, i);
        if (cgr_map_put(self->by_path, cgr_component_path(entry->component), entry, error))
            return error->status;
    }
    for (size_t i = self->count; i-- > 1;) {
        survey_entry *entry = &self->entries[i];
        const cgr_component *parent = cgr_component_parent(entry->component);
        entry->parent = parent ? survey_find(self, parent) : self->entries;
        entry->next_sibling = entry->parent->first_child;
        entry->parent->first_child = entry;
        entry->parent->container = true;
    }
    return CGR_OK;
}

static cgr_status observe(void *user, const cgr_event *event, cgr_error *error)
{
    watcher *self = user;
    if (event->kind == CGR_EVENT_STEP)
        return survey_note_step(self->survey, event, error);
    bool call = event->kind == CGR_EVENT_CALL;
    if (call && self->caller)
        survey_find(self->survey, self->caller)->container = true;
    self->caller = call ? event->component : NULL;

    survey_entry *entry = survey_find(self->survey, event->component);
    entry->open_part = NULL;
    const char **shapes = call ? &entry->input : &entry->output;
    if (*shapes)
        return CGR_OK;
    cgr_text text = {.arena = self->survey->context->arena, .error = error};
    /* A lone component, such as an ONNX model, has no children's rows to show the rest. */
    add_nest(&text, call ? event->input : event->output,
             self->survey->count == 1 ? SIZE_MAX : SHAPES_BUDGET);
    *shapes = cgr_text_finish(&text);
    return *shapes ? CGR_OK : error->status;
}

/* The component with the longest path that starts this one. Overwrites `path`. */
static survey_entry *find_owner(const survey *self, char *path)
{
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        survey_entry *owner = cgr_map_get(self->by_path, path);
        if (owner)
            return owner;
    }
    return self->entries;
}

static cgr_status count_parameters(survey *self, cgr_arena *arena, cgr_error *error)
{
    const cgr_nest *parameters = cgr_model_parameters(self->model, arena, error);
    if (!parameters)
        return error->status;
    for (size_t i = 0; i < cgr_nest_size(parameters); i++) {
        char *path = cgr_format(arena, error, "%s", cgr_nest_keys(parameters)[i]);
        if (!path)
            return error->status;
        find_owner(self, path)->parameters +=
            cgr_shape_count(cgr_tensor_shape(cgr_nest_item(parameters, i)));
    }
    for (size_t i = self->count; i-- > 1;)
        self->entries[i].parent->parameters += self->entries[i].parameters;
    return CGR_OK;
}

/* So that their parameters count. One whose space does not suit it has none to show. */
static void trace_other_methods(const survey *self)
{
    const cgr_component *root = self->entries->component;
    for (const cgr_method *const *method = cgr_component_methods(root); *method; method++) {
        cgr_trace trace = {.size = sizeof trace, .method = (*method)->name};
        cgr_error ignored;
        if (*method != cgr_component_method(root, self->method))
            (void)model_trace(self->model, &trace, &ignored);
    }
}

/* The watcher must not see an attempt that fails, so it comes second. */
static cgr_status trace_methods(survey *self, cgr_error *error)
{
    cgr_trace trace = {.size = sizeof trace, .method = self->method};
    if (model_trace(self->model, &trace, error))
        return error->status;
    self->time = trace.time;
    trace_other_methods(self);
    trace.observe = observe;
    trace.user = &(watcher){.survey = self};
    return model_trace(self->model, &trace, error);
}

cgr_status survey_take(survey *self)
{
    cgr_arena *arena = self->context->arena;
    cgr_error *error = self->context->error;
    self->traced = cgr_model_space(self->model, self->method) != NULL;
    if (list_components(self, arena, error) || (self->traced && trace_methods(self, error)))
        return error->status;
    return count_parameters(self, arena, error);
}
