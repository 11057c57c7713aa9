#include "support/model.h"

#include <cgraph/component.h>

static const char *paths_of(const cgr_model *model)
{
    assert_made(model);
    cgr_text text = {.arena = arena, .error = &error};
    for (size_t i = 1; cgr_model_component(model, i); i++)
        cgr_text_format(&text, "%s ", cgr_component_path(cgr_model_component(model, i)));
    return cgr_text_finish(&text);
}

TEST(default_scopes_are_numbered_past_names_in_use)
{
    ck_assert_str_eq(paths_of(load_spec("['abs', 'ABS', {'type': 'negate', 'scope': 'abs-1'}, "
                                        "['abs'], {'type': 'abs', 'scope': 'a/b'}]")),
                     "abs abs-2 abs-1 stack stack/abs a~1b ");
}

TEST(a_ref_never_changes_another_components_path)
{
    ck_assert_str_eq(paths_of(load_spec(
                         "{'components': {'abs': 'negate'}, 'layers': [[{'ref': 'abs'}, 'abs']]}")),
                     "stack abs stack/abs ");
}

TEST(bad_scopes_and_refs_are_refused)
{
    assert_refused("[{'scope': 'a'}, {'scope': 'a'}]", NULL, "#/1", "two siblings");
    assert_refused("[{'scope': '$a'}]", NULL, "#/0", "$a");
    assert_refused("{'components': {'torso': []}, 'layers': [{'ref': 'torsi'}]}", NULL,
                   "did you mean \"torso\"");
    assert_refused("{'components': {'a': [{'ref': 'b'}], 'b': {'ref': 'a'}}}", NULL, "cycle");
    assert_refused("{'components': {'unused': 'nonesuch'}}", NULL, "#/components/unused");
    assert_refused("[{'input_space': 'float'}]", NULL, "#/0", "input_space");
}

static const char *nested(size_t levels)
{
    cgr_text text = {.arena = arena, .error = &error};
    for (size_t i = 0; i < 2 * levels + 1; i++)
        cgr_text_format(&text, "%s", i == levels ? "'negate'" : (i < levels ? "[" : "]"));
    return cgr_text_finish(&text);
}

TEST(nesting_stops_at_the_limit)
{
    assert_runs(nested(64), "[1]", "[-1]");
    assert_refused(nested(65), NULL, "64");
}

TEST(refs_that_double_forty_times_meet_the_limit_on_calls)
{
    cgr_text text = {.arena = arena, .error = &error};
    cgr_text_format(&text, "{'layers': [{'ref': 'c40'}], 'components': {'c0': 'identity'");
    for (int i = 0; i < 40; i++)
        cgr_text_format(&text, ", 'c%d': [{'ref': 'c%d'}, {'ref': 'c%d'}]", i + 1, i, i);
    cgr_text_format(&text, "}}");
    assert_refused(cgr_text_finish(&text), NULL, "10000000");
}

TEST(includes_may_repeat_but_not_loop)
{
    scratch_file("leaf.json", "\"negate\"");
    scratch_file("loop.json", "[\"abs\", \"loop.json\"]");
    const char *leaf = scratch_path("leaf.json");
    assert_runs(cgr_format(arena, &error, "['%s', '%s', '%s']", leaf, leaf, leaf), "[2]", "[-2]");
    assert_refused(cgr_format(arena, &error, "'%s'", scratch_path("loop.json")), NULL,
                   "loop.json#/1", "cycle");
}

TEST(a_key_of_the_root_says_where_it_belongs)
{
    assert_refused("[{'input_space': 'float'}]", NULL, "#/0", "input_space", "only the root");
}
