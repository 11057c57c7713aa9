/* container-merger. */
#include "support/model.h"

#define MERGER(options) "{'type': 'container-merger', " options "}"
#define ARGUMENTS "{'$tuple': [[1], {'$tuple': [[2], [3]]}]}"

TEST(keys_give_a_dict)
{
    cgr_model *model = load_spec(MERGER("'_args': ['y', 'x']"));
    assert_made(model);
    assert_value(run_method(model, NULL, ARGUMENTS), "{'x': {'$tuple': [[2], [3]]}, 'y': [1]}");
    assert_value(run_method(model, "merge", "{'x': [1], 'y': [2]}"), "{'x': [1], 'y': [2]}");
}

TEST(a_count_or_is_tuple_gives_a_tuple)
{
    assert_runs(MERGER("'_args': [2]"), ARGUMENTS, ARGUMENTS);
    assert_runs(MERGER("'is_tuple': true"), ARGUMENTS, ARGUMENTS);
    assert_runs(MERGER("'_args': ['y', 'x'], 'is_tuple': true"), "{'x': [1], 'y': [2]}",
                "{'$tuple': [[2], [1]]}");
}

TEST(tuples_can_be_spliced)
{
    assert_runs(MERGER("'_args': [2], 'merge_tuples_into_one': true"), ARGUMENTS,
                "{'$tuple': [[1], [2], [3]]}");
    assert_runs(MERGER("'merge_tuples_into_one': true"), ARGUMENTS, "{'$tuple': [[1], [2], [3]]}");
}

TEST(its_arity_is_checked_without_input)
{
    assert_refused("['add', " MERGER("'_args': [2]") "]", NULL, "add", "container-merger");
}

TEST(bad_options_are_refused_at_load)
{
    assert_refused("'container-merger'", NULL, "_args");
    assert_refused(MERGER("'_args': [0]"), NULL, "#/_args/0", "positive");
    assert_refused(MERGER("'_args': [1.5]"), NULL, "#/_args/0", "positive");
    assert_refused(MERGER("'_args': [2, 3]"), NULL, "#/_args/0", "text");
    assert_refused(MERGER("'_args': ['x', 'x']"), NULL, "#/_args/1", "twice");
}

TEST(it_makes_no_key_that_json_reserves)
{
    assert_refused("{'type': 'container-merger', '_args': ['$tuple']}", NULL, "#/_args/0",
                   "$tuple");
}
