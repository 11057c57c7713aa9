/* What holds for every type of the plugin. */
#include "fixture.h"

static void assert_one_line(const char *help, const char *type)
{
    ck_assert_msg(help && help[0] && !strchr(help, '\n') && help[strlen(help) - 1] == '.',
                  "%s has a help that is no sentence: %s", type, help ? help : "none");
}

TEST(every_type_option_and_method_has_help)
{
    size_t index = 0;
    const cgr_plugin *plugin;
    do {
        plugin = cgr_registry_plugin(test_registry(), index++);
        ck_assert_ptr_nonnull(plugin);
    } while (strcmp(plugin->name, "layers") != 0);

    for (const cgr_type *const *type = plugin->types; *type; type++) {
        assert_one_line((*type)->help, (*type)->name);
        for (const cgr_option *const *option = (*type)->options; option && *option; option++)
            assert_one_line((*option)->help, (*type)->name);
        for (const cgr_method *const *method = (*type)->methods; *method; method++)
            assert_one_line((*method)->help, (*type)->name);
    }
}
