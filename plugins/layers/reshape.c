/* reshape: new sizes for the inner axes, and folding time into the batch and out again. */
#include "axes.h"
#include "layers.h"
#include "leaves.h"

/* RLgraph starts a path with a slash. */
static const char *as_path(const char *key)
{
    return key + (key[0] == '/');
}

/* An option's setting for one leaf: the option itself, or in an object the entry for the path. */
static const cgr_nest *setting(const cgr_call *call, const char *option, const char *rooted_path)
{
    const cgr_nest *given = cgr_nest_get(call->options, option);
    if (cgr_nest_kind(given) != CGR_KIND_DICT)
        return given;
    const cgr_nest *entry = cgr_nest_get(given, as_path(rooted_path));
    return entry ? entry : cgr_nest_get(given, rooted_path);
}

/* A misspelt path must not pass for a leaf that has no setting. */
static cgr_status check_paths(cgr_call *call, const char *option, const cgr_nest *value)
{
    const cgr_nest *given = cgr_nest_get(call->options, option);
    for (size_t i = 0; cgr_nest_kind(given) == CGR_KIND_DICT && i < cgr_nest_size(given); i++) {
        const char *path = as_path(cgr_nest_keys(given)[i]);
        const cgr_nest *leaf = cgr_nest_at(value, path, call->error);
        if (!leaf)
            return cgr_error_prefix(call->error, "%s: ", option);
        if (cgr_nest_kind(leaf) != CGR_KIND_TENSOR)
            return CGR_FAIL(call->error, CGR_ERROR_BUILD,
                            "%s needs a tensor at \"%.80s\", but got %s", option, path,
                            cgr_nest_label(leaf).text);
    }
    return CGR_OK;
}

static const cgr_tensor *encode_categories(cgr_call *call, const cgr_tensor *tensor,
                                           const char *path)
{
    const cgr_nest *categories = setting(call, "flatten_categories", path);
    if (!cgr_dtype_is_integer(cgr_tensor_shape(tensor)->dtype)) {
        /* One setting for a whole nest is meant for its integers. */
        bool meant = !path[1] || categories != cgr_nest_get(call->options, "flatten_categories");
        if (meant && (cgr_nest_flag(categories) || cgr_nest_integer(categories) > 1))
            cgr_warn_at(call->arena, categories,
                        "flatten_categories has no effect on %s: only integers become one-hot",
                        cgr_nest_label(tensor).text);
        return tensor;
    }
    if (!cgr_has(call->options, "flatten_categories"))
        return CGR_REFUSE(call,
                          "flatten needs flatten_categories for %s: the number of categories to "
                          "make one-hot, or false to keep the integers",
                          cgr_nest_label(tensor).text);
    double depth = cgr_nest_number(categories);
    double low = 0;
    if (cgr_nest_flag(categories) && !cgr_tensor_bounds(tensor, &low, &depth))
        return CGR_REFUSE(call, "flatten_categories is true, but no space gives %s a \"high\"",
                          cgr_nest_label(tensor).text);
    return depth > 1 ? cgr_emit(call, "one_hot", CGR_INPUTS(tensor), CGR_ATTRIBUTES(depth))
                     : tensor;
}

static const cgr_tensor *flatten(cgr_call *call, const cgr_tensor *tensor)
{
    if (!tensor)
        return NULL;
    cgr_shape shape = *cgr_tensor_shape(tensor);
    shape.dims[shape.outer] = cgr_shape_span(&shape, shape.outer, shape.rank);
    shape.rank = shape.outer + 1;
    return cgr_reshape(call, tensor, &shape);
}

static const cgr_tensor *reshape_inner(cgr_call *call, const cgr_tensor *tensor, const char *path)
{
    if (cgr_get_flag(call->options, "flatten"))
        return flatten(call, encode_categories(call, tensor, path));
    const cgr_nest *sizes = setting(call, "new_shape", path);
    cgr_shape shape = *cgr_tensor_shape(tensor);
    if (is_given(sizes) && set_inner_sizes(&shape, sizes, call->error) != CGR_OK)
        return NULL;
    return cgr_reshape(call, tensor, &shape);
}

static const cgr_tensor *fold(cgr_call *call, const cgr_tensor *tensor)
{
    cgr_shape shape = *cgr_tensor_shape(tensor);
    if (shape.rank < 2)
        return CGR_REFUSE(call, "folding needs a batch and a time axis, but got %s",
                          cgr_shape_label(&shape).text);
    shape.dims[0] *= shape.dims[1];
    cgr_shape_remove(&shape, 1);
    shape.outer = 1;
    return cgr_reshape(call, tensor, &shape);
}

