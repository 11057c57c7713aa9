#include "build.h"

#include <cgraph/graph.h>
#include <cgraph/random.h>

#include <stdio.h>

#define NEW(type, initial) ((type *)cgr_duplicate(arena, &(type)initial, 1, sizeof(type), &error))
#define ROOM(array, count) ((array) = cgr_alloc(arena, count, sizeof *(array), &error))

static int32_t dtype_code(cgr_dtype dtype)
{
    static const int32_t codes[] = {
        [CGR_FLOAT32] = 1, [CGR_UINT8] = 2,  [CGR_INT16] = 5, [CGR_INT32] = 6,
        [CGR_INT64] = 7,   [CGR_STRING] = 8, [CGR_BOOL] = 9,  [CGR_FLOAT64] = 11};
    return codes[dtype];
}

static int32_t port_code(const char *name)
{
    static const char *const narrow[] = {[3] = "int8", [10] = "float16", [16] = "bfloat16"};
    for (size_t code = 0; code < CGR_COUNT(narrow); code++)
        if (narrow[code] && strcmp(narrow[code], name) == 0)
            return (int32_t)code;
    cgr_dtype dtype;
    assert_ok(cgr_dtype_parse(name, &dtype, &error));
    return dtype_code(dtype);
}

static void fill_with_noise(const cgr_tensor *tensor, uint64_t key)
{
    for (size_t i = 0; i < cgr_shape_count(cgr_tensor_shape(tensor)); i++)
        ((float *)cgr_tensor_data(tensor))[i] = (float)(cgr_random_uniform(key, i) - 0.5);
}

static const cgr_tensor *constant_of(const char *name, const cgr_nest *json)
{
    const cgr_nest *sizes = cgr_nest_get(json, "random");
    if (sizes) {
        cgr_shape shape = {.rank = cgr_nest_size(sizes)};
        for (size_t axis = 0; axis < shape.rank; axis++)
            shape.dims[axis] = (size_t)cgr_nest_integer(cgr_nest_item(sizes, axis));
        const cgr_tensor *noise = cgr_tensor_new(arena, &shape, NULL, &error);
        fill_with_noise(noise, cgr_random_key(0, name));
        return noise;
    }
    if (cgr_nest_kind(json) == CGR_KIND_DICT)
        return cgr_json_decode(arena, json, &error);
    const cgr_tensor *whole = cgr_tensor_convert(arena, json, CGR_INT64, &error);
    return whole ? whole : cgr_tensor_convert(arena, json, CGR_FLOAT32, &error);
}

static Onnx__Tensor *tensor_message(const char *name, const cgr_nest *json)
{
    const cgr_tensor *tensor = constant_of(name, json);
    assert_made(tensor);
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    Onnx__Tensor *message = NEW(Onnx__Tensor, ONNX__TENSOR__INIT);
    message->name = (char *)name;
    message->has_dtype = message->has_raw = true;
    message->dtype = dtype_code(shape->dtype);
    message->raw = (ProtobufCBinaryData){cgr_shape_bytes(shape), cgr_tensor_data(tensor)};
    for (ROOM(message->dims, shape->rank); message->n_dims < shape->rank; message->n_dims++)
        message->dims[message->n_dims] = (int64_t)shape->dims[message->n_dims];
    return message;
}

static void fill_list(Onnx__Attribute *message, const cgr_nest *list)
{
    size_t count = cgr_nest_size(list);
    ROOM(message->integers, count), ROOM(message->reals, count), ROOM(message->texts, count);
    for (size_t i = 0; i < count; i++) {
        const cgr_nest *item = cgr_nest_item(list, i);
        if (cgr_nest_text(item))
            message->texts[message->n_texts++] = (char *)cgr_nest_text(item);
        else if (cgr_nest_kind(item) == CGR_KIND_REAL)
            message->reals[message->n_reals++] = (float)cgr_nest_number(item);
        else
            message->integers[message->n_integers++] = cgr_nest_integer(item);
    }
    message->kind = 7 + (message->n_texts > 0) - (message->n_reals > 0);
}

static Onnx__Graph *graph_of(const cgr_nest *json);

static Onnx__Attribute *attribute_message(const char *name, const cgr_nest *json)
{
    Onnx__Attribute *message = NEW(Onnx__Attribute, ONNX__ATTRIBUTE__INIT);
    message->name = (char *)name;
    message->has_kind = message->has_real = message->has_integer = true;
    message->real = (float)cgr_nest_number(json);
    message->integer = cgr_nest_integer(json);
    message->kind = cgr_nest_kind(json) == CGR_KIND_REAL ? 1 : 2;
    if (cgr_nest_text(json)) {
        message->kind = 3;
        message->text = (char *)cgr_nest_text(json);
    } else if (cgr_nest_get(json, "reference")) {
        message->reference = (char *)cgr_nest_text(cgr_nest_get(json, "reference"));
    } else if (cgr_nest_get(json, "nodes") || cgr_nest_get(json, "outputs")) {
        message->kind = 5;
        message->graph = graph_of(json);
    } else if (cgr_nest_kind(json) == CGR_KIND_DICT) {
        message->kind = 4;
        message->tensor = tensor_message(name, json);
    } else if (cgr_nest_kind(json) == CGR_KIND_LIST) {
        fill_list(message, json);
    }
    return message;
}

