/* Checking a JSON object against declared options. */
#include "plugin/registry.h"

#include <cgraph/convert.h>
#include <cgraph/json.h>

#include <float.h>
#include <math.h>
#include <string.h>

const char *cgr_option_kind_text(cgr_option_kind kind)
{
    static const char *const texts[] = {
        [CGR_OPTION_ANY] = "any JSON",
        [CGR_OPTION_FLAG] = "true or false",
        [CGR_OPTION_INTEGER] = "an integer",
        [CGR_OPTION_SIZE] = "a positive integer",
        [CGR_OPTION_NUMBER] = "a number",
        [CGR_OPTION_TEXT] = "a string",
        [CGR_OPTION_SIZES] = "a list of positive integers",
        [CGR_OPTION_PAIR] = "a positive integer or a list of two",
        [CGR_OPTION_NUMBERS] = "a number or an array of numbers",
        [CGR_OPTION_TEXTS] = "a list of strings",
        [CGR_OPTION_SELECTION] = "a path, or a list or object of selections",
        [CGR_OPTION_SPEC] = "a spec",
        [CGR_OPTION_SPECS] = "a list of specs",
    };
    return (size_t)kind < CGR_COUNT(texts) ? texts[kind] : "unknown";
}

static const cgr_nest *misfit(const cgr_nest *node, cgr_option_kind kind);

static const cgr_nest *misfit_among_items(const cgr_nest *node, cgr_option_kind kind)
{
    const cgr_nest *found = NULL;
    for (size_t i = 0; !found && i < cgr_nest_size(node); i++)
        found = misfit(cgr_nest_item(node, i), kind);
    return found;
}

static bool is_integer_from(const cgr_nest *node, int64_t least)
{
    return cgr_nest_kind(node) == CGR_KIND_INTEGER && cgr_nest_integer(node) >= least &&
           cgr_nest_integer(node) <= CGR_MAX_SIZE;
}

static bool fits_alone(const cgr_nest *node, cgr_option_kind kind)
{
    cgr_kind given = cgr_nest_kind(node);
    switch (kind) {
    case CGR_OPTION_ANY:
        return true;
    case CGR_OPTION_FLAG:
        return given == CGR_KIND_FLAG;
    case CGR_OPTION_INTEGER:
        return is_integer_from(node, -CGR_MAX_SIZE);
    case CGR_OPTION_SIZE:
    case CGR_OPTION_PAIR:
        return is_integer_from(node, 1);
    case CGR_OPTION_NUMBER:
    case CGR_OPTION_NUMBERS:
        return cgr_nest_is_number(node) && fabs(cgr_nest_number(node)) <= FLT_MAX;
    case CGR_OPTION_TEXT:
    case CGR_OPTION_SELECTION:
        return cgr_nest_text(node) != NULL;
    case CGR_OPTION_SPEC:
        return given == CGR_KIND_NONE || given == CGR_KIND_LIST || given == CGR_KIND_DICT ||
               cgr_nest_text(node);
    default:
        return false;
    }
}

/* A dict with such a key would print as something else. "$tuple" may stand for its list. */
static bool has_reserved_key(const cgr_nest *node)
{
    if (cgr_nest_size(node) == 1 && cgr_nest_kind(cgr_nest_get(node, "$tuple")) == CGR_KIND_LIST)
        return false;
    for (size_t i = 0; cgr_nest_keys(node) && i < cgr_nest_size(node); i++)
        if (cgr_nest_keys(node)[i][0] == '$')
            return true;
    return false;
}

/* The first node that is not of the kind, or NULL. */
static const cgr_nest *misfit(const cgr_nest *node, cgr_option_kind kind)
{
    bool list = cgr_nest_kind(node) == CGR_KIND_LIST;
    if (list && (kind == CGR_OPTION_SIZES || (kind == CGR_OPTION_PAIR && cgr_nest_size(node) == 2)))
        return misfit_among_items(node, CGR_OPTION_SIZE);
    if (list && kind == CGR_OPTION_TEXTS)
        return misfit_among_items(node, CGR_OPTION_TEXT);
    if (list && kind == CGR_OPTION_SPECS)
        return NULL; /* each is checked as it is loaded */
    if (list && kind == CGR_OPTION_NUMBERS)
        return misfit_among_items(node, kind);
    if (kind == CGR_OPTION_SELECTION && (list || cgr_nest_kind(node) == CGR_KIND_DICT))
        return has_reserved_key(node) ? node : misfit_among_items(node, kind);
    return fits_alone(node, kind) ? NULL : node;
}

static cgr_status refuse_name(const char *what, const char *name, const char *const *known,
                              size_t count, cgr_error *error)
{
    cgr_error_set(error, CGR_ERROR_SPEC, "unknown %s \"%.80s\"", what, name);
    for (size_t i = 0; i < count; i++)
        cgr_error_append(error, "%s%s%s", i ? ", " : " (known: ", known[i],
                         i + 1 < count ? "" : ")");
    return cgr_error_suggest(error, name, known, count);
}

