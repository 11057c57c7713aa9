/* stack: its forms, its methods and its spaces. */
#include "support/model.h"

#include <cgraph/random.h>
#include <cgraph/text.h>

#define TIMES(n) "{'type': 'multiply', 'factor': " #n "}"
#define CODEC(a, b)                                          \
    "{'api_methods': [{'api': 'encode', 'function': " TIMES( \
        a) "}, {'api': 'decode', 'function': " TIMES(b) "}]}"
#define CODECS "'layers': [" CODEC(2, 3) ", " CODEC(5, 7) "]"

TEST(every_form_is_a_stack)
{
    assert_runs("['negate']", "[1]", "[-1]");
    assert_runs("{'layers': ['negate']}", "[1]", "[-1]");
    assert_runs("{'type': 'preprocessor_stack', 'layers': ['negate']}", "[1]", "[-1]");
    assert_runs("{'type': 'stack', '_args': ['negate', " TIMES(2) "]}", "[1]", "[-2]");
    assert_runs("[null, {}, []]", "[1]", "[1]");
    assert_refused("{'layers': ['abs'], '_args': ['abs']}", NULL, "#/_args", "not both");
}

PROPERTY(nesting_changes_nothing, 20)
{
    static const char *const layers[] = {"{'type': 'select', 'inputs': {'a': 'y', 'b': 'x'}}",
                                         "'negate'", "'subtract'", TIMES(3), "'identity'"};
    cgr_text spec = {.arena = arena, .error = &error};
    size_t depth = 0;
    cgr_text_format(&spec, "[");
    for (size_t i = 0; i < CGR_COUNT(layers); i++) {
        size_t opened = cgr_random_bits(seed, 2 * i) % 3;
        size_t closed = cgr_random_bits(seed, 2 * i + 1) % 3 % (depth + opened + 1);
        cgr_text_format(&spec, "%.*s%s%.*s, ", (int)opened, "[[", layers[i], (int)closed, "]]");
        depth += opened - closed;
    }
    cgr_text_format(&spec, "[]%.*s]", (int)depth, "]]]]]]]]]]");
    assert_runs(cgr_text_finish(&spec), "{'x': [5], 'y': [1]}", "[12]");
}

TEST(each_method_reaches_its_own_target)
{
    cgr_model *model =
        load_spec("{'api_methods': ['decode', ['forward', 'encode'], {'api': "
                  "'encode'}, {'api': 'back', 'component_api': 'decode'}], " CODECS "}");
    assert_made(model);
    assert_value(run_method(model, NULL, "[1]"), "[21]");
    assert_value(run_method(model, "forward", "[1]"), "[10]");
    assert_value(run_method(model, "encode", "[1]"), "[10]");
    assert_value(run_method(model, "back", "[1]"), "[21]");
    ck_assert_ptr_null(run_method(model, "apply", "[1]"));
    assert_says("apply", "forward");
}

TEST(call_and_preprocess_stand_for_apply)
{
    cgr_model *model = load_spec("{'api_methods': ['call'], 'layers': ['negate']}");
    assert_made(model);
    assert_value(run_method(model, "preprocess", "[1]"), "[-1]");
}

TEST(a_child_without_the_method_is_named_at_load)
{
    assert_refused("{'api_methods': ['encode'], 'layers': [{'type': 'abs', 'scope': 'size'}]}",
                   NULL, "size", "encode");
}

TEST(a_function_has_the_method_for_scope)
{
    cgr_model *model =
        load_spec("{'api_methods': [{'api': 'value', 'function': {'type': 'dense', 'units': 1}}]}");
    assert_made(model);
    assert_made(run_method(model, "value", "[[1]]"));
    ck_assert_ptr_nonnull(cgr_nest_get(cgr_model_parameters(model, arena, &error), "value/kernel"));
}

TEST(a_function_is_called_by_its_default_method)
{
    assert_runs("{'api_methods': [{'api': 'decode', 'function': " CODEC(2, 3) "}]}", "[1]", "[2]");
}

TEST(a_method_space_beats_the_spec_and_serves_an_outer_stack)
{
    const char *bytes = "{'$tensor': {'dtype': 'uint8', 'shape': [1], 'data': [3]}}";
#define METHODS \
    "'api_methods': [{'api': 'apply', 'input_space': {'type': 'int', 'dtype': 'uint8'}}]"
    assert_runs("{'input_space': 'float', " METHODS "}", "[3]", bytes);
    assert_runs("[[{" METHODS "}], 'identity']", "[3]", bytes);
}

TEST(bad_methods_are_refused_where_they_stand)
{
    assert_refused("{'api_methods': 'apply'}", NULL, "#/api_methods", "list");
    assert_refused("{'api_methods': []}", NULL, "#/api_methods", "one or more");
    assert_refused("{'api_methods': ['apply', 7]}", NULL, "#/api_methods/1", "7");
    assert_refused("{'api_methods': [['a', 'b', 'c']]}", NULL, "#/api_methods/0");
    assert_refused("{'api_methods': [{'api': 'a', 'funtion': 'abs'}]}", NULL, "function");
    assert_refused("{'api_methods': [{'function': 'abs'}]}", NULL, "#/api_methods/0", "api");
    assert_refused("{'api_methods': ['twin', 'twin']}", NULL, "twin");
}

TEST(num_inputs_is_checked)
{
    const char *spec = "{'layers': ['add'], 'num_inputs': 2}";
    assert_runs(spec, "{'$tuple': [[1], [2]]}", "[3]");
    assert_runs(spec, "{'x': [1], 'y': [2]}", "[3]");
    assert_refused(spec, "{'$tuple': [[1], [2], [3]]}", "num_inputs is 2", "tuple of 3");
    assert_refused(spec, "[1]", "num_inputs is 2");
    assert_runs("{'layers': ['add'], 'num_inputs': 1}", "{'x': [1], 'y': [2]}", "[3]");
}
