/* multi-input-stream-nn. */
#include "support/model.h"

#define STREAMS(options) "{'type': 'multi-input-stream-nn', 'input_network_specs': " options "}"

TEST(a_dict_is_joined_in_key_order_without_unlisted_keys)
{
    assert_runs(STREAMS("{'b': ['negate'], 'a': []}"), "{'a': [[1]], 'b': [[2, 3]], 'c': [[4]]}",
                "[[1, -2, -3]]");
    assert_refused(STREAMS("{'speed': []}"), "{'sped': [[1]]}", "missing key \"speed\"");
}

TEST(a_tuple_is_joined_in_order_and_passed_on)
{
    assert_runs(STREAMS("[['negate'], []], 'post_network_spec': ['negate']"),
                "{'$tuple': [[[1]], [[2]]]}", "[[1, -2]]");
    assert_refused(STREAMS("[[], []]"), "{'$tuple': [[[1]]]}", "a tuple of 2", "a tuple of 1");
}

TEST(a_streams_state_is_not_joined)
{
    const cgr_nest *result = run_spec(STREAMS("{'a': [{'type': 'lstm', 'units': 3}], 'b': []}"),
                                      "{'a': [[[1], [2]]], 'b': [[[3], [4]]]}");
    assert_made(result);
    ck_assert_str_eq(cgr_nest_label(result).text, "float32[1,2,4]");
}

TEST(it_needs_a_stream)
{
    assert_refused(STREAMS("{}"), NULL, "#/input_network_specs", "empty");
}
