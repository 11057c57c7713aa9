/* A plugin with no op of its own: "signs" has two methods, and "gated" calls its children. Both
 * only combine standard ops, so they run on the tuned kernels. */
#include <cgraph/plugin.h>

static const char *const sign_names[] = {"positive", "negative", NULL};

static const cgr_tensor *activate(cgr_call *call, const cgr_tensor *x, cgr_activation kind)
{
    return cgr_emit(call, "activation", CGR_INPUTS(cgr_cast(call, x, CGR_FLOAT32)),
                    CGR_ATTRIBUTES(kind));
}

/* The next layer gets a tuple's items by position. */
static const cgr_nest *signs_by_position(cgr_call *call)
{
    const cgr_tensor *x = call->arguments[0];
    const cgr_tensor *positive = activate(call, x, CGR_RELU);
    const cgr_tensor *parts[] = {positive, cgr_binary(call, "subtract", positive, x)};
    return cgr_tuple_new(call->arena, 2, parts, call->error);
}

/* The next layer gets a dict's entries by name. */
static const cgr_nest *signs_by_name(cgr_call *call)
{
    const cgr_nest *parts = signs_by_position(call);
    return parts ? cgr_dict_new(call->arena, 2, sign_names, cgr_nest_items(parts), call->error)
                 : NULL;
}

/* Declared results let a spec's wiring be checked before there is any input. */
static const cgr_type signs_type =
    CGR_TYPE("signs", .help = "Splits a tensor into the two parts of positive - negative.",
             .methods = CGR_METHODS(
                 CGR_METHOD("apply", .call = signs_by_position, .parameters = CGR_NAMES("inputs"),
                            .returns = CGR_RETURNS_TUPLE, .results = sign_names),
                 CGR_METHOD("named", .call = signs_by_name, .parameters = CGR_NAMES("inputs"),
                            .returns = CGR_RETURNS_DICT, .results = sign_names)));

typedef struct gated {
    const cgr_component *value, *gate;
} gated;

/* A child's scope is the name of its option, so parameters have paths like "gated/gate/kernel". */
static const cgr_component *load_option(cgr_load *load, const char *name)
{
    return cgr_load_child(load, cgr_nest_get(load->options, name), name);
}

static cgr_status gated_create(cgr_load *load)
{
    gated *self = cgr_alloc(load->arena, 1, sizeof *self, load->error);
    if (!self)
        return load->error->status;
    load->instance = self;
    self->value = load_option(load, "value");
    self->gate = self->value ? load_option(load, "gate") : NULL;
    return self->gate ? CGR_OK : load->error->status;
}

static const cgr_nest *gated_apply(cgr_call *call)
{
    const gated *self = call->instance;
    const cgr_nest *value = cgr_dispatch(call, self->value, NULL, call->value);
    if (!value)
        return NULL;
    const cgr_nest *gate = cgr_dispatch(call, self->gate, NULL, call->value);
    return cgr_binary(call, "multiply", value, activate(call, gate, CGR_SIGMOID));
}

static const cgr_type gated_type = CGR_TYPE(
    "gated", .help = "value(x) * sigmoid(gate(x)).", .create = gated_create,
    .options =
        CGR_OPTIONS(CGR_OPTION("value", CGR_OPTION_SPEC, CGR_REQUIRED, "Gives what may pass."),
                    CGR_OPTION("gate", CGR_OPTION_SPEC, CGR_REQUIRED, "Decides how much does.")),
    .methods =
        CGR_METHODS(CGR_METHOD("apply", .call = gated_apply, .returns = CGR_RETURNS_TENSOR)));

CGR_PLUGIN(blocks, .types = CGR_TYPES(&signs_type, &gated_type));
