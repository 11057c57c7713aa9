/* encoding-network: any nest becomes one vector of features, as in TF-Agents. */
#include "chain.h"
#include "containers.h"
#include "made.h"
#include "route.h"

typedef struct encoder {
    router preprocessing; /* perhaps of no route */
    chain combiner;       /* of one child or none */
    chain convolutions, dense_layers;
} encoder;

static const cgr_nest *preprocess(cgr_call *call, const encoder *self)
{
    if (self->preprocessing.count == 0)
        return call->value;
    const cgr_nest *results = router_call(call, &self->preprocessing, call->value);
    return results ? cgr_nest_flatten_up_to(call->arena, self->preprocessing.outline, results, 0,
                                            call->error)
                   : NULL;
}

/* The tensor that is all that a value holds. */
static const cgr_nest *lone_tensor(cgr_call *call, const encoder *self, const cgr_nest *value)
{
    const cgr_nest *leaves = value ? cgr_nest_flatten(call->arena, value, 0, call->error) : NULL;
    if (!leaves)
        return NULL;
    const cgr_nest *leaf = cgr_nest_size(leaves) == 1 ? cgr_nest_item(leaves, 0) : NULL;
    if (cgr_nest_kind(leaf) == CGR_KIND_TENSOR || cgr_nest_kind(leaf) == CGR_KIND_UNKNOWN)
        return leaf;
    return CGR_REFUSE(call, "%s %s",
                      self->combiner.count
                          ? "preprocessing_combiner must return one tensor, but returns"
                          : "needs a preprocessing_combiner to make one tensor of",
                      cgr_nest_label(value).text);
}

static const cgr_nest *flatten(cgr_call *call, const cgr_tensor *tensor)
{
    if (!tensor || call->checking)
        return tensor;
    cgr_shape shape = *cgr_tensor_shape(tensor);
    shape.dims[shape.outer] = cgr_shape_span(&shape, shape.outer, shape.rank);
    shape.rank = shape.outer + 1;
    return cgr_reshape(call, tensor, &shape);
}

static const cgr_nest *apply(cgr_call *call)
{
    const encoder *self = call->instance;
    const cgr_nest *combined = chain_call(call, &self->combiner, preprocess(call, self));
    const cgr_nest *image =
        chain_call(call, &self->convolutions, lone_tensor(call, self, combined));
    return chain_call(call, &self->dense_layers, flatten(call, image));
}

static cgr_status check_list(cgr_load *load, const char *option)
{
    const cgr_nest *list = cgr_nest_get(load->options, option);
    if (cgr_nest_kind(list) == CGR_KIND_LIST)
        return CGR_OK;
    return CGR_FAIL_AT(load->error, list, "%s must be a list, but is %s", option,
                       cgr_nest_label(list).text);
}

static const cgr_nest *kernel_initializer(cgr_load *load)
{
    return cgr_text_new(load->arena, "variance_scaling", load->error);
}

static cgr_status add_convolution(cgr_load *load, encoder *self, const cgr_nest *entry)
{
    size_t size = cgr_nest_size(entry);
    if (cgr_nest_kind(entry) != CGR_KIND_LIST || size < 3 || size > 4)
        return CGR_FAIL_AT(load->error, entry,
                           "an item of conv_layer_params must be [filters, kernel_size, stride] "
                           "and perhaps a dilation, but is %s",
                           cgr_nest_label(entry).text);
    const setting *settings =
        SETTINGS({"filters", cgr_nest_item(entry, 0)}, {"kernel_size", cgr_nest_item(entry, 1)},
                 {"strides", cgr_nest_item(entry, 2)},
                 {"activation", cgr_nest_get(load->options, "activation")},
                 {"kernel_spec", kernel_initializer(load)},
                 {size == 4 ? "dilation_rate" : NULL, cgr_nest_item(entry, 3)});
    return chain_append(load, &self->convolutions, made_child(load, "conv2d", settings));
}

static cgr_status add_dense(cgr_load *load, encoder *self, const cgr_nest *units)
{
    const setting *settings = SETTINGS({"units", units}, {"weights_spec", kernel_initializer(load)},
                                       {"activation", cgr_nest_get(load->options, "activation")});
    return chain_append(load, &self->dense_layers, made_child(load, "dense", settings));
}

