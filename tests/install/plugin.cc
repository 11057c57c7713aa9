// A whole plugin in C++11: the layer "halve" and its op. The macros that fill descriptors are for
// C, so it fills them itself.
#include <cgraph/plugin.h>

#include <algorithm>

template <typename T> static T named(const char *name)
{
    T descriptor{};
    descriptor.size = sizeof descriptor;
    descriptor.name = name;
    return descriptor;
}

static cgr_status run(const cgr_step *step)
{
    auto x = static_cast<const float *>(step->inputs[0]);
    if (std::any_of(x, x + step->count, [](float value) { return value > 100; }))
        return CGR_FAIL(step->error, CGR_ERROR_RUN, "cannot halve more than %d", 100);
    std::transform(x, x + step->count, static_cast<float *>(step->outputs[0]),
                   [](float value) { return value / 2; });
    return CGR_OK;
}

static const cgr_nest *apply(cgr_call *call, const cgr_tensor *x)
{
    if (cgr_tensor_shape(x)->rank > 2)
        return CGR_REFUSE(call, "needs rows, but got %s",
                          cgr_shape_label(cgr_tensor_shape(x)).text);
    return cgr_unary(call, "halve", x);
}

static cgr_status create(cgr_load *load)
{
    if (cgr_get_flag(load->options, "twice"))
        return CGR_FAIL_AT(load->error, cgr_nest_get(load->options, "twice"), "halves only once");
    return CGR_OK;
}

static const cgr_type *halve_type()
{
    static auto option = named<cgr_option>("twice");
    static const cgr_option *const options[] = {&option, nullptr};
    option.kind = CGR_OPTION_FLAG;
    option.fallback = "false";

    static auto method = named<cgr_method>("apply");
    static const cgr_method *const methods[] = {&method, nullptr};
    method.each = apply;

    static auto type = named<cgr_type>("halve");
    type.options = options;
    type.methods = methods;
    type.create = create;
    return &type;
}

static cgr_plugin describe()
{
    static const char *const inputs[] = {"x", nullptr};
    static auto op = named<cgr_op>("halve");
    op.inputs = inputs;
    op.run = run;

    static const cgr_op *const ops[] = {&op, nullptr};
    static const cgr_type *const types[] = {halve_type(), nullptr};
    auto plugin = named<cgr_plugin>("halve");
    plugin.abi_major = CGR_ABI_MAJOR;
    plugin.abi_minor = CGR_ABI_MINOR;
    plugin.core = cgr_version;
    plugin.types = types;
    plugin.ops = ops;
    return plugin;
}

extern "C" CGR_API const cgr_plugin CGR_PLUGIN_SYMBOL(halve) = describe();
