#include "model.h"

#include <cgraph/random.h>

#include <math.h>

static void release_registry(void *registry)
{
    cgr_registry_release(registry);
}

static void release_model(void *model)
{
    cgr_model_release(model);
}

static void release_session(void *session)
{
    cgr_session_release(session);
}

static void warn(void *user, const char *message)
{
    (void)user;
    ck_abort_msg("%s", message);
}

cgr_registry *test_registry(void)
{
    static cgr_registry *registry;
    static const cgr_arena *owner;
    if (owner != arena) {
        owner = arena;
        registry = cgr_registry_new(cgr_arena_config(arena), &error);
        assert_made(registry);
        assert_ok(cgr_arena_defer(arena, release_registry, registry, &error));
        assert_ok(cgr_registry_search(registry, NULL, warn, NULL, &error));
    }
    return registry;
}

const cgr_nest *parsed(const char *json)
{
    const cgr_nest *nest = cgr_json_parse(arena, quoted(json), strlen(json), "test.json", &error);
    assert_made(nest);
    return nest;
}

const char *printed(const cgr_nest *nest, unsigned flags)
{
    assert_made(nest);
    cgr_text text = {.arena = arena, .error = &error};
    cgr_json_write(&text, nest, flags);
    return cgr_text_finish(&text);
}

const cgr_tensor *drawn(uint64_t key, cgr_shape shape)
{
    const cgr_tensor *tensor = cgr_tensor_new(arena, &shape, NULL, &error);
    assert_made(tensor);
    float *data = cgr_tensor_data(tensor);
    for (size_t i = 0; i < cgr_shape_count(&shape); i++)
        data[i] = (float)cgr_random_normal(key, i);
    return tensor;
}

cgr_model *load_spec(const char *spec)
{
    cgr_model *model =
        cgr_model_parse(test_registry(), quoted(spec), strlen(spec), "spec.json", &error);
    if (model)
        assert_ok(cgr_arena_defer(arena, release_model, model, &error));
    return model;
}

cgr_session *open_session(cgr_model *model, const cgr_trace *trace)
{
    cgr_program *program = model ? cgr_program_new(model, trace, &error) : NULL;
    cgr_session *session = program ? cgr_session_new(program, &error) : NULL;
    cgr_program_release(program);
    if (session)
        assert_ok(cgr_arena_defer(arena, release_session, session, &error));
    return session;
}

static const cgr_nest *run_value(cgr_session *session, const cgr_nest *value)
{
    if (!session || !value || cgr_session_feed(session, value, &error) ||
        cgr_session_run(session, &error))
        return NULL;
    return cgr_nest_copy(arena, cgr_session_outputs(session), &error);
}

static const cgr_nest *as_slot(void *user, const cgr_path *path, const cgr_nest *const *items,
                               cgr_error *failure)
{
    const cgr_shape *shape =
        cgr_tensor_shape(cgr_nest_at(user, cgr_path_text(arena, path, failure), failure));
    return shape ? cgr_tensor_convert(arena, items[0], shape->dtype, failure) : items[0];
}

static const cgr_nest *in_dtypes_of(const cgr_nest *slots, const char *json)
{
    const cgr_nest *value =
        cgr_nest_coerce(arena, slots, cgr_json_decode(arena, parsed(json), &error), &error);
    void *user = (void *)slots;
    return value ? cgr_nest_map_up_to(arena, slots, 1, &value, CGR_EXPAND_COMPOSITES, as_slot, user,
                                      &error)
                 : NULL;
}

const cgr_nest *run_session(cgr_session *session, const char *input)
{
    return session ? run_value(session, in_dtypes_of(cgr_session_inputs(session), input)) : NULL;
}

static const cgr_nest *run_as(cgr_model *model, const char *method, const char *input,
                              bool reference)
{
    const cgr_nest *value =
        model ? cgr_space_read(arena, cgr_model_space(model, method), parsed(input), &error) : NULL;
    if (!value)
        return NULL;
    return run_value(open_session(model, CGR_SIZED(cgr_trace, .method = method, .input = value,
                                                   .reference = reference)),
                     value);
}

const cgr_nest *run_method(cgr_model *model, const char *method, const char *input)
{
    return run_as(model, method, input, false);
}

const cgr_nest *run_spec(const char *spec, const char *input)
{
    return run_as(load_spec(spec), NULL, input, false);
}

static bool same_element(const cgr_tensor *got, const cgr_tensor *expected, size_t index)
{
    cgr_dtype dtype = cgr_tensor_shape(got)->dtype;
    if (dtype == CGR_STRING) {
        const cgr_string *a = (const cgr_string *)cgr_tensor_data(got) + index;
        const cgr_string *b = (const cgr_string *)cgr_tensor_data(expected) + index;
        return a->size == b->size && (!a->size || memcmp(a->bytes, b->bytes, a->size) == 0);
    }
    if (dtype == CGR_INT64)
        return ((int64_t *)cgr_tensor_data(got))[index] ==
               ((int64_t *)cgr_tensor_data(expected))[index];
    double a = cgr_tensor_number(got, index);
    double b = cgr_tensor_number(expected, index);
    return a == b || (isnan(a) && isnan(b)) || (isfinite(b) && fabs(a - b) <= 1e-5 * (1 + fabs(b)));
}

static cgr_status compare(void *user, const cgr_path *path, const cgr_nest *const *items,
                          cgr_error *failure)
{
    (void)user, (void)path;
    const cgr_shape *shape = cgr_tensor_shape(items[0]);
    const cgr_shape *other = cgr_tensor_shape(items[1]);
    bool same = shape && other ? cgr_shape_equal(shape, other) : !shape && !other;
    for (size_t i = 0; same && shape && i < cgr_shape_count(shape); i++)
        same = same_element(items[1], items[0], i);
    if (same)
        return CGR_OK;
    return CGR_FAIL(failure, CGR_ERROR_VALUE, "expected %.900s, but got %.900s",
                    printed(items[0], CGR_JSON_TYPED), printed(items[1], CGR_JSON_TYPED));
}

bool is_close(const cgr_nest *got, const cgr_nest *expected)
{
    return got && expected &&
           !cgr_nest_visit(2, CGR_LIST(cgr_nest, expected, got), CGR_EXPAND_COMPOSITES, compare,
                           NULL, &error);
}

bool is_value(const cgr_nest *got, const char *expected)
{
    const cgr_nest *value = got ? cgr_json_decode(arena, parsed(expected), &error) : NULL;
    void *user = (void *)got;
    return value && is_close(got, cgr_nest_map_up_to(arena, got, 1, &value, CGR_EXPAND_COMPOSITES,
                                                     as_slot, user, &error));
}

bool runs(const char *spec, const char *input, const char *expected)
{
    return is_value(run_spec(spec, input), expected) &&
           is_value(run_as(load_spec(spec), NULL, input, true), expected);
}

bool is_refused(const char *spec, const char *input)
{
    return input ? !run_spec(spec, input) : !load_spec(spec);
}
