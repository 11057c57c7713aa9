#include "support/model.h"

#include <cgraph/plugin.h>

static size_t batch_axis;

/* Keeps each tensor of its input as state, with `batch_axis`. */
static const cgr_nest *keep(cgr_call *call, const cgr_tensor *tensor)
{
    const cgr_tensor *kept = cgr_state(call, "kept", cgr_tensor_shape(tensor), batch_axis);
    return cgr_state_update(call, kept, tensor) ? NULL : kept;
}

static const cgr_type keep_type =
    CGR_TYPE("keep", .methods = CGR_METHODS(CGR_METHOD("apply", .each = keep)));
CGR_PLUGIN(keeper, .types = CGR_TYPES(&keep_type));

static cgr_session *after_one_run(const char *spec, const cgr_nest *input)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_keeper, &error));
    cgr_session *session = open_session(load_spec(spec), CGR_SIZED(cgr_trace, .input = input));
    assert_made(session);
    assert_ok(cgr_session_feed(session, input, &error));
    assert_ok(cgr_session_run(session, &error));
    return session;
}

static cgr_session *keeping(const char *input)
{
    return after_one_run("['keep']", cgr_space_read(arena, NULL, parsed(input), &error));
}

static const cgr_tensor *kept_by(const cgr_session *session)
{
    return cgr_nest_get(cgr_nest_get(cgr_session_state(session), "keep"), "kept");
}

static const cgr_tensor *drawn_rows(uint64_t key, size_t rows)
{
    cgr_shape shape = CGR_SHAPE(2, 3, 70); /* rows on either side of a stripe's width */
    shape.dims[batch_axis] = rows;
    return drawn(key, shape);
}

static void put_row(const cgr_tensor *target, size_t row, const cgr_tensor *source, size_t from_row)
{
    const cgr_shape *shape = cgr_tensor_shape(target);
    size_t inner = cgr_shape_span(shape, batch_axis + 1, shape->rank);
    size_t rows = shape->dims[batch_axis], from_rows = cgr_tensor_shape(source)->dims[batch_axis];
    float *elements = cgr_tensor_data(target);
    for (size_t i = 0; i < cgr_shape_count(shape); i++) {
        size_t from = (i / inner / rows * from_rows + from_row) * inner + i % inner;
        if (i / inner % rows == row)
            elements[i] = from_row == CGR_NEW_ROW ? 0 : (float)cgr_tensor_number(source, from);
    }
}

PROPERTY(rows_get_what_their_sources_had_before_the_call, 60)
{
    batch_axis = seed % 3;
    bool within = seed % 2;
    size_t batch = 1 + cgr_random_bits(seed, 0) % 6;
    size_t from_batch = within ? batch : 1 + cgr_random_bits(seed, 1) % 6;
    const cgr_tensor *expected = drawn_rows(1, batch), *source = drawn_rows(within, from_batch);
    cgr_session *session = after_one_run("['keep']", expected);
    const cgr_session *from = within ? session : after_one_run("['keep']", source);

    size_t count = batch - (seed % 5 == 0), rows[6], from_rows[6];
    for (size_t i = 0; i < count; i++) {
        size_t draw = cgr_random_bits(seed, 2 + i) % (from_batch + 1);
        rows[i] = (seed + batch - i) % batch;
        from_rows[i] = draw < from_batch ? draw : CGR_NEW_ROW;
        put_row(expected, rows[i], source, from_rows[i]);
    }
    assert_ok(cgr_session_copy_rows(session, from, count, rows, from_rows, &error));
    assert_close(kept_by(session), expected);
}

TEST(rows_swap_and_unlisted_targets_count_from_zero)
{
    cgr_session *session = keeping("[1, 2, 3]");
    assert_ok(cgr_session_copy_rows(session, session, 2, NULL, (size_t[]){1, 0}, &error));
    assert_value(kept_by(session), "[2, 1, 3]");
}

TEST(a_bad_row_changes_nothing)
{
    cgr_session *session = keeping("[1, 2, 3]"), *from = keeping("[4, 5]");
    ck_assert(cgr_session_copy_rows(session, from, 2, NULL, (size_t[]){0, 2}, &error));
    assert_says("from row 2", "has 2");
    ck_assert(cgr_session_copy_rows(session, from, 4, NULL, (size_t[]){0, 0, 0, 0}, &error));
    assert_says("to row 3", "has 3");
    ck_assert(cgr_session_copy_rows(session, from, 2, (size_t[]){1, 1}, (size_t[]){0, 1}, &error));
    assert_says("row 1 twice");
    assert_value(kept_by(session), "[1, 2, 3]");
}

static bool copies(cgr_session *session, const cgr_session *from)
{
    return cgr_session_copy_rows(session, from, 1, NULL, (size_t[]){0}, &error) == CGR_OK;
}

TEST(state_that_is_not_in_like_rows_is_refused)
{
    cgr_session *session = keeping("[[1, 2]]");
    ck_assert(!copies(session, keeping("[[1, 2, 3]]")));
    assert_says("\"kept\" of keep", "float32[1,2]", "float32[1,3]");
    cgr_session *two = keeping("{'a': [[3, 4]], 'b': [[5, 6]]}");
    ck_assert(!copies(session, two) && !copies(two, session));
    assert_says("kept-1", "only one");
    assert_value(kept_by(session), "[[1, 2]]");

    batch_axis = 1;
    ck_assert(!copies(session, keeping("[[3, 4]]")));
    assert_says("another shape");
    cgr_session *uneven = keeping("{'a': [[1]], 'b': [[2, 3]]}");
    ck_assert(!copies(uneven, uneven));
    assert_says("has 2 rows, but another state has 1");
    batch_axis = CGR_NO_AXIS;
    ck_assert(!copies(session, keeping("[[3, 4]]")) && !copies(keeping("[[3, 4]]"), session));
    assert_says("no batch axis");
}

TEST(copied_state_is_not_dropped_as_if_it_were_reset)
{
    cgr_session *session = keeping("[1]");
    cgr_session_reset(session);
    ck_assert(copies(session, keeping("[2, 3]")));
    ck_assert(cgr_session_take_state(keeping("[0, 0]"), session, &error));
}

TEST(random_numbers_skip_ahead_and_never_go_back)
{
    const char *input = "{'loc': [0], 'scale': [1]}";
    const cgr_nest *value = cgr_space_read(arena, NULL, parsed(input), &error);
    cgr_session *ahead = after_one_run("'sample'", value);
    cgr_session *behind = after_one_run("'sample'", value);
    const cgr_nest *second = run_session(ahead, input);
    ck_assert(copies(ahead, behind) && copies(behind, ahead));
    const cgr_nest *third = run_session(ahead, input);
    ck_assert(!is_close(third, second));
    assert_close(run_session(behind, input), third);
}
