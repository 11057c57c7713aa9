/* Every specs/NAME.json turns NAME.input.json into NAME.expected.json. Any method but the
 * default has such a pair too, as NAME.METHOD.input.json and NAME.METHOD.expected.json. */
#include "support/model.h"

#include <cgraph/component.h>
#include <cgraph/json.h>

#include <glob.h>

static const char *json_text(const char *stem, const char *ending)
{
    const cgr_nest *json =
        cgr_json_load(arena, cgr_format(arena, &error, "%s%s", stem, ending), &error);
    assert_made(json);
    return printed(json, 0);
}

static void check_spec(const char *path)
{
    const char *stem =
        cgr_format(arena, &error, "%.*s", (int)(strlen(path) - strlen(".json")), path);
    cgr_model *model = cgr_model_load(test_registry(), path, &error);
    assert_made(model);
    const cgr_method *const *methods = cgr_component_methods(cgr_model_component(model, 0));
    for (size_t i = 0; methods[i]; i++) {
        const char *files = i ? cgr_format(arena, &error, "%s.%s", stem, methods[i]->name) : stem;
        const cgr_nest *result =
            run_method(model, methods[i]->name, json_text(files, ".input.json"));
        ck_assert_msg(is_value(result, json_text(files, ".expected.json")), "%s: %s", files,
                      error.message);
    }
    cgr_model_release(model);
}

TEST(each_gives_its_expected_result)
{
    glob_t found;
    ck_assert_int_eq(glob(SOURCE_DIR "/specs/*.json", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        if (!cgr_ends_with(path, ".input.json") && !cgr_ends_with(path, ".expected.json"))
            check_spec(path);
    }
    globfree(&found);
}
