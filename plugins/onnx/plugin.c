/* The "onnx" plugin: a component that traces an ONNX graph into the steps of the "ops" plugin. */
#include "ports.h"

typedef struct imported {
    onnx_file file;
    graph graph;
    ports ports;
} imported;

static const cgr_nest *apply(cgr_call *call)
{
    const imported *self = call->instance;
    return ports_call(call, &self->graph, &self->ports);
}

static const char *const *names_of(const cgr_load *load, port_list first, port_list second)
{
    const char **names =
        cgr_alloc(load->arena, first.count + second.count + 1, sizeof *names, load->error);
    for (size_t i = 0; names && i < first.count + second.count; i++)
        names[i] = (i < first.count ? first.items[i] : second.items[i - first.count]).wire->name;
    return names;
}

static cgr_status add_method(cgr_load *load, const ports *ends)
{
    cgr_method method = {.size = sizeof method,
                         .name = "apply",
                         .call = apply,
                         .parameters = names_of(load, ends->inputs, ends->unused),
                         .optional = ends->unused.count,
                         .returns = CGR_RETURNS_DICT,
                         .results = names_of(load, ends->outputs, (port_list){0})};
    if (!method.parameters || !method.results || ports_space(load, ends, &method.default_space))
        return load->error->status;
    return cgr_load_method(load, &method);
}

static cgr_status create(cgr_load *load)
{
    imported *self = cgr_alloc(load->arena, 1, sizeof *self, load->error);
    load->instance = self;
    if (self && !file_read(load, &self->file) &&
        !graph_read(load, &self->file, self->file.model->graph, &self->graph) &&
        !ports_read(load, &self->graph, &self->ports) && !graph_finish(load, &self->graph))
        return add_method(load, &self->ports);

    /* The core says where in the spec, which is the file itself only if no spec names it. */
    const cgr_nest *file = cgr_nest_get(load->options, "file");
    if (load->error->located || !cgr_json_file(file))
        return load->error->status;
    return cgr_error_prefix(load->error, "%.500s: ", cgr_nest_text(file));
}

static const cgr_type onnx_type = CGR_TYPE(
    "onnx", .help = "An ONNX model. It takes its inputs by name, and gives a dict by output name.",
    .file_ending = ".onnx", .create = create,
    .options = CGR_OPTIONS(
        CGR_OPTION("file", CGR_OPTION_TEXT, CGR_REQUIRED, "The .onnx file, relative to the spec."),
        CGR_OPTION("outputs", CGR_OPTION_TEXTS, "null",
                   "The names of the outputs to compute; all by default."),
        CGR_OPTION("state", CGR_OPTION_ANY, "null",
                   "An object from input names to output names: pairs that the session keeps."),
        CGR_OPTION(
            "batch_axes", CGR_OPTION_ANY, "null",
            "An object from the names of state inputs to their batch axes, for resetting rows.")),
    .methods = CGR_METHODS(CGR_METHOD("apply", .help = "Runs the graph.")));

CGR_PLUGIN(onnx, .help = "Imports ONNX models.", .types = CGR_TYPES(&onnx_type));