/* The first axis becomes the first two of `pattern`. */
static const cgr_tensor *unfold(cgr_call *call, const cgr_tensor *tensor, const cgr_shape *pattern)
{
    cgr_shape shape = *cgr_tensor_shape(tensor);
    if (shape.rank == 0 || shape.outer == 2 || shape.dims[0] != cgr_shape_span(pattern, 0, 2))
        return CGR_REFUSE(call, "unfolding needs one outer axis of %zu x %zu rows, but got %s",
                          pattern->dims[0], pattern->dims[1], cgr_shape_label(&shape).text);
    if (cgr_shape_insert(&shape, 1, pattern->dims[1], call->error) != CGR_OK)
        return NULL;
    shape.dims[0] = pattern->dims[0];
    shape.outer = 2;
    shape.time_major = pattern->time_major;
    return cgr_reshape(call, tensor, &shape);
}

static const cgr_tensor *unfold_fixed(cgr_call *call, const cgr_tensor *tensor, size_t steps)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    if (shape->rank == 0 || shape->dims[0] % steps != 0)
        return CGR_REFUSE(call, "unfolding needs a multiple of %zu rows, but got %s", steps,
                          cgr_shape_label(shape).text);
    cgr_shape pattern = {.rank = 2, .time_major = cgr_get_flag(call->options, "time_major")};
    pattern.dims[pattern.time_major] = shape->dims[0] / steps;
    pattern.dims[!pattern.time_major] = steps;
    return unfold(call, tensor, &pattern);
}

typedef struct reshaping {
    cgr_call *call;
    const cgr_shape *pattern; /* to unfold by, or NULL */
} reshaping;

static const cgr_nest *reshape_leaf(void *user, const cgr_path *path, const cgr_nest *const *items,
                                    cgr_error *error)
{
    const reshaping *self = user;
    cgr_call *call = self->call;
    if (cgr_nest_kind(items[0]) != CGR_KIND_TENSOR)
        return items[0];
    if (cgr_get_flag(call->options, "fold_time_rank"))
        return fold(call, items[0]);
    const char *text = cgr_path_text(call->arena, path, error);
    const char *rooted = text ? cgr_format(call->arena, error, "/%s", text) : NULL;
    const cgr_tensor *tensor = rooted ? reshape_inner(call, items[0], rooted) : NULL;
    if (tensor && self->pattern)
        return unfold(call, tensor, self->pattern);
    size_t steps = cgr_get_size(call->options, "unfold_time_rank");
    return tensor && steps ? unfold_fixed(call, tensor, steps) : tensor;
}

static const cgr_nest *reshape_leaves(cgr_call *call, const cgr_nest *value,
                                      const cgr_shape *pattern)
{
    if (check_paths(call, "new_shape", value) != CGR_OK ||
        check_paths(call, "flatten_categories", value) != CGR_OK)
        return NULL;
    return cgr_nest_map(call->arena, 1, &value, CGR_EXPAND_COMPOSITES, reshape_leaf,
                        &(reshaping){call, pattern}, call->error);
}

static const cgr_nest *apply(cgr_call *call)
{
    return reshape_leaves(call, call->value, NULL);
}

static const cgr_nest *apply_unfolding(cgr_call *call)
{
    cgr_shape pattern;
    if (leaves_outermost(call, call->arguments[1], &pattern) != CGR_OK)
        return NULL;
    if (pattern.rank < 2)
        return CGR_REFUSE(call,
                          "input_before_time_rank_folding needs a batch and a time axis, but is %s",
                          cgr_nest_label(call->arguments[1]).text);
    if (cgr_has(call->options, "time_major"))
        pattern.time_major = cgr_get_flag(call->options, "time_major");
    return reshape_leaves(call, call->arguments[0], &pattern);
}

static const char *const unfolding_parameters[] = {"inputs", "input_before_time_rank_folding",
                                                   NULL};
static const cgr_method *const unfolding_method =
    CGR_METHOD("apply", .call = apply_unfolding, .parameters = unfolding_parameters,
               .nests = unfolding_parameters,
               .help = "Gives the first argument the batch and time axes of the second.");

static bool is_size(const cgr_nest *json)
{
    return cgr_nest_integer(json) > 0 && cgr_nest_integer(json) <= CGR_MAX_SIZE;
}

