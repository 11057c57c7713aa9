/* parallel. */
#include "support/model.h"

#define PARALLEL(options) "{'type': 'parallel', 'branches': " options "}"

TEST(a_plain_branch_gets_the_whole_input)
{
    assert_runs(PARALLEL("['negate', [], {'layer': 'abs'}]"), "[-2]",
                "{'$tuple': [[2], [-2], [2]]}");
    assert_runs(PARALLEL("{'$tuple': ['negate', []]}"), "[2]", "{'$tuple': [[-2], [2]]}");
}

TEST(a_route_gets_what_it_selects)
{
    assert_runs(PARALLEL("{'gap': {'inputs': {'a': 'y', 'b': 'x/0'}, 'layer': 'subtract'}, "
                         "'same': {'type': 'select', 'inputs': 'y'}}"),
                "{'x': {'$tuple': [[1]]}, 'y': [5], 'unused': [0]}", "{'gap': [4], 'same': [5]}");
}

TEST(combine_takes_the_results_by_position_or_name)
{
    assert_runs(PARALLEL("[[], 'negate'], 'combine': 'subtract'"), "[3]", "[6]");
    assert_runs(PARALLEL("{'b': [], 'a': 'negate'}, 'combine': 'subtract'"), "[3]", "[-6]");
    assert_refused(PARALLEL("{'a': [], 'gain': []}, 'combine': 'subtract'"), NULL, "#/combine",
                   "gain");
}

TEST(a_route_to_nowhere_names_both_places)
{
    assert_refused(PARALLEL("{'eye': {'inputs': 'obs/imag', 'layer': 'abs'}}"),
                   "{'obs': {'image': [1]}}", "spec.json", "branches/eye", "obs/imag",
                   "did you mean \"image\"");
    ck_assert_int_eq(error.status, CGR_ERROR_BUILD);
}

TEST(malformed_routes_are_refused)
{
    assert_refused(PARALLEL("7"), NULL, "#/branches");
    assert_refused(PARALLEL("[{'inputs': 'x'}]"), NULL, "#/branches/0", "layer is required");
    assert_refused(PARALLEL("[{'input': 'x', 'layer': 'abs'}]"), NULL, "did you mean \"inputs\"");
    assert_refused(PARALLEL("[{'inputs': 3, 'layer': 'abs'}]"), NULL, "#/branches/0/inputs");
}
