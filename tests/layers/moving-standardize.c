/* moving-standardize. */
#include "fixture.h"

TEST(each_element_has_its_own_statistics)
{
    cgr_session *session =
        session_like("{'type': 'moving-standardize', 'batch_size': 8}", "[[0, 0]]");
    assert_value(run_session(session, "[[1, 10]]"), "[[0, 0]]");
    assert_value(run_session(session, "[[3, 6]]"), "[[0.707106, -0.707106]]");
    assert_value(run_session(session, "[[8, 8]]"), "[[1.1094, 0]]");
    assert_value(cgr_session_state(session),
                 "{'': {'count': [3], 'mean': [[4, 8]], 'squares': [[26, 8]]}}");
}

TEST(it_counts_past_the_range_of_float32)
{
    cgr_session *session = session_like("'moving-standardize'", "[0]");
    const cgr_nest *state = cgr_nest_copy(arena, cgr_session_state(session), &error);
    *(int64_t *)cgr_tensor_data(cgr_nest_get(cgr_nest_get(state, ""), "count")) = 1 << 24;
    assert_ok(cgr_session_set_state(session, state, &error));
    assert_made(run_session(session, "[1]"));
    assert_value(cgr_nest_get(cgr_nest_get(cgr_session_state(session), ""), "count"), "[16777217]");
}

TEST(nan_stays_nan)
{
    assert_runs(SHAPED("[]", "'moving-standardize'"), "[['NaN', 1], [2, 2]]",
                "[['NaN', 'NaN'], [0, 0]]");
}

TEST(it_trains)
{
    assert_trains(
        "[{'type': 'dense', 'units': 2}, 'moving-standardize', {'type': 'dense', 'units': 1}]",
        random_tensor(0, CGR_SHAPE(2, 5, 3), 2));
}

TEST(it_refuses_to_train_on_single_steps)
{
    cgr_model *model = load_spec("['moving-standardize', {'type': 'dense', 'units': 1}]");
    const cgr_tensor *inputs[] = {random_tensor(0, CGR_SHAPE(2, 1), 1),
                                  random_tensor(0, CGR_SHAPE(2, 1, 1), 2)};
    for (size_t i = 0; i < CGR_COUNT(inputs); i++) {
        float loss;
        ck_assert_int_eq(try_training(model, inputs[i], &loss), CGR_ERROR_BUILD);
        assert_says("moving-standardize", "single steps");
    }
}
