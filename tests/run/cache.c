#include "support/model.h"

#include <cgraph/random.h>

#define SPACE "'input_space': {'type': 'float', 'shape': [2]}"

static size_t traces;

static cgr_status count_traces(void *user, const cgr_event *event, cgr_error *failure)
{
    (void)user, (void)failure;
    traces += event->kind == CGR_EVENT_CALL && !event->place[0];
    return CGR_OK;
}

static void release_cache(void *cache)
{
    cgr_cache_release(cache);
}

static cgr_cache *cache_of(cgr_model *model, size_t capacity)
{
    cgr_cache *cache =
        cgr_cache_new(model, CGR_SIZED(cgr_trace, .observe = count_traces), capacity, &error);
    assert_made(cache);
    assert_ok(cgr_arena_defer(arena, release_cache, cache, &error));
    return cache;
}

static cgr_cache *negating(size_t capacity)
{
    return cache_of(load_spec("{" SPACE ", 'layers': ['negate']}"), capacity);
}

static const cgr_tensor *outline(cgr_shape shape)
{
    return cgr_tensor_wrap(arena, &shape, NULL, &error);
}

static bool holds(cgr_cache *cache, size_t batch)
{
    size_t before = traces;
    assert_made(cgr_cache_session(cache, outline(CGR_SHAPE(batch, 2)), &error));
    return traces == before;
}

TEST(a_value_its_shapes_and_its_batch_size_have_one_session)
{
    cgr_cache *cache = negating(4);
    cgr_session *session = cgr_cache_session(cache, drawn(0, CGR_SHAPE(1, 2)), &error);
    assert_value(run_session(session, "[[1, 2]]"), "[[-1, -2]]");
    cgr_session *wider = cgr_cache_batch(cache, 3, &error);
    ck_assert_ptr_ne(wider, session);
    ck_assert_ptr_eq(cgr_cache_session(cache, outline(CGR_SHAPE(3, 2)), &error), wider);
    ck_assert_ptr_eq(cgr_cache_batch(cache, 1, &error), session);
}

PROPERTY(a_cache_holds_the_latest_shapes_within_its_capacity, 6)
{
    size_t capacity = 1 + seed, last_use[9] = {0};
    cgr_cache *cache = negating(capacity);
    for (size_t turn = 1; turn <= 100; turn++) {
        size_t batch = 1 + cgr_random_bits(seed, turn) % 8, later = 0;
        for (size_t other = 1; other <= 8; other++)
            later += last_use[other] > last_use[batch];
        ck_assert_int_eq(holds(cache, batch), last_use[batch] && later < capacity);
        last_use[batch] = turn;
    }
}

TEST(trimming_keeps_the_last_and_then_the_latest_that_fit)
{
    const size_t row = 4 * sizeof(float);
    cgr_cache *cache = negating(SIZE_MAX);
    for (size_t batch = 1; batch <= 4; batch++)
        holds(cache, batch);
    cgr_cache_trim(cache, (3 + 2) * row);
    ck_assert(holds(cache, 2) && holds(cache, 3) && holds(cache, 4) && !holds(cache, 1));
    cgr_cache_trim(cache, 0);
    ck_assert(holds(cache, 1) && !holds(cache, 2));
}

TEST(without_a_space_the_marks_on_outer_axes_count)
{
    cgr_cache *cache = cache_of(load_spec("{'type': 'gru', 'units': 1, 'stateful': true}"), 4);
    cgr_shape shape = {.rank = 3, .outer = 2, .dims = {2, 3, 1}};
    const cgr_session *by_batch = cgr_cache_session(cache, outline(shape), &error);
    shape.time_major = true;
    const cgr_session *by_time = cgr_cache_session(cache, outline(shape), &error);
    assert_value(cgr_session_state(by_batch), "{'': {'h': [[0], [0]]}}");
    assert_value(cgr_session_state(by_time), "{'': {'h': [[0], [0], [0]]}}");
}

TEST(a_change_of_size_repeats_no_draw_even_after_a_session_was_dropped)
{
    cgr_model *model = load_spec("{'input_space': {'type': 'dict', 'loc': 'float', 'scale': "
                                 "'float'}, 'layers': ['sample']}");
    cgr_model_seed(model, 7);
    const char *const inputs[] = {"{'loc': [0], 'scale': [1]}", "{'loc': [0, 0], 'scale': [1, 1]}"};
    cgr_session *steady = open_session(model, NULL);
    cgr_cache *cache = cache_of(model, 1);
    for (size_t tick = 0; tick < 6; tick++) {
        cgr_session *session = cgr_cache_batch(cache, 1 + tick % 2, &error);
        ck_assert_double_eq(cgr_tensor_number(run_session(session, inputs[tick % 2]), 0),
                            cgr_tensor_number(run_session(steady, inputs[0]), 0));
    }
}

TEST(a_retained_session_outlives_its_cache)
{
    cgr_cache *cache =
        cgr_cache_new(load_spec("{" SPACE ", 'layers': ['negate']}"), NULL, 1, &error);
    cgr_session *session = cgr_session_retain(cgr_cache_batch(cache, 1, &error));
    cgr_cache_release(cgr_cache_retain(cache));
    assert_made(cgr_cache_batch(cache, 2, &error));
    cgr_cache_release(cache);
    assert_value(run_session(session, "[[1, 2]]"), "[[-1, -2]]");
    cgr_session_release(session);
}

TEST(a_refused_request_drops_nothing)
{
    cgr_cache *cache = negating(1);
    holds(cache, 1);
    ck_assert_ptr_null(cgr_cache_session(cache, outline(CGR_SHAPE(1, 3)), &error));
    assert_says("float32[1,3]");
    ck_assert_ptr_null(cgr_cache_session(cache, parsed("[[1, 2]]"), &error));
    assert_says("cgr_space_read");
    ck_assert_ptr_null(cgr_cache_batch(cache, 0, &error));
    assert_says("at least 1");
    ck_assert(holds(cache, 1));
}

TEST(a_pattern_is_checked)
{
    cgr_model *model = load_spec("'negate'");
    ck_assert_ptr_null(cgr_cache_new(model, NULL, 0, &error));
    assert_says("capacity");
    ck_assert_ptr_null(cgr_cache_new(model, CGR_SIZED(cgr_trace, .batch = 2), 1, &error));
    assert_says("`batch`");
    ck_assert_ptr_null(cgr_cache_new(model, CGR_SIZED(cgr_trace, .method = "act"), 1, &error));
    assert_says("act");
}
