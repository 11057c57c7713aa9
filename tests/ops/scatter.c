#include "step.h"

#define USE(indices, updates, attributes)                                         \
    "{'inputs': [{'data': [[1, 2], [3, 4]]}, {'dtype': 'int64', 'data': " indices \
    "}, {'data': " updates "}], 'attributes': [" attributes                       \
    "], 'dy': {'data': [[1, 10], [100, 1000]]}}"
#define TWICE(kind) USE("[[1, -1]]", "[[5, 0]]", "1, 1, " #kind)

TEST(an_index_places_an_element_or_a_row)
{
    assert_step("scatter", USE("[[1], [0]]", "[[8], [9]]", "1"), "[[1, 8], [9, 4]]");
    assert_step("scatter", USE("[1]", "[[8, 9]]", "0"), "[[1, 2], [8, 9]]");
}

TEST(updates_of_one_place_come_in_order)
{
    assert_step("scatter", TWICE(0), "[[1, 0], [3, 4]]");
    assert_step("scatter", TWICE(1), "[[1, 7], [3, 4]]");
    assert_step("scatter", TWICE(2), "[[1, 0], [3, 4]]");
    assert_step("scatter", TWICE(3), "[[1, 0], [3, 4]]");
    assert_step("scatter", TWICE(4), "[[1, 5], [3, 4]]");
}

TEST(only_what_reaches_the_result_has_a_gradient)
{
    assert_gradient("scatter", TWICE(0), "{'$tuple': [[[1, 0], [100, 1000]], null, [[0, 10]]]}");
    assert_gradient("scatter", TWICE(2), "{'$tuple': [[[1, 0], [100, 1000]], null, [[0, 100]]]}");
    assert_gradient("scatter", TWICE(4), "{'$tuple': [[[1, 0], [100, 1000]], null, [[10, 0]]]}");
}

TEST(a_scatter_that_does_not_fit_fails)
{
    assert_step_fails("scatter", USE("[2]", "[[8, 9]]", "0"), "index 2", "below 2");
    assert_step_fails("scatter", USE("[1]", "[8]", "0"), "updates of float32[1,2]");
    assert_step_fails("scatter", USE("[1]", "[[8, 9]]", "1"), "axis 1");
    assert_step_fails("scatter", USE("[1]", "[[8, 9]]", "0, 0, 5"), "kind");
}
