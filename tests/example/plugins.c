/* The example plugins, loaded from their files as a user would. */
#include "support/model.h"

#define EXAMPLES BUILD_DIR "/plugins/example/.libs/"

static void load_examples(void)
{
    assert_ok(cgr_registry_load(test_registry(), EXAMPLES "cube.so", &error));
    assert_ok(cgr_registry_load(test_registry(), EXAMPLES "blocks.so", &error));
}

TEST(they_are_not_among_the_standard_plugins)
{
    assert_refused("'cube'", NULL, "cube");
}

TEST(cube_stacks_with_the_standard_layers)
{
    load_examples();
    assert_runs("'cube'", "[[2, -3]]", "[[8, -27]]");
    assert_runs("['negate', {'type': 'cube', 'scale': 0.5}, 'abs']", "[[2, -3]]", "[[4, 13.5]]");
    assert_refused("{'type': 'cube', 'scael': 2}", NULL, "scael", "scale");
}

TEST(signs_returns_a_tuple_or_a_dict)
{
    load_examples();
    cgr_model *model = load_spec("'signs'");
    assert_made(model);
    assert_value(run_method(model, NULL, "[2, -3]"), "{'$tuple': [[2, 0], [0, 3]]}");
    assert_value(run_method(model, "named", "[2, -3]"), "{'positive': [2, 0], 'negative': [0, 3]}");
}

TEST(signs_declares_its_results)
{
    load_examples();
    assert_runs("['signs', 'subtract']", "[2, -3]", "[2, -3]");
    assert_refused("['signs', 'softmax']", NULL, "signs", "softmax");
}

TEST(gated_calls_both_children)
{
    load_examples();
    assert_runs("{'type': 'gated', 'value': 'cube', 'gate': {'type': 'multiply', 'factor': 0}}",
                "[[2, 4]]", "[[4, 32]]");
    assert_refused("[{'type': 'gated', 'value': 'abs', 'gate': 'subtract'}]", "[1]", "gated/gate");
}
