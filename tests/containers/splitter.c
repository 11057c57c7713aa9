/* container-splitter. */
#include "support/model.h"

#define SPLITTER(options) "{'type': 'container-splitter', " options "}"

TEST(results_come_in_the_listed_order)
{
    assert_runs(SPLITTER("'_args': ['y', 'x']"), "{'x': [1], 'y': {'deep': [2]}}",
                "{'$tuple': [{'deep': [2]}, [1]]}");
    assert_runs(SPLITTER("'_args': [2, 0, 1]"), "{'$tuple': [[1], [2], [3]]}",
                "{'$tuple': [[3], [1], [2]]}");
    assert_runs(SPLITTER("'tuple_length': 2"), "{'$tuple': [[1], [2]]}", "{'$tuple': [[1], [2]]}");
}

TEST(split_into_dict_gives_keywords)
{
    cgr_model *model = load_spec(SPLITTER("'_args': ['y', 'x']"));
    assert_made(model);
    assert_value(run_method(model, "split_into_dict", "{'x': [1], 'y': [2]}"),
                 "{'x': [1], 'y': [2]}");
}

TEST(every_item_must_be_listed)
{
    assert_refused(SPLITTER("'_args': ['x', 'lost']"), "{'x': [1]}", "lost");
    assert_refused(SPLITTER("'_args': ['x']"), "{'x': [1], 'extra': [2]}", "extra");
    assert_refused(SPLITTER("'tuple_length': 2"), "{'$tuple': [[1], [2], [3]]}", "2", "3");
    assert_refused("['add', " SPLITTER("'_args': ['x']") "]", NULL, "container-splitter");
}

TEST(bad_options_are_refused_at_load)
{
    assert_refused("'container-splitter'", NULL, "_args or tuple_length");
    assert_refused(SPLITTER("'_args': []"), NULL, "#/_args");
    assert_refused(SPLITTER("'_args': ['x', 'x']"), NULL, "#/_args/1", "twice");
    assert_refused(SPLITTER("'_args': ['x', 0]"), NULL, "#/_args/1", "text");
    assert_refused(SPLITTER("'_args': [0, 2]"), NULL, "#/_args/1", "0 to 1");
    assert_refused(SPLITTER("'_args': [0, -1]"), NULL, "#/_args/1", "0 to 1");
    assert_refused(SPLITTER("'_args': [0, 0]"), NULL, "#/_args/1", "once");
    assert_refused(SPLITTER("'tuple_length': 2000000000"), NULL, "limit", "1000000");
}
