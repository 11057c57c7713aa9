/* concat. */
#include "support/model.h"

TEST(leaves_join_in_key_order)
{
    assert_runs("'concat'", "{'z': [[4]], 'a': {'$tuple': [[[1, 2]], [[3]]]}}", "[[1, 2, 3, 4]]");
}

TEST(a_leaf_with_outer_axes_only_is_a_column)
{
    assert_runs("'concat'", "{'a': [1, 2], 'b': [[3, 4], [5, 6]]}", "[[1, 3, 4], [2, 5, 6]]");
    assert_runs("'concat'", "[1, 2]", "[[1], [2]]");
}

TEST(dict_keys_choose_and_order)
{
    const char *spec = "{'type': 'concat-layer', 'dict_keys': ['z', 'a/b']}";
    assert_runs(spec, "{'a/b': [[1]], 'unused': [[2]], 'z': [[3]]}", "[[3, 1]]");
    assert_refused(spec, "{'z': [[3]]}", "dict_keys", "a/b");
    assert_refused(spec, "[[3]]", "dict_keys", "float32[1,1]");
    assert_refused("[{'type': 'concat', 'dict_keys': []}]", NULL, "#/0/dict_keys");
}

TEST(axis_counts_from_either_end)
{
    const char *input = "{'a': [[[1, 2]]], 'b': [[[3, 4]]]}";
    assert_runs("{'type': 'concat', 'axis': 1}", input, "[[[1, 2], [3, 4]]]");
    assert_runs("{'type': 'concat', 'axis': -2}", input, "[[[1, 2], [3, 4]]]");
    assert_refused("{'type': 'concat', 'axis': 3}", input, "axis is 3");
    assert_refused("{'type': 'concat', 'axis': -4}", input, "axis is -4");
}

TEST(only_unlike_dtypes_become_float32)
{
    assert_runs("'concat'", "{'a': [true], 'b': [false]}",
                "{'$tensor': {'dtype': 'bool', 'shape': [1, 2], 'data': [true, false]}}");
    assert_runs("'concat'", "{'a': [true], 'b': [2.5]}",
                "{'$tensor': {'dtype': 'float32', 'shape': [1, 2], 'data': [1, 2.5]}}");
    assert_runs("'concat'", "{'a': ['x'], 'b': ['y']}", "[['x', 'y']]");
}

TEST(the_leaf_that_does_not_join_is_named)
{
    assert_refused("'concat'", "{'flat': [[1]], 'obs': {'image': [[[1]]]}}", "obs/image",
                   "float32[1,1]", "float32[1,1,1]");
}

TEST(an_activation_is_accepted_and_unused)
{
    assert_runs("{'type': 'concat', 'activation': 'relu'}", "{'a': [-1], 'b': [2]}", "[[-1, 2]]");
}
