/* The paths that each container gives its children. Saved models depend on them. */
#include "support/model.h"

#include <cgraph/component.h>

#define UNIT "{'type': 'dense', 'units': 1, 'biases_spec': false}"

/* `paths` are those of the components below the root, in the order of their making. */
static void assert_paths(const char *spec, const char *paths)
{
    cgr_model *model = load_spec(spec);
    assert_made(model);
    cgr_text text = {.arena = arena, .error = &error};
    for (size_t i = 1; cgr_model_component(model, i); i++)
        cgr_text_format(&text, "%s%s", i > 1 ? " " : "",
                        cgr_component_path(cgr_model_component(model, i)));
    ck_assert_str_eq(cgr_text_finish(&text), paths);
}

TEST(keys_and_tuple_indices_are_scopes)
{
    assert_paths("{'type': 'nest-map', 'layers': {'a/b': 'abs', 'c': ['abs'], 'd': {'type': 'abs', "
                 "'scope': 'own'}}}",
                 "a~1b c c/abs own");
    assert_paths("{'type': 'nest-map', 'layers': {'$tuple': ['abs', ['abs']]}}", "0 1 1/abs");
    assert_paths("{'type': 'dict-preprocessor-stack', 'preprocessors': {'a': {'b': ['abs']}}}",
                 "a a/b a/b/abs");
}

TEST(routes_in_a_list_are_named_by_type)
{
    assert_paths("{'type': 'parallel', 'branches': ['abs', {'inputs': '', 'layer': 'abs'}, []], "
                 "'combine': ['add']}",
                 "abs abs-1 stack combine combine/add");
    assert_paths("{'type': 'multi-input-stream-nn', 'input_network_specs': [[], []], "
                 "'post_network_spec': ['abs']}",
                 "stack stack-1 concat post_network_spec post_network_spec/abs");
}

TEST(a_step_is_named_by_its_first_output)
{
    assert_paths("{'type': 'graph', 'outputs': 'a', 'steps': [{'inputs': 'input', 'layer': "
                 "['abs'], 'outputs': 'a'}, "
                 "{'inputs': 'a', 'layer': 'abs', 'outputs': ['_', 'b', 'c']}, {'inputs': 'b', "
                 "'layer': 'abs', 'outputs': '_'}]}",
                 "a a/abs b abs");
}

TEST(copies_are_numbered)
{
    assert_paths("{'type': 'repeater', 'repeats': 3, 'sub_component': 'abs'}", "0 1 2");
    assert_paths("{'type': 'residual', 'residual_unit': ['abs']}", "0 0/abs 1 1/abs add");
    assert_paths("{'type': 'repeater', 'components': {'cell': " UNIT
                 "}, 'sub_component': {'ref': 'cell'}}",
                 "cell");
}

TEST(other_options_give_their_name)
{
    assert_paths("{'type': 'batch-apply', 'sub_component': 'abs'}", "sub_component");
    assert_paths("{'type': 'value-function', 'network_spec': [" UNIT "]}",
                 "network_spec network_spec/dense dense");
}

TEST(made_layers_are_named_as_in_a_list)
{
    assert_paths("{'type': 'encoding-network', 'preprocessing_layers': [" UNIT
                 "], 'preprocessing_combiner': 'concat', "
                 "'conv_layer_params': [[1, 1, 1]], 'fc_layer_params': [2, 2, 2], "
                 "'dropout_layer_params': [null, 0.5, 0]}",
                 "dense preprocessing_combiner conv2d dense-1 dense-2 dropout dense-3");
}

TEST(copies_of_a_spec_with_a_scope_are_numbered)
{
    assert_paths(
        "{'type': 'repeater', 'repeats': 3, 'sub_component': {'type': 'abs', 'scope': 'unit'}}",
        "unit unit-1 unit-2");
    assert_paths("{'type': 'residual', 'residual_unit': {'scope': 'unit', 'layers': ['abs']}}",
                 "unit unit/abs unit-1 unit-1/abs add");
}
