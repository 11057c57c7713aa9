/* sample. */
#include "fixture.h"

TEST(logits_give_an_allowed_class_for_each_row)
{
    assert_runs("['mask', 'sample']",
                "{'logits': [[9, 0, 9], [9, 9, 0]], 'mask': [[0, 1, 0], [0, 0, 1]]}",
                TENSOR("int64", "[2]", "[1, 2]"));
}

TEST(loc_and_scale_come_by_keyword_or_position)
{
    assert_runs("'sample'", "{'loc': [[1, 2], [3, 4]], 'scale': [0, 0]}", "[[1, 2], [3, 4]]");
    assert_runs("'sample'", "{'$tuple': [[[1, 2]], 0]}", "[[1, 2]]");
}

TEST(each_element_gets_its_own_normal_draw)
{
    const cgr_tensor *draws = run_spec(
        "[{'type': 'parallel', 'branches': {'loc': {'type': 'parameter', 'shape': [], "
        "'initializer_spec': 3}, "
        "'scale': {'type': 'parameter', 'shape': [4000], 'initializer_spec': 2}}}, 'sample']",
        "[0]");
    assert_made(draws);
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < 4000; i++) {
        double distance = cgr_tensor_number(draws, i) - 3;
        sum += distance;
        squares += distance * distance;
    }
    ck_assert_double_eq_tol(sum / 4000, 0, 0.15);
    ck_assert_double_eq_tol(squares / 4000, 4, 0.4);
}

TEST(the_seed_decides_and_runs_differ)
{
    const char *input = "{'loc': [0, 0], 'scale': 1}";
    cgr_session *session = session_like("'sample'", input);
    cgr_session_seed(session, 7);
    const cgr_nest *first = run_session(session, input);
    ck_assert(!is_close(run_session(session, input), first));
    cgr_session_seed(session, 7);
    assert_close(run_session(session, input), first);
}

TEST(other_arguments_are_refused)
{
    assert_refused("'sample'", "{'loc': [1]}", "either logits", "a dict of loc");
    assert_refused("'sample'", "{'logits': [[1]], 'loc': [1]}", "either logits");
    assert_refused("'sample'", "[1, 2]", "float32[2]");
    assert_refused("'sample'", TENSOR("float32", "[1, 2]", "['NaN', 0]"), "NaN");
}
