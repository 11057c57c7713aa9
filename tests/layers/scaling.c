/* affine and standardize. */
#include "fixture.h"

TEST(affine_takes_numbers_or_arrays)
{
    assert_runs("'affine'", TENSOR("int32", "[1]", "[3]"), TENSOR("float32", "[1]", "[3]"));
    assert_runs("{'type': 'affine', 'scale': 2, 'offset': 1}", "{'a': [1], 'b': [[2]]}",
                "{'a': [3], 'b': [[5]]}");
    assert_runs("{'type': 'affine', 'scale': [2, 3]}", "[[1, 1], [2, 2]]", "[[2, 3], [4, 6]]");
    assert_runs("{'type': 'affine', 'scale': 2, 'offset': [[0], [1]]}", "[[[1, 2], [3, 4]]]",
                "[[[2, 4], [7, 9]]]");
}

TEST(standardize_divides_by_the_deviation_and_clips)
{
    assert_runs("{'type': 'standardize', 'mean': [1, 2], 'variance': [4, 0.25], 'clip': 5}",
                "[[3, 10], [0, -10]]", "[[1, 5], [-0.5, -5]]");
    assert_runs("{'type': 'standardize', 'mean': 0, 'variance': 0, 'epsilon': 4}", "[6]", "[3]");
}

TEST(a_large_mean_costs_no_digits)
{
    assert_runs("{'type': 'standardize', 'mean': 1000000, 'variance': 9}", "[1000001]",
                "[0.3333333]");
}

TEST(impossible_statistics_are_refused)
{
    assert_refused("{'type': 'standardize', 'mean': 0, 'variance': [1, -1]}", NULL, "variance",
                   "element 1");
    assert_refused("{'type': 'standardize', 'mean': 0, 'variance': 0, 'epsilon': 0}", NULL,
                   "above 0");
    assert_refused("{'type': 'standardize', 'mean': 0, 'variance': 1, 'clip': 0}", NULL, "clip");
    assert_refused("{'type': 'standardize', 'mean': [1, 2], 'variance': [1, 2, 3]}", NULL, "mean",
                   "variance");
    assert_refused("{'type': 'affine', 'scale': []}", NULL, "scale");
    assert_refused("{'type': 'affine', 'scale': [1, 2]}", "[[1, 2, 3]]", "float32[1,3]",
                   "float32[2]");
}

TEST(clip_takes_a_limit_for_each_element)
{
    const char *spec = "{'type': 'clip', 'min': [-1, 0], 'max': [1, 5]}";
    assert_runs(spec, "[[-3, 9], [2, -1], [0.5, 4]]", "[[-1, 5], [1, 0], [0.5, 4]]");
    assert_runs(spec, TENSOR("float32", "[1, 2]", "['NaN', 'NaN']"), "[['NaN', 'NaN']]");
    assert_runs("{'type': 'clip', 'max': [1, 5]}", "[[-3, 9]]", "[[0, 5]]");
    assert_refused(spec, "[[1]]", "more limits", "float32[1,1]");
    assert_refused(spec, "[[1, 2, 3]]", "float32[1,3]");
    assert_refused("{'type': 'clip', 'min': [0, 2]}", NULL, "exceed", "element 1");
    assert_refused("{'type': 'clip', 'min': [[0], [0]], 'max': [1, 1]}", NULL, "shaped like min");
    assert_refused("{'type': 'clip', 'min': []}", NULL, "min", "one number or more");
    assert_trains("[{'type': 'dense', 'units': 2}, {'type': 'clip', 'min': [-9, 5], 'max': 9}]",
                  random_tensor(0, CGR_SHAPE(2, 3), 1));
}