static cgr_status add_dropout(cgr_load *load, encoder *self, const cgr_nest *entry)
{
    if (cgr_nest_kind(entry) == CGR_KIND_NONE ||
        (cgr_nest_is_number(entry) && cgr_nest_number(entry) == 0))
        return CGR_OK;
    bool object = cgr_nest_kind(entry) == CGR_KIND_DICT;
    if (object && cgr_json_check_keys(entry, CGR_NAMES("rate", "permanent"), load->error) != CGR_OK)
        return load->error->status;
    const cgr_nest *rate = object ? cgr_nest_get(entry, "rate") : entry;
    if (!rate)
        return CGR_FAIL_AT(load->error, entry, "an object in dropout_layer_params needs a rate");
    const cgr_nest *permanent = cgr_nest_get(entry, "permanent");
    const setting *settings = SETTINGS({"rate", rate}, {permanent ? "permanent" : NULL, permanent});
    return chain_append(load, &self->dense_layers, made_child(load, "dropout", settings));
}

static cgr_status add_layers(cgr_load *load, encoder *self)
{
    const cgr_nest *convolutions = cgr_nest_get(load->options, "conv_layer_params");
    const cgr_nest *widths = cgr_nest_get(load->options, "fc_layer_params");
    const cgr_nest *dropouts = cgr_nest_get(load->options, "dropout_layer_params");
    if (check_list(load, "conv_layer_params") != CGR_OK ||
        check_list(load, "dropout_layer_params") != CGR_OK)
        return load->error->status;
    if (cgr_nest_size(dropouts) && cgr_nest_size(dropouts) != cgr_nest_size(widths))
        return CGR_FAIL_AT(
            load->error, dropouts,
            "dropout_layer_params must have the length of fc_layer_params, %zu, but has %zu",
            cgr_nest_size(widths), cgr_nest_size(dropouts));

    const cgr_nest *activation = cgr_nest_get(load->options, "activation");
    if (!cgr_nest_size(convolutions) && !cgr_nest_size(widths) && cgr_nest_text(activation) &&
        !cgr_names_hold(CGR_NAMES("relu", "linear"), cgr_nest_text(activation)))
        cgr_warn_at(load->arena, activation,
                    "activation has no effect without conv_layer_params or fc_layer_params");
    for (size_t i = 0; i < cgr_nest_size(convolutions); i++)
        if (add_convolution(load, self, cgr_nest_item(convolutions, i)) != CGR_OK)
            return load->error->status;
    for (size_t i = 0; i < cgr_nest_size(widths); i++)
        if (add_dense(load, self, cgr_nest_item(widths, i)) != CGR_OK ||
            add_dropout(load, self, cgr_nest_item(dropouts, i)) != CGR_OK)
            return load->error->status;
    return CGR_OK;
}

static cgr_status create(cgr_load *load)
{
    encoder *self = cgr_alloc(load->arena, 1, sizeof *self, load->error);
    if (!self)
        return load->error->status;
    load->instance = self;
    bool routes =
        cgr_nest_kind(cgr_nest_get(load->options, "preprocessing_layers")) == CGR_KIND_LIST;
    if (router_load(load, &self->preprocessing, "preprocessing_layers",
                    routes ? ROUTING_SELECTED : ROUTING_MATCHED, cgr_load_child) != CGR_OK)
        return load->error->status;
    if (cgr_has(load->options, "preprocessing_combiner") &&
        chain_append_option(load, &self->combiner, "preprocessing_combiner") != CGR_OK)
        return load->error->status;
    return add_layers(load, self);
}

const cgr_type encoding_network_type = CGR_TYPE(
    "encoding-network",
    .help = "Preprocesses and combines its inputs, then applies convolutions, flattens, and "
            "applies dense layers.",
    .create = create,
    .options = CGR_OPTIONS(
        CGR_OPTION(
            "preprocessing_layers", CGR_OPTION_ANY, "[]",
            "As nest-map's layers, or a list of routes, which can give one layer several inputs."),
        CGR_OPTION("preprocessing_combiner", CGR_OPTION_SPEC, "null",
                   "Makes one tensor of the tuple of their results, or without them of the input."),
        CGR_OPTION("conv_layer_params", CGR_OPTION_ANY, "[]",
                   "For each unpadded convolution, [filters, kernel_size, stride] and perhaps a "
                   "dilation."),
        CGR_OPTION("fc_layer_params", CGR_OPTION_SIZES, "[]", "The units of each dense layer."),
        CGR_OPTION("dropout_layer_params", CGR_OPTION_ANY, "[]",
                   "What follows each dense layer: null, a rate, or {\"rate\", \"permanent\"}."),
        CGR_OPTION("activation", CGR_OPTION_TEXT, "\"relu\"",
                   "Of every convolution and dense layer, the last one too; null for none.",
                   .keeps_null = true)),
    .methods = CGR_METHODS(
        CGR_METHOD("apply", .help = "Returns one axis of features after the outer ones.",
                   .call = apply, .returns = CGR_RETURNS_TENSOR, .routes = true)));
