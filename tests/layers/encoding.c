/* one-hot and quantile. */
#include "fixture.h"

TEST(one_hot_gives_zeros_out_of_range)
{
    assert_runs("{'type': 'one-hot', 'depth': 2}", TENSOR("int16", "[4]", "[1, 0, 2, -1]"),
                "[[0, 1], [1, 0], [0, 0], [0, 0]]");
    assert_refused("{'type': 'one-hot', 'depth': 2}", "[1]", "integers", "float32[1]");
}

TEST(quantile_gives_the_share_and_its_square)
{
    const char *spec = "{'type': 'quantile', 'boundaries': [0, 1, 1, 5]}";
    assert_runs(spec, TENSOR("float32", "[4]", "[-1, 0, 5, 'NaN']"),
                "[[0, 0], [0.25, 0.0625], [1, 1], ['NaN', 'NaN']]");
    assert_runs(spec, "{'n': " TENSOR("int64", "[1, 1]", "[1]") "}", "{'n': [[[0.75, 0.5625]]]}");
}

TEST(boundaries_are_a_flat_ascending_list)
{
    assert_refused("{'type': 'quantile', 'boundaries': [0, 2, 1]}", NULL, "boundaries/2",
                   "1 follows 2");
    assert_refused("{'type': 'quantile', 'boundaries': []}", NULL, "boundaries");
    assert_refused("{'type': 'quantile', 'boundaries': [[1]]}", NULL, "flat list");
}
