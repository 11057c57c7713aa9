/* nest-map. */
#include "support/model.h"

#define SPLIT \
    "[{'type': 'nest-map', 'scope': 'split', 'layers': {'pair': 'subtract', 'solo': 'negate'}}]"
#define PAIR "'pair': {'$tuple': [[5], [2]]}"

TEST(each_layer_gets_its_subtree)
{
    assert_runs(SPLIT, "{" PAIR ", 'solo': [4]}", "{'pair': [3], 'solo': [-4]}");
    assert_runs("{'type': 'nest-map', 'layers': {'$tuple': ['negate', null]}}",
                "{'$tuple': [[1], {'x': [2]}]}", "{'$tuple': [[-1], {'x': [2]}]}");
}

TEST(keys_are_literal)
{
    assert_runs("{'type': 'nest-map', 'layers': {'~': 'abs', 'a/b': 'negate', 'type': 'abs'}}",
                "{'~': [-1], 'a/b': [2], 'type': [-3]}", "{'~': [1], 'a/b': [-2], 'type': [3]}");
}

TEST(the_structure_must_match)
{
    assert_refused(SPLIT, "{" PAIR "}", "spec.json#/0", "split", "missing key \"solo\"");
    ck_assert_int_eq(error.status, CGR_ERROR_BUILD);
    assert_refused(SPLIT, "{" PAIR ", 'solo': [4], 'spare': [1]}", "split", "extra key \"spare\"");
    assert_refused(SPLIT, "{'$tuple': [[1], [2]]}", "split", "a tuple of 2");
}

TEST(it_is_checked_without_input)
{
    assert_refused("[{'type': 'select', 'inputs': {'x': ''}}, " SPLIT "]", NULL, "extra key \"x\"");
    assert_refused("[" SPLIT ", 'subtract']", NULL, "split", "subtract", "pair");
}

TEST(layers_are_an_object_or_a_tuple)
{
    assert_refused("{'type': 'nest-map', 'layers': ['abs']}", NULL, "#/layers", "$tuple");
    assert_refused("{'type': 'nest-map', 'layers': {'$tuple': [], 'x': 'abs'}}", NULL, "only key");
    assert_refused("{'type': 'nest-map', 'layers': {'$tuple': 3}}", NULL, "hold a list");
}
