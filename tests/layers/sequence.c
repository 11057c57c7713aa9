/* sequence. */
#include "fixture.h"

TEST(the_first_input_fills_every_slot)
{
    cgr_session *session = session_like("{'type': 'sequence', 'sequence_length': 3}", "[[1, 2]]");
    assert_value(run_session(session, "[[1, 2]]"), "[[[1, 1, 1], [2, 2, 2]]]");
    assert_value(run_session(session, "[[3, 4]]"), "[[[1, 1, 3], [2, 2, 4]]]");
    assert_value(run_session(session, "[[5, 6]]"), "[[[1, 3, 5], [2, 4, 6]]]");
    assert_value(run_session(session, "[[7, 8]]"), "[[[3, 5, 7], [4, 6, 8]]]");
}

TEST(joining_keeps_the_dtype)
{
    cgr_session *session = session_like("{'type': 'sequence', 'add_rank': false}",
                                        TENSOR("uint8", "[1, 2, 2]", "[0, 0, 0, 0]"));
    assert_made(run_session(session, "[[[1, 2], [3, 4]]]"));
    assert_value(run_session(session, "[[[5, 6], [7, 8]]]"),
                 TENSOR("uint8", "[1, 2, 4]", "[1, 2, 5, 6, 3, 4, 7, 8]"));
}

TEST(each_leaf_has_its_own_state)
{
    cgr_session *session = session_like("['sequence']", "{'a': [1], 'b': [2]}");
    assert_made(run_session(session, "{'a': [1], 'b': [2]}"));
    assert_value(run_session(session, "{'a': [3], 'b': [4]}"), "{'a': [[1, 3]], 'b': [[2, 4]]}");
    assert_value(cgr_session_state(session), "{'sequence': {'a/frames': [[1, 3]], 'a/started': "
                                             "[true], 'b/frames': [[2, 4]], 'b/started': [true]}}");
}

TEST(it_takes_any_outer_axes)
{
    assert_runs(SHAPED("[]", "'sequence'"), "1", "[1, 1]");
    assert_runs(SHAPED("[]", "'sequence'"), "[[1, 2], [3, 4]]",
                "[[[1, 1], [1, 2]], [[3, 3], [3, 4]]]");
    assert_runs(TIME_MAJOR("[]", "'sequence'"), "[[1, 3], [2, 4]]",
                "[[[1, 1], [3, 3]], [[1, 2], [3, 4]]]");
}

TEST(channels_first_reverses_the_inner_axes)
{
    assert_runs("{'type': 'sequence', 'add_rank': false, 'out_data_format': 'channels_first'}",
                "[[[[1], [2], [3]]]]", "[[[[1], [2], [3]], [[1], [2], [3]]]]");
}

TEST(it_refuses_what_it_cannot_keep)
{
    assert_refused("{'type': 'sequence', 'add_rank': false}", "[1, 2]", "float32[2]");
    assert_refused("'sequence'", "['a']", "string");
    assert_refused("{'type': 'sequence', 'sequence_length': 2000000000}", "[[1, 2]]", "limit");
}

TEST(it_trains)
{
    const cgr_tensor *input = random_tensor(0, CGR_SHAPE(2, 4, 2, 3), 2);
    assert_trains("[{'type': 'dense', 'units': 2}, {'type': 'sequence', 'sequence_length': 3}, "
                  "{'type': 'dense', 'units': 1}]",
                  input);
    assert_trains("[{'type': 'dense', 'units': 2}, {'type': 'sequence', 'add_rank': false}, "
                  "{'type': 'dense', 'units': 1}]",
                  input);
}