static Onnx__Node *node_message(const cgr_nest *json)
{
    Onnx__Node *message = NEW(Onnx__Node, ONNX__NODE__INIT);
    const cgr_nest *outputs = cgr_nest_item(json, 0);
    message->n_outputs = cgr_nest_text(outputs) ? 1 : cgr_nest_size(outputs);
    ROOM(message->outputs, message->n_outputs);
    for (size_t i = 0; i < message->n_outputs; i++)
        message->outputs[i] =
            (char *)cgr_nest_text(cgr_nest_text(outputs) ? outputs : cgr_nest_item(outputs, i));
    message->type = (char *)cgr_nest_text(cgr_nest_item(json, 1));
    ROOM(message->inputs, cgr_nest_size(json));
    for (size_t i = 2; cgr_nest_text(cgr_nest_item(json, i)); i++)
        message->inputs[message->n_inputs++] = (char *)cgr_nest_text(cgr_nest_item(json, i));
    const cgr_nest *attributes = cgr_nest_item(json, 2 + message->n_inputs);
    ROOM(message->attributes, message->n_attributes = cgr_nest_size(attributes));
    for (size_t i = 0; i < message->n_attributes; i++)
        message->attributes[i] =
            attribute_message(cgr_nest_keys(attributes)[i], cgr_nest_item(attributes, i));
    return message;
}

static Onnx__Port *port_message(const char *name, const cgr_nest *json)
{
    Onnx__Port *message = NEW(Onnx__Port, ONNX__PORT__INIT);
    message->name = (char *)name;
    if (!json)
        return message;
    message->type = NEW(Onnx__Type, ONNX__TYPE__INIT);
    Onnx__Type__Tensor *type = message->type->tensor =
        NEW(Onnx__Type__Tensor, ONNX__TYPE__TENSOR__INIT);
    type->has_dtype = true;
    type->dtype = port_code(cgr_nest_text(cgr_nest_item(json, 0)));
    Onnx__Shape *shape = type->shape = NEW(Onnx__Shape, ONNX__SHAPE__INIT);
    ROOM(shape->dims, shape->n_dims = cgr_nest_size(json) - 1);
    for (size_t axis = 0; axis < shape->n_dims; axis++) {
        const cgr_nest *size = cgr_nest_item(json, axis + 1);
        Onnx__Dimension *made = shape->dims[axis] = NEW(Onnx__Dimension, ONNX__DIMENSION__INIT);
        made->has_size = !cgr_nest_text(size);
        made->size = cgr_nest_integer(size);
        made->symbol = (char *)cgr_nest_text(size);
    }
    return message;
}

static Onnx__Graph *graph_of(const cgr_nest *json)
{
    const cgr_nest *inputs = cgr_nest_get(json, "inputs"), *outputs = cgr_nest_get(json, "outputs");
    const cgr_nest *constants = cgr_nest_get(json, "constants"),
                   *nodes = cgr_nest_get(json, "nodes");
    outputs = outputs ? outputs : parsed("['y']");
    Onnx__Graph *made = NEW(Onnx__Graph, ONNX__GRAPH__INIT);
    ROOM(made->inputs, made->n_inputs = cgr_nest_size(inputs));
    for (size_t i = 0; i < made->n_inputs; i++)
        made->inputs[i] = cgr_nest_keys(inputs)
                              ? port_message(cgr_nest_keys(inputs)[i], cgr_nest_item(inputs, i))
                              : port_message(cgr_nest_text(cgr_nest_item(inputs, i)), NULL);
    ROOM(made->outputs, made->n_outputs = cgr_nest_size(outputs));
    for (size_t i = 0; i < made->n_outputs; i++)
        made->outputs[i] = port_message(cgr_nest_text(cgr_nest_item(outputs, i)), NULL);
    ROOM(made->initializers, made->n_initializers = cgr_nest_size(constants));
    for (size_t i = 0; i < made->n_initializers; i++)
        made->initializers[i] =
            tensor_message(cgr_nest_keys(constants)[i], cgr_nest_item(constants, i));
    ROOM(made->nodes, made->n_nodes = cgr_nest_size(nodes));
    for (size_t i = 0; i < made->n_nodes; i++)
        made->nodes[i] = node_message(cgr_nest_item(nodes, i));
    return made;
}

static Onnx__Opset **opsets_of(const cgr_nest *version)
{
    Onnx__Opset **opsets;
    ROOM(opsets, 1);
    opsets[0] = NEW(Onnx__Opset, ONNX__OPSET__INIT);
    opsets[0]->has_version = true;
    opsets[0]->version = version ? cgr_nest_integer(version) : 17;
    return opsets;
}

