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
