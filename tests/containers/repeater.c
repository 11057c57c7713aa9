/* repeater and residual. */
#include "support/model.h"

#define TRIPLE "{'type': 'multiply', 'factor': 3}"

TEST(a_repeater_chains_its_copies)
{
    assert_runs("{'type': 'repeater', 'sub_component': " TRIPLE "}", "[1]", "[9]");
    assert_runs("{'type': 'repeater', 'repeats': 3, 'sub_component': {'type': 'select', 'inputs': "
                "['1', '0']}}",
                "{'$tuple': [[1], [2]]}", "{'$tuple': [[2], [1]]}");
}

TEST(a_repeater_calls_the_named_method)
{
    assert_runs("{'type': 'repeater', 'api_method_name': 'grow', 'sub_component': "
                "{'api_methods': ['apply', {'api': 'grow', 'function': " TRIPLE "}]}}",
                "[1]", "[9]");
    assert_refused("{'type': 'repeater', 'api_method_name': 'grow', 'sub_component': 'abs'}", NULL,
                   "grow");
}

TEST(copies_must_fit_one_another)
{
    assert_refused("{'type': 'repeater', 'sub_component': 'subtract'}", NULL, "0 (subtract)",
                   "1 (subtract)");
}

TEST(repeats_stop_at_the_limit_on_components)
{
    assert_refused("{'type': 'repeater', 'repeats': 2147483647, 'sub_component': 'abs'}", NULL,
                   "100000");
}

TEST(a_residual_skips_all_copies_and_then_activates)
{
    assert_runs("{'type': 'residual', 'residual_unit': " TRIPLE "}", "[[1, -2]]", "[[10, -20]]");
    assert_runs("{'type': 'residual', 'residual_unit': " TRIPLE ", 'repeats': 1, "
                "'activation': 'lrelu', 'activation_params': [0.5]}",
                "[[1, -2]]", "[[4, -4]]");
}

TEST(a_residual_refuses_what_it_cannot_add)
{
    assert_refused(
        "[{'type': 'residual', 'scope': 'block', 'residual_unit': {'type': 'dense', 'units': 2}}]",
        "[[1, 2, 3]]", "spec.json#/0", "block", "[1,3]", "[1,2]");
    assert_refused("{'type': 'residual', 'residual_unit': {'type': 'select', 'inputs': ['', '']}}",
                   NULL, "residual_unit must return one tensor");
    assert_refused("{'type': 'residual', 'residual_unit': 'abs', 'activation': 'rlu'}", NULL,
                   "#/activation", "relu");
}