static char **names_of(size_t count, Onnx__Port *const *ports)
{
    char **names;
    ROOM(names, count);
    for (size_t i = 0; i < count; i++)
        names[i] = ports[i]->name;
    return names;
}

static Onnx__Function *function_message(const char *name, const cgr_nest *json)
{
    const Onnx__Graph *graph = graph_of(json);
    Onnx__Function *made = NEW(Onnx__Function, ONNX__FUNCTION__INIT);
    made->name = (char *)name;
    made->inputs = names_of(made->n_inputs = graph->n_inputs, graph->inputs);
    made->outputs = names_of(made->n_outputs = graph->n_outputs, graph->outputs);
    made->n_nodes = graph->n_nodes;
    made->nodes = graph->nodes;
    made->n_opsets = cgr_nest_get(json, "opset") != NULL;
    made->opsets = opsets_of(cgr_nest_get(json, "opset"));
    const cgr_nest *attributes = cgr_nest_get(json, "attributes");
    ROOM(made->attributes, cgr_nest_size(attributes));
    ROOM(made->defaults, cgr_nest_size(attributes));
    for (size_t i = 0; i < cgr_nest_size(attributes); i++) {
        const char *key = cgr_nest_keys(attributes)[i];
        const cgr_nest *value = cgr_nest_item(attributes, i);
        if (cgr_nest_kind(value) == CGR_KIND_NONE)
            made->attributes[made->n_attributes++] = (char *)key;
        else
            made->defaults[made->n_defaults++] = attribute_message(key, value);
    }
    return made;
}

Onnx__Model *graph_message(const char *graph)
{
    const cgr_nest *json = parsed(graph), *functions = cgr_nest_get(json, "functions");
    Onnx__Model *model = NEW(Onnx__Model, ONNX__MODEL__INIT);
    model->n_opsets = 1;
    model->opsets = opsets_of(cgr_nest_get(json, "opset"));
    model->graph = graph_of(json);
    ROOM(model->functions, model->n_functions = cgr_nest_size(functions));
    for (size_t i = 0; i < model->n_functions; i++)
        model->functions[i] =
            function_message(cgr_nest_keys(functions)[i], cgr_nest_item(functions, i));
    return model;
}

cgr_string packed(const Onnx__Model *model)
{
    uint8_t *bytes = cgr_alloc(arena, onnx__model__get_packed_size(model), 1, &error);
    return (cgr_string){(const char *)bytes, onnx__model__pack(model, bytes)};
}

const char *write_bytes(const char *name, cgr_string bytes)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert(file && fwrite(bytes.bytes, 1, bytes.size, file) == bytes.size && !fclose(file));
    return path;
}

const char *write_model(const char *name, const Onnx__Model *model)
{
    return write_bytes(name, packed(model));
}

const char *model_spec(const Onnx__Model *model, const char *options)
{
    return FORMAT("{'type': 'onnx', 'file': '%s'%s%s}", write_model("model.onnx", model),
                  options[0] ? ", " : "", options);
}

const char *graph_spec(const char *graph, const char *options)
{
    return model_spec(graph_message(graph), options);
}

/* Every dynamic size is 2. */
static cgr_session *session_of(const char *spec, cgr_trace trace)
{
    cgr_model *model = load_spec(spec);
    assert_made(model);
    trace.input = cgr_space_shapes(arena, cgr_model_space(model, NULL), 2, 0, &error);
    assert_made(trace.input);
    cgr_session *session = open_session(model, &trace);
    assert_made(session);
    return session;
}

const cgr_nest *run_on_noise(const char *spec, uint64_t seed)
{
    cgr_session *session = session_of(spec, (cgr_trace){.size = sizeof(cgr_trace)});
    const cgr_nest *inputs = cgr_session_inputs(session);
    for (size_t i = 0; i < cgr_nest_size(inputs); i++)
        fill_with_noise(cgr_nest_item(inputs, i), cgr_random_key(seed, cgr_nest_keys(inputs)[i]));
    assert_ok(cgr_session_run(session, &error));
    return cgr_session_outputs(session);
}

cgr_registry *registry_with(const cgr_config *config)
{
    cgr_registry *registry = cgr_registry_new(config, &error);
    assert_made(registry);
    assert_ok(cgr_registry_search(registry, NULL, NULL, NULL, &error));
    return registry;
}

const char *steps_of(const char *spec)
{
    cgr_program *program = cgr_program_new(
        load_spec(spec), CGR_SIZED(cgr_trace, .batch = 2, .reference = true), &error);
    assert_made(program);
    const char *names = "";
    for (const cgr_node *each = cgr_program_graph(program)->first; each; each = each->next)
        if (each->results[0]->role != CGR_ROLE_CONSTANT && strcmp(each->op->name, "reshape") != 0)
            names = FORMAT("%s%s%s", names, names[0] ? " " : "", each->op->name);
    cgr_program_release(program);
    return names;
}
