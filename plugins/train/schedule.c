/* The ways to write a learning rate: a number, [from, to], [kind, from, to, extra] or an object. */
#include "schedule.h"

#include "range.h"

typedef enum kind {
    CONSTANT,
    LINEAR,
    POLYNOMIAL,
    EXPONENTIAL,
    KIND_COUNT
} kind;

static const char *const kind_names[][KIND_COUNT] = {
    {"constant", "linear-decay", "polynomial-decay", "exponential-decay"},
    {"constant", "linear", "polynomial", "exponential"},
    {"constant", "lin", "poly", "exp"},
};

static const char *const *const kind_keys[KIND_COUNT] = {
    [CONSTANT] = CGR_NAMES("type", "constant_value"),
    [LINEAR] = CGR_NAMES("type", "from", "to", "max_time_steps"),
    [POLYNOMIAL] = CGR_NAMES("type", "from", "to", "max_time_steps", "power"),
    [EXPONENTIAL] = CGR_NAMES("type", "from", "to", "max_time_steps", "decay_rate"),
};

/* What was written for each part; NULL for the default. */
typedef struct parts {
    kind kind;
    const cgr_nest *from, *to, *extra;
} parts;

static cgr_status read_kind(const cgr_nest *node, kind *result, cgr_error *error)
{
    const char *name = cgr_nest_text(node);
    for (size_t style = 0; name && style < CGR_COUNT(kind_names); style++)
        for (*result = CONSTANT; *result < KIND_COUNT; ++*result)
            if (cgr_same_name(name, kind_names[style][*result]))
                return CGR_OK;
    return CGR_FAIL_AT(error, node,
                       "a schedule is constant, linear, polynomial or exponential, not %s",
                       cgr_nest_label(node).text);
}

static cgr_status split_list(const cgr_nest *list, parts *result, cgr_error *error)
{
    size_t count = cgr_nest_size(list);
    size_t first = count > 2;
    result->kind = LINEAR;
    if (first && read_kind(cgr_nest_item(list, 0), &result->kind, error))
        return error->status;
    if (count < 2 || count > (result->kind == LINEAR ? 3 : 4) || result->kind == CONSTANT)
        return CGR_FAIL_AT(error, list,
                           "a schedule is [from, to], [\"linear\", from, to], or \"polynomial\" or "
                           "\"exponential\" with one more number if wanted; this is none of them");
    result->from = cgr_nest_item(list, first);
    result->to = cgr_nest_item(list, first + 1);
    result->extra = cgr_nest_item(list, 3);
    return CGR_OK;
}

static const cgr_nest *entry(const cgr_nest *object, const char *key)
{
    return cgr_has(object, key) ? cgr_nest_get(object, key) : NULL;
}

static cgr_status split_object(const cgr_nest *object, parts *result, cgr_error *error)
{
    if (!cgr_has(object, "type"))
        return CGR_FAIL_AT(error, object, "a schedule needs a \"type\", such as \"linear-decay\"");
    if (read_kind(cgr_nest_get(object, "type"), &result->kind, error) ||
        cgr_json_check_keys(object, kind_keys[result->kind], error))
        return error->status;
    if (result->kind == CONSTANT && !cgr_has(object, "constant_value"))
        return CGR_FAIL_AT(error, object, "a constant schedule needs \"constant_value\"");
    result->from = entry(object, result->kind == CONSTANT ? "constant_value" : "from");
    result->to = entry(object, "to");
    result->extra = entry(object, result->kind == POLYNOMIAL ? "power" : "decay_rate");
    return CGR_OK;
}

static cgr_status read_part(const cgr_nest *node, const char *name, double *number,
                            cgr_error *error)
{
    if (!node)
        return CGR_OK;
    *number = cgr_nest_number(node);
    return check_range(node, name, NOT_NEGATIVE, error);
}

cgr_status schedule_read(const cgr_nest *json, schedule *result, cgr_error *error)
{
    static const schedule defaults[KIND_COUNT] = {
        [CONSTANT] = {.from = 1, .power = 0, .decay_rate = 1},
        [LINEAR] = {.from = 1, .power = 1, .decay_rate = 1},
        [POLYNOMIAL] = {.from = 1, .power = 2, .decay_rate = 1},
        [EXPONENTIAL] = {.from = 1, .power = 0, .decay_rate = 0.1},
    };
    parts given = {.kind = CONSTANT, .from = json};
    if ((cgr_nest_kind(json) == CGR_KIND_LIST && split_list(json, &given, error)) ||
        (cgr_nest_kind(json) == CGR_KIND_DICT && split_object(json, &given, error)))
        return error->status;

    *result = defaults[given.kind];
    if (read_part(given.from, "a learning rate", &result->from, error) ||
        read_part(given.to, "a learning rate", &result->to, error))
        return error->status;
    return given.kind == POLYNOMIAL
               ? read_part(given.extra, "power", &result->power, error)
               : read_part(given.extra, "decay_rate", &result->decay_rate, error);
}
