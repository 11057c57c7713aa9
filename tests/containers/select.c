/* select. */
#include "support/model.h"

TEST(it_builds_tuples_and_dicts_from_paths)
{
    assert_runs("{'type': 'select', 'inputs': {'one': 'pair/1', 'two': ['a~1b', 'pair/0']}}",
                "{'a/b': [1], 'pair': {'$tuple': [[2], [3]]}}",
                "{'one': [3], 'two': {'$tuple': [[1], [2]]}}");
}

TEST(a_missing_path_is_named)
{
    assert_refused("[{'type': 'select', 'inputs': 'obs/image', 'scope': 'eye'}]",
                   "{'obs': {'sound': [1]}}", "eye", "image");
}

TEST(its_wiring_is_checked_without_input)
{
    assert_refused("[{'type': 'select', 'inputs': ['x', 'y', 'z']}, 'subtract']", NULL, "select",
                   "subtract");
    assert_refused("[{'type': 'select', 'inputs': {'x': ''}}, {'type': 'select', 'inputs': 'why'}]",
                   NULL, "select-1", "why");
}

TEST(the_check_sees_through_layers_that_act_on_each_leaf)
{
    assert_refused("[{'type': 'select', 'inputs': ['x', 'y', 'z']}, 'abs', 'subtract']", NULL,
                   "abs (abs) returns 3");
}

TEST(the_check_makes_up_no_shape)
{
    assert_refused("['softmax', {'type': 'select', 'inputs': 'x'}]", NULL, "no \"x\" in a tensor");
}

TEST(a_tuple_may_be_spelled_as_in_a_value)
{
    assert_runs("[{'type': 'select', 'inputs': {'$tuple': ['y', 'x']}}, 'subtract']",
                "{'x': [1], 'y': [5]}", "[4]");
}

TEST(it_makes_no_key_that_json_reserves)
{
    assert_refused("{'type': 'select', 'inputs': [{'$error': ''}]}", NULL, "#/inputs/0", "$error");
    assert_refused("{'type': 'select', 'inputs': {'$tuple': ''}}", NULL, "#/inputs", "$tuple");
    assert_refused("{'type': 'select', 'inputs': {'$tuple': [], 'a': ''}}", NULL, "$tuple");
}
