/* The fold options of a stack. */
#include "support/model.h"

#define SEQUENCES "'add_batch_rank': true, 'add_time_rank': true"
#define SPACE "'input_space': {'type': 'float', 'shape': [1], " SEQUENCES "}"
#define FOLD "'fold_time_rank': true"
#define UNFOLD "'unfold_time_rank': true"
#define STEPS "[[[1], [2], [3]], [[4], [5], [6]]]"
#define ROWS "[[1], [2], [3], [4], [5], [6]]"

TEST(a_fold_merges_batch_and_time)
{
    assert_runs("{" SPACE ", " FOLD "}", STEPS, ROWS);
    assert_runs("{" FOLD "}", STEPS, ROWS);
}

TEST(an_unfold_restores_them_on_every_leaf)
{
    assert_runs("{" SPACE ", " FOLD ", " UNFOLD
                ", 'layers': [{'type': 'select', 'inputs': {'x': '', 'y': ['']}}]}",
                STEPS, "{'x': " STEPS ", 'y': {'$tuple': [" STEPS "]}}");
}

TEST(every_leaf_of_a_nest_is_folded)
{
    assert_runs("{'input_space': {'type': 'dict', 'id': 'int', 'x': {'type': 'float', 'shape': "
                "[1]}, " SEQUENCES "}, " FOLD "}",
                "{'id': [[7, 8]], 'x': [[[1], [2]]]}", "{'id': [7, 8], 'x': [[1], [2]]}");
}

TEST(time_major_data_comes_back_time_major)
{
    cgr_model *model = load_spec("{'input_space': {'type': 'float', 'shape': [1], 'time_major': "
                                 "true, " SEQUENCES "}, " FOLD ", " UNFOLD "}");
    assert_made(model);
    const cgr_nest *result = run_method(model, NULL, STEPS);
    assert_value(result, STEPS);
    ck_assert(cgr_tensor_shape(result)->time_major);
    ck_assert_uint_eq(cgr_tensor_shape(result)->outer, 2);
}

TEST(a_method_replaces_the_stacks_options)
{
    cgr_model *model = load_spec("{" SPACE ", " FOLD ", 'api_methods': ['apply', {'api': 'plain', "
                                 "'fold_time_rank': false}, {'api': 'both', " UNFOLD "}]}");
    assert_made(model);
    assert_value(run_method(model, "apply", STEPS), ROWS);
    assert_value(run_method(model, "plain", STEPS), STEPS);
    assert_value(run_method(model, "both", STEPS), STEPS);
}

TEST(an_unfold_alone_takes_the_original_as_a_second_argument)
{
    assert_refused("[{'type': 'dense', 'units': 1}, {" UNFOLD "}]", NULL,
                   "input_before_time_rank_folding");
    assert_refused("{" UNFOLD "}", "{'$tuple': [" STEPS ", " STEPS "]}", "2 x 3", "[2,3,1]");
    assert_runs("{" UNFOLD ", 'layers': ['negate']}", "{'$tuple': [[[1], [2]], [[[0]], [[0]]]]}",
                "[[[-1]], [[-2]]]");
}

TEST(a_value_without_time_is_refused)
{
    assert_refused("{" FOLD "}", "[[1, 2]]", "batch and a time axis", "float32[1,2]");
    assert_refused("{" FOLD "}", "{'a': [[[1]]], 'late': [[[1], [2]]]}", "late", "[1,2,1]");
}
