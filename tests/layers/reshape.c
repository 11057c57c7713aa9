/* reshape. */
#include "fixture.h"

#define FLATTEN "{'type': 'reshape', 'flatten': true"

TEST(new_shape_leaves_the_outer_axes)
{
    assert_runs("{'type': 'reshape', 'new_shape': [2, 1]}", "[[1, 2], [3, 4]]",
                "[[[1], [2]], [[3], [4]]]");
    assert_runs(SHAPED("[1]", "{'type': 'reshape', 'new_shape': []}"), "[[[1], [2]]]", "[[1, 2]]");
    assert_runs("{'type': 'reshape', 'new_shape': {'a/b': [1, 2]}}",
                "{'a': {'b': [[1, 2]]}, 'c': [[3]]}", "{'a': {'b': [[[1, 2]]]}, 'c': [[3]]}");
    assert_refused("{'type': 'reshape', 'new_shape': [3]}", "[[1, 2]]", "float32[1,2]",
                   "float32[1,3]");
}

TEST(flatten_makes_one_inner_axis)
{
    assert_runs(FLATTEN "}", "[[[1, 2], [3, 4]]]", "[[1, 2, 3, 4]]");
    assert_runs(FLATTEN "}", "[1, 2]", "[[1], [2]]");
}

TEST(flatten_makes_categories_one_hot)
{
    const char *ids = TENSOR("int32", "[1, 2]", "[1, 5]");
    assert_runs(FLATTEN ", 'flatten_categories': 2}", ids, "[[0, 1, 0, 0]]");
    assert_runs(FLATTEN ", 'flatten_categories': false}", ids, ids);
    assert_runs(
        FLATTEN
        ", 'flatten_categories': true, 'input_space': {'type': 'int', 'high': 3, 'shape': [2]}}",
        "[[2, 0]]", "[[0, 0, 1, 1, 0, 0]]");
    assert_runs(FLATTEN ", 'flatten_categories': {'a': 2}, 'input_space': {'type': 'dict', 'a': "
                        "'int', 'b': 'int'}}",
                "{'a': [1], 'b': [7]}", "{'a': [[0, 1]], 'b': [[7]]}");
    assert_refused(FLATTEN "}", ids, "flatten_categories", "int32[1,2]");
    assert_refused(FLATTEN ", 'flatten_categories': true}", ids, "high");
}

TEST(time_folds_and_unfolds_by_a_number)
{
    assert_runs("{'type': 'reshape', 'fold_time_rank': true}", "[[[1], [2]], [[3], [4]]]",
                "[[1], [2], [3], [4]]");
    assert_runs("{'type': 'reshape', 'unfold_time_rank': 3}", "[1, 2, 3, 4, 5, 6]",
                "[[1, 2, 3], [4, 5, 6]]");
    assert_runs("{'type': 'reshape', 'unfold_time_rank': 3, 'time_major': true}",
                "[1, 2, 3, 4, 5, 6]", "[[1, 2], [3, 4], [5, 6]]");
    assert_refused("{'type': 'reshape', 'unfold_time_rank': 2}", "[1, 2, 3]", "multiple of 2");
    assert_refused("{'type': 'reshape', 'fold_time_rank': true}", "[1]", "time axis");
}

#define UNFOLD FLATTEN ", 'unfold_time_rank': true}"

TEST(time_unfolds_like_a_second_argument)
{
    assert_runs(
        "[{'type': 'parallel', 'branches': {'inputs': {'type': 'reshape', 'fold_time_rank': true}, "
        "'input_before_time_rank_folding': 'identity'}}, " UNFOLD "]",
        "{'a': [[1, 2, 3], [4, 5, 6]]}", "{'a': [[[1], [2], [3]], [[4], [5], [6]]]}");
    assert_refused(UNFOLD, "{'$tuple': [[1], [[0, 0]]]}", "1 x 2", "float32[1,1]");
    assert_refused(UNFOLD, "{'$tuple': [[1, 2], [0, 0]]}", "input_before_time_rank_folding");
    assert_refused(UNFOLD, "[1, 2]", "takes 2");
}

TEST(bad_options_are_refused_at_load)
{
    assert_refused("{'type': 'reshape', 'new_shape': [2, 0]}", NULL, "new_shape");
    assert_refused("{'type': 'reshape', 'new_shape': {'a': 2}}", NULL, "new_shape");
    assert_refused(FLATTEN ", 'new_shape': [2]}", NULL, "new_shape", "flatten");
    assert_refused(FLATTEN ", 'flatten_categories': 2.5}", NULL, "flatten_categories");
    assert_refused("{'type': 'reshape', 'fold_time_rank': true, 'unfold_time_rank': 2}", NULL,
                   "unfold_time_rank");
}

TEST(a_path_may_be_rooted_and_must_name_a_tensor)
{
    const char *spec = "{'type': 'reshape', 'new_shape': {'/a': []}}";
    assert_runs(spec, "{'a': [[1]]}", "{'a': [1]}");
    assert_refused(spec, "{'b': [[1]]}", "new_shape", "a dict of b");
    assert_refused(spec, "{'a': {'b': [[1]]}}", "new_shape", "needs a tensor");
}