static cgr_status check_value(cgr_arena *arena, const cgr_option *option, const cgr_nest *value,
                              cgr_error *error)
{
    const cgr_nest *wrong = misfit(value, option->kind);
    if (wrong) {
        bool huge = cgr_nest_number(wrong) > CGR_MAX_SIZE;
        return CGR_FAIL_AT(error, wrong, "%s must be %s, not %s%s", option->name,
                           cgr_option_kind_text(option->kind), cgr_nest_label(wrong).text,
                           huge ? " (integers go up to 2147483647, numbers to 3.4e38)" : "");
    }
    const char *text = cgr_nest_text(value);
    if (text && option->choices && !cgr_names_hold(option->choices, text)) {
        refuse_name(option->name, text, option->choices, cgr_names_count(option->choices), error);
        return cgr_json_blame(value, error);
    }
    if (option->kind == CGR_OPTION_NUMBERS && cgr_nest_kind(value) == CGR_KIND_LIST &&
        !cgr_tensor_convert(arena, value, CGR_FLOAT32, error)) {
        cgr_error_prefix(error, "%s: ", option->name);
        return cgr_json_blame(value, error);
    }
    return CGR_OK;
}

/* An option may come by name, by alias or by position, but only once. */
static const cgr_nest *read_option(cgr_arena *arena, const cgr_option *option, const cgr_nest *json,
                                   const cgr_nest *positional, cgr_error *error)
{
    const cgr_nest *named = cgr_nest_get(json, option->name);
    const cgr_nest *aliased = option->alias ? cgr_nest_get(json, option->alias) : NULL;
    if (!!named + !!aliased + !!positional > 1) {
        (void)CGR_FAIL_AT(error, json, "%s is given twice", option->name);
        return NULL;
    }
    const cgr_nest *value = named ? named : positional;
    value = value ? value : aliased;
    if (value && option->keeps_null && cgr_nest_kind(value) == CGR_KIND_NONE)
        return value;
    if (option->fallback && cgr_nest_kind(value) == CGR_KIND_NONE)
        return cgr_json_parse(arena, option->fallback, strlen(option->fallback), option->name,
                              error);
    if (!value) {
        (void)CGR_FAIL_AT(error, json, "%s is required: %s", option->name,
                          cgr_option_kind_text(option->kind));
        return NULL;
    }
    return check_value(arena, option, value, error) ? NULL : value;
}

static bool is_alias(const cgr_option *const *options, const char *key)
{
    for (; options && *options; options++)
        if ((*options)->alias && strcmp((*options)->alias, key) == 0)
            return true;
    return false;
}

static cgr_status check_keys(const cgr_option *const *options, const char *const *names,
                             const char *const *ignored, const cgr_nest *json, cgr_error *error)
{
    for (size_t i = 0; i < cgr_nest_size(json); i++) {
        const char *key = cgr_nest_keys(json)[i];
        if (cgr_names_hold(names, key) || cgr_names_hold(ignored, key) || is_alias(options, key) ||
            strcmp(key, "_args") == 0)
            continue;
        refuse_name("option", key, names, cgr_names_count(names), error);
        if (!strstr(error->message, "did you mean"))
            cgr_error_suggest(error, key, ignored, cgr_names_count(ignored));
        return cgr_json_blame(json, error);
    }
    return CGR_OK;
}

const cgr_nest *cgr_options_read(cgr_arena *arena, const cgr_option *const *options,
                                 const char *const *ignored, const cgr_nest *json, cgr_error *error)
{
    size_t count = 0;
    while (options && options[count])
        count++;
    const char **names = cgr_alloc(arena, count + 1, sizeof *names, error);
    const cgr_nest **values = cgr_alloc(arena, count, sizeof *values, error);
    if (!json || !names || !values)
        return NULL;
    for (size_t i = 0; i < count; i++)
        names[i] = options[i]->name;

    if (cgr_nest_kind(json) != CGR_KIND_DICT) {
        (void)CGR_FAIL_AT(error, json, "expected an object, not %s", cgr_nest_label(json).text);
        return NULL;
    }
    const cgr_nest *positional =
        cgr_names_hold(names, "_args") ? NULL : cgr_nest_get(json, "_args");
    if (positional &&
        (cgr_nest_kind(positional) != CGR_KIND_LIST || cgr_nest_size(positional) > count)) {
        (void)CGR_FAIL_AT(error, positional, "_args must be a list of at most %zu options, not %s",
                          count, cgr_nest_label(positional).text);
        return NULL;
    }
    if (check_keys(options, names, ignored, json, error))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        values[i] = read_option(arena, options[i], json, cgr_nest_item(positional, i), error);
        if (!values[i])
            return NULL;
    }
    return cgr_dict_new(arena, count, names, values, error);
}
