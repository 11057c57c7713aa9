#include "support/model.h"

#include <cgraph/plugin.h>

/* Returns its bound arguments, as a dict that holds one tuple. */
static const cgr_nest *show(cgr_call *call)
{
    const cgr_nest *bound =
        cgr_tuple_new(call->arena, call->argument_count, call->arguments, call->error);
    return cgr_dict_new(call->arena, 1, CGR_NAMES("bound"), &bound, call->error);
}

static const cgr_nest *give_up(cgr_call *call)
{
    (void)call;
    return NULL;
}

static cgr_status load_child(cgr_load *load)
{
    load->instance = cgr_load_child(load, cgr_nest_get(load->options, "child"), NULL);
    return load->instance ? CGR_OK : load->error->status;
}

static const cgr_nest *call_with_both(cgr_call *call)
{
    return cgr_dispatch_groups(call, call->instance, NULL, cgr_nest_item(call->value, 0),
                               cgr_nest_item(call->value, 1));
}

static const cgr_type show_type = CGR_TYPE(
    "show",
    .methods = CGR_METHODS(CGR_METHOD("apply", .call = show, .parameters = CGR_NAMES("a", "b", "c"),
                                      .optional = 2, .variadic = true, .nests = CGR_NAMES("c"))));
static const cgr_type pair_type =
    CGR_TYPE("pair", .methods = CGR_METHODS(CGR_METHOD(
                         "apply", .call = give_up, .returns = CGR_RETURNS_TUPLE,
                         .results = CGR_NAMES("outputs", "state"), .advice = "Drop the state.")));
static const cgr_type both_type =
    CGR_TYPE("both", .create = load_child,
             .options = CGR_OPTIONS(CGR_OPTION("child", CGR_OPTION_SPEC, CGR_REQUIRED, "")),
             .methods = CGR_METHODS(CGR_METHOD("apply", .call = call_with_both)));
CGR_PLUGIN(probes, .types = CGR_TYPES(&show_type, &pair_type, &both_type));

static void add_probes(void)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_probes, &error));
}

TEST(a_value_is_spread_over_parameters)
{
    add_probes();
    assert_runs("'show'", "1", "{'bound': {'$tuple': [1, null, null]}}");
    assert_runs("'show'", "{'c': {'k': 3}, 'a': 1}", "{'bound': {'$tuple': [1, null, {'k': 3}]}}");
    assert_runs("'show'", "{'$tuple': [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}",
                "{'bound': {'$tuple': [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}}");
}

TEST(a_mismatch_names_both_ends)
{
    add_probes();
    assert_refused("'show'", "null", "takes 1 or more arguments (a, optional b, optional c)",
                   "the input gives nothing");
    assert_refused("['abs', 'show']", "{'a': 1, 'z': 2}", "spec.json#/1: show (show)",
                   "abs (abs) returns the keywords a, z", "\"z\" is unknown");
    assert_refused("'show'", "{'a': {'k': 1}}", "\"a\" must be a tensor");
}

TEST(declarations_are_checked_through_nested_stacks_without_an_input)
{
    add_probes();
    assert_refused("[['pair'], [], [[{'type': 'softmax', 'scope': 'head'}]]]", NULL,
                   "spec.json#/2/0/0: stack-2/stack/head (softmax) takes 1 argument (inputs), but "
                   "stack/pair (pair) returns 2 (outputs, state). Drop the state.");
    assert_refused("{'type': 'both', 'child': ['pair', 'softmax']}", NULL, "stack/softmax");
}

TEST(c_may_pass_both_groups)
{
    add_probes();
    const char *spec = "{'type': 'both', 'child': 'show'}";
    assert_runs(spec, "{'$tuple': [{'$tuple': [1]}, {'c': 3}]}",
                "{'bound': {'$tuple': [1, null, 3]}}");
    assert_refused(spec, "{'$tuple': [{'$tuple': [1]}, {'a': 3}]}", "\"a\" is given twice");
    assert_refused("{'type': 'both', 'child': 'abs'}", "{'$tuple': [{'$tuple': [1]}, {'a': 3}]}",
                   "takes one nest");
}

TEST(a_method_that_fails_in_silence_is_still_named)
{
    add_probes();
    assert_refused("['pair']", "1", "pair (pair)", "no reason");
}
