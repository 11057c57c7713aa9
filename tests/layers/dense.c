/* dense. */
#include "support/model.h"

#define LITERAL "'units': 3, 'weights_spec': [[1, 2, 3], [4, 5, 6]], 'biases_spec': [0.5, 0, -1]"

TEST(it_multiplies_and_adds)
{
    assert_runs("{'type': 'dense', " LITERAL "}", "[[1, 0], [1, -1]]",
                "[[1.5, 2, 2], [-2.5, -3, -4]]");
}

TEST(it_works_on_the_last_axis_alone)
{
    assert_runs("{'type': 'fc', " LITERAL "}", "[[[1, 0], [0, 1]]]",
                "[[[1.5, 2, 2], [4.5, 5, 5]]]");
    assert_runs("{'type': 'Dense_Layer', 'input_space': {'type': 'float', 'shape': [2]}, " LITERAL
                "}",
                "[1, 0]", "[1.5, 2, 2]");
}

TEST(it_takes_any_numbers)
{
    assert_runs("{'type': 'dense', " LITERAL "}", "[[true, false]]", "[[1.5, 2, 2]]");
    assert_refused("{'type': 'dense', 'units': 1}", "[['x']]", "string");
}

TEST(positional_options_are_units_weights_and_biases)
{
    assert_runs("{'type': 'dense', '_args': [2, 3, 1]}", "[[1, 1]]", "[[7, 7]]");
}

TEST(it_refuses_a_bare_batch)
{
    assert_refused("[{'type': 'dense', 'units': 1, 'scope': 'head'}]", "[1, 2]", "head",
                   "float32[2]");
}

TEST(a_listed_kernel_must_fit_the_input)
{
    assert_refused("[{'type': 'dense', " LITERAL "}]", "[[1, 2, 3]]", "kernel", "[2,3]", "[3,3]");
}

TEST(rows_without_features_are_refused)
{
    assert_refused("{'type': 'dense', 'units': 2}", "[[]]", "one feature or more", "[0,2]");
}
