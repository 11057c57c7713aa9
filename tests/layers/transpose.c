/* transpose and rank-reinterpreter. */
#include "fixture.h"

TEST(transpose_swaps_the_first_two_axes)
{
    assert_runs("'transpose'", "{'a': [[1, 2, 3], [4, 5, 6]], 'b': [[[1, 2]], [[3, 4]]]}",
                "{'a': [[1, 4], [2, 5], [3, 6]], 'b': [[[1, 2], [3, 4]]]}");
    assert_refused("'transpose'", "[1, 2]", "two axes", "float32[2]");
}

static const cgr_shape *result_shape(const char *spec)
{
    return cgr_tensor_shape(cgr_session_outputs(session_like(spec, "[[1, 2], [3, 4]]")));
}

TEST(transpose_labels_its_result)
{
    ck_assert(result_shape(SHAPED("[]", "'transpose'"))->time_major);
    ck_assert(!result_shape(TIME_MAJOR("[]", "'transpose'"))->time_major);
    ck_assert(!result_shape(SHAPED("[]", "{'type': 'transpose', 'output_is_time_major': false}"))
                   ->time_major);
}

TEST(reinterpreting_changes_the_outer_axes)
{
    assert_runs("[{'type': 'rank-reinterpreter', 'batch_rank': 0, 'time_rank': 1}, {'type': "
                "'reshape', 'flatten': true}]",
                "[[1, 2]]", "[[[1], [2]]]");
    ck_assert(result_shape("{'type': 'rank-reinterpreter', 'batch_rank': 1, 'time_rank': 0}")
                  ->time_major);
    ck_assert_uint_eq(
        result_shape(SHAPED("[]", "{'type': 'rank-reinterpreter', 'batch_rank': 0}"))->outer, 1);
}

TEST(outer_axes_must_lead)
{
    assert_refused("{'type': 'rank-reinterpreter', 'batch_rank': 1}", NULL, "leading axes");
    assert_refused("{'type': 'rank-reinterpreter', 'batch_rank': 0, 'time_rank': 0}", NULL,
                   "leading axes");
    assert_refused("{'type': 'rank-reinterpreter', 'batch_rank': 0, 'time_rank': 1}", "[1]",
                   "float32[1]");
}
