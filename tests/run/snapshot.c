#include "support/model.h"

#define STEP "[[1, 2], [3, 4]]"

/* Of a model loaded anew, with state and random numbers. */
static cgr_session *wanderer(size_t batch)
{
    cgr_model *model = load_spec(
        "{'input_space': {'type': 'float', 'shape': [2]}, 'layers': ["
        " {'type': 'gru', 'units': 2, 'stateful': true},"
        " {'type': 'parallel', 'branches': {'loc': 'negate', 'scale': 'abs'}}, 'sample']}");
    cgr_session *session = open_session(model, CGR_SIZED(cgr_trace, .batch = batch));
    assert_made(session);
    return session;
}

static const cgr_nest *snapshot_of(const cgr_session *session)
{
    const cgr_nest *snapshot = cgr_session_snapshot(session, arena, &error);
    assert_made(snapshot);
    return snapshot;
}

TEST(a_snapshot_has_the_documented_names)
{
    cgr_session *session = wanderer(2);
    cgr_session_seed(session, UINT64_MAX);
    run_session(session, STEP);
    cgr_session_reset(session);
    assert_value(snapshot_of(session),
                 "{'random/runs': 1, 'random/seed': -1, 'state/gru/$h': [[0, 0], [0, 0]]}");
    session = open_session(load_spec("{'type': 'gru', 'units': 1, 'stateful': true}"),
                           CGR_SIZED(cgr_trace, .input = drawn(0, CGR_SHAPE(1, 1))));
    assert_value(snapshot_of(session), "{'random/runs': 0, 'random/seed': 0, 'state/$h': [[0]]}");
}

TEST(a_restored_session_repeats_itself)
{
    cgr_session *session = wanderer(2);
    const cgr_nest *snapshot = snapshot_of(session);
    for (size_t tick = 0; tick < 3; tick++) {
        assert_ok(cgr_session_snapshot_into(session, snapshot, &error));
        const cgr_nest *first = run_session(session, STEP);
        ck_assert(!is_close(run_session(session, STEP), first));
        assert_ok(cgr_session_restore(session, snapshot, &error));
        assert_close(run_session(session, STEP), first);
    }
}

TEST(a_snapshot_goes_through_a_file_to_another_model)
{
    cgr_session *session = wanderer(2), *other = wanderer(2);
    cgr_session_seed(session, UINT64_C(1) << 63 | 5);
    run_session(session, STEP);
    const char *path = scratch_path("snapshot.safetensors");
    cgr_safetensors content = {.tensors = snapshot_of(session)};
    assert_ok(cgr_safetensors_write(arena, path, &content, &error));
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    assert_ok(cgr_safetensors_read(arena, file, path, &content, &error));
    fclose(file);
    assert_ok(cgr_session_restore(other, content.tensors, &error));
    ck_assert(cgr_session_take_state(wanderer(3), other, &error));
    assert_close(run_session(other, STEP), run_session(session, STEP));
}

/* The snapshot with one item put in, or with NULL left out. */
static const cgr_nest *edited(const cgr_nest *snapshot, const char *name, const cgr_nest *item)
{
    const char *names[4] = {name};
    const cgr_nest *items[4] = {item};
    size_t count = item != NULL;
    for (size_t i = 0; i < cgr_nest_size(snapshot); i++) {
        names[count] = cgr_nest_keys(snapshot)[i];
        items[count] = cgr_nest_item(snapshot, i);
        count += strcmp(names[count], name) != 0;
    }
    return cgr_dict_new(arena, count, names, items, &error);
}

TEST(a_snapshot_that_does_not_fit_changes_nothing)
{
    cgr_session *session = wanderer(2);
    const cgr_nest *start = snapshot_of(session);
    run_session(session, STEP);
    const cgr_nest *before = snapshot_of(session);
    const cgr_tensor *hollow =
        cgr_tensor_wrap(arena, &(cgr_shape){.dtype = CGR_INT64}, NULL, &error);
    const struct {
        const cgr_nest *snapshot;
        const char *message;
    } cases[] = {
        {snapshot_of(wanderer(3)), "is float32[3,2], but this session needs float32[2,2]"},
        {edited(start, "random/runs", NULL), "lacks \"random/runs\""},
        {edited(start, "random/runs", parsed("1")), "is 1, but this session needs int64"},
        {edited(start, "random/runs", hollow), "no data"},
        {edited(start, "state/$c", hollow), "no place for the snapshot's \"state/$c\""},
        {hollow, "a dict of tensors"},
    };
    for (size_t i = 0; i < CGR_COUNT(cases); i++) {
        ck_assert(cgr_session_snapshot_into(session, cases[i].snapshot, &error));
        ck_assert(cgr_session_restore(session, cases[i].snapshot, &error));
        assert_says(cases[i].message);
        assert_close(snapshot_of(session), before);
    }
    assert_close(start, snapshot_of(wanderer(2)));
}