static bool is_flag_or_size(const cgr_nest *json)
{
    return cgr_nest_kind(json) == CGR_KIND_FLAG || is_size(json);
}

static bool is_sizes(const cgr_nest *json)
{
    for (size_t i = 0; i < cgr_nest_size(json); i++)
        if (!is_size(cgr_nest_item(json, i)))
            return false;
    return cgr_nest_kind(json) == CGR_KIND_LIST;
}

/* The option is absent, one setting, or an object of them. */
static bool has_settings(const cgr_load *load, const char *option, bool (*fits)(const cgr_nest *))
{
    const cgr_nest *given = cgr_nest_get(load->options, option);
    if (cgr_nest_kind(given) != CGR_KIND_DICT)
        return !is_given(given) || fits(given);
    for (size_t i = 0; i < cgr_nest_size(given); i++)
        if (!fits(cgr_nest_item(given, i)))
            return false;
    return true;
}

static void warn_overruled(const cgr_load *load, bool flattens, bool folds, bool unfolds)
{
    const cgr_nest *categories = cgr_nest_get(load->options, "flatten_categories");
    bool encodes = cgr_nest_flag(categories) || cgr_nest_integer(categories) > 1 ||
                   cgr_nest_size(categories) > 0;
    warn_no_effect(load, flattens ? "flatten" : "new_shape",
                   folds && (flattens || cgr_has(load->options, "new_shape")),
                   "when fold_time_rank is true; use a second reshape");
    warn_no_effect(load, "flatten_categories", encodes && !flattens, "unless flatten is true");
    warn_no_effect(load, "time_major",
                   cgr_get_flag(load->options, "time_major") && !folds && !unfolds,
                   "without unfold_time_rank; a transpose swaps batch and time");
}

static cgr_status create(cgr_load *load)
{
    const cgr_nest *unfolds = cgr_nest_get(load->options, "unfold_time_rank");
    bool flattens = cgr_get_flag(load->options, "flatten");
    bool folds = cgr_get_flag(load->options, "fold_time_rank");
    if (require(load, "new_shape", has_settings(load, "new_shape", is_sizes),
                "a list of positive integers, or an object of them by path") != CGR_OK ||
        require(load, "flatten_categories",
                has_settings(load, "flatten_categories", is_flag_or_size),
                "true, false, a positive integer, or an object of them by path") != CGR_OK ||
        require(load, "unfold_time_rank", is_flag_or_size(unfolds),
                "true, false or a positive integer") != CGR_OK ||
        require(load, "new_shape", !flattens || !cgr_has(load->options, "new_shape"),
                "absent when flatten is true") != CGR_OK ||
        require(load, "unfold_time_rank", !folds || !(cgr_nest_flag(unfolds) || is_size(unfolds)),
                "false when fold_time_rank is true") != CGR_OK)
        return load->error->status;
    warn_overruled(load, flattens, folds, cgr_nest_flag(unfolds) || is_size(unfolds));
    return cgr_nest_flag(unfolds) ? cgr_load_method(load, unfolding_method) : CGR_OK;
}

const cgr_type reshape_type = CGR_TYPE(
    "reshape",
    .help = "Gives the axes after batch and time new sizes, or folds or unfolds those two.",
    .create = create,
    .options = CGR_OPTIONS(
        CGR_OPTION("new_shape", CGR_OPTION_ANY, "null",
                   "The sizes after batch and time: a list, or an object of lists by leaf path."),
        CGR_OPTION("flatten", CGR_OPTION_FLAG, "false",
                   "Make one axis of all after batch and time."),
        CGR_OPTION("flatten_categories", CGR_OPTION_ANY, "null",
                   "To flatten integers: how many one-hot categories, true for the space's high, "
                   "false for none, or an object of these by leaf path."),
        CGR_OPTION("fold_time_rank", CGR_OPTION_FLAG, "false",
                   "Merge the first two axes, and do nothing else."),
        CGR_OPTION("unfold_time_rank", CGR_OPTION_ANY, "false",
                   "Part the first axis into batch and this many steps; if true, as in a second "
                   "argument, input_before_time_rank_folding."),
        CGR_OPTION("time_major", CGR_OPTION_FLAG, "null",
                   "What is unfolded is [time, batch, ...].")),
    .methods = CGR_METHODS(CGR_METHOD("apply", .call = apply, .help = EACH_LEAF_HELP)));
