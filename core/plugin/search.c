/* Finding plugins on disk and opening them. */
#include "base/file.h"
#include "plugin/registry.h"

#include <cgraph/text.h>

#include <dirent.h>
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cgr_status open_plugin(cgr_registry *registry, const char *path, cgr_error *error)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *reason = dlerror();
        size_t named = strlen(path) + strlen(": "); /* it usually starts with the path */
        bool repeats = strncmp(reason, path, strlen(path)) == 0 && strlen(reason) > named;
        return CGR_FAIL(error, CGR_ERROR_PLUGIN, "cannot load the plugin: %s",
                        reason + (repeats ? named : 0));
    }
    const cgr_plugin *plugin = dlsym(library, "cgr_plugin_descriptor");
    cgr_status status =
        plugin ? cgr_registry_add(registry, plugin, error)
               : CGR_FAIL(error, CGR_ERROR_PLUGIN,
                          "not a cgraph plugin: it does not export cgr_plugin_descriptor");
    if (status)
        dlclose(library);
    return status;
}

cgr_status cgr_registry_load(cgr_registry *registry, const char *file, cgr_error *error)
{
    /* Without a slash, dlopen would search the system's libraries. */
    cgr_arena *scratch = cgr_arena_new(cgr_registry_config(registry), error);
    const char *path =
        scratch ? cgr_format(scratch, error, "%s%s", strchr(file, '/') ? "" : "./", file) : NULL;
    cgr_status status = path ? cgri_file_may_read(scratch, file, error) : CGR_ERROR_MEMORY;
    if (!status)
        status = open_plugin(registry, path, error);
    cgr_arena_release(scratch);
    return status ? cgr_error_prefix(error, "%.500s: ", file) : CGR_OK;
}

typedef struct search {
    cgr_registry *registry;
    cgr_arena *scratch;
    cgr_warn *warn;
    void *user;
    cgr_error *error;
} search;

static int is_library(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && cgr_ends_with(entry->d_name, ".so");
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static cgr_status try_file(const search *state, const char *folder, const char *name)
{
    const char *path = cgr_format(state->scratch, state->error, "%s/%s", folder, name);
    cgr_status status =
        path ? cgr_registry_load(state->registry, path, state->error) : CGR_ERROR_MEMORY;
    if (status == CGR_ERROR_PLUGIN && state->warn)
        state->warn(state->user, state->error->message);
    return status == CGR_ERROR_PLUGIN ? CGR_OK : status;
}

static cgr_status search_folder(const search *state, const char *folder)
{
    if (!folder)
        return CGR_ERROR_MEMORY;
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_library, by_name); /* a missing folder holds none */
    cgr_status status = CGR_OK;
    for (int i = 0; i < count; i++) {
        if (!status)
            status = try_file(state, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static cgr_status search_folders(const search *state, const char *folders)
{
    cgr_status status = CGR_OK;
    while (!status && folders && *folders) {
        int size = (int)strcspn(folders, ":");
        if (size)
            status = search_folder(state,
                                   cgr_format(state->scratch, state->error, "%.*s", size, folders));
        folders += size ? size : 1;
    }
    return status;
}

#ifdef LINKED_PLUGINS

/* The build writes this header, with a line LINKED(name) for each plugin in the static library. */
#define LINKED(name) extern const cgr_plugin cgr_plugin_##name;
#include "plugins/linked.h"
#undef LINKED

static cgr_status add_standard_plugins(const search *state)
{
    static const cgr_plugin *const plugins[] = {
#define LINKED(name) &cgr_plugin_##name,
#include "plugins/linked.h"
    };
    cgr_status status = CGR_OK;
    for (size_t i = 0; !status && i < CGR_COUNT(plugins); i++)
        status = cgr_registry_add(state->registry, plugins[i], state->error);
    return status;
}

#else

/* The folder in which the loader found the library, and that of the file itself, which differs if
 * a symbolic link lay there. Asking these, not where it was installed, lets an install be moved. */
static char homes[2][PATH_MAX];

/* Runs as the library is loaded: the loader's path may be relative, and the host may then chdir. */
__attribute__((constructor)) static void find_homes(void)
{
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(homes, &library) || !realpath(library.dli_fname, path))
        return;
    snprintf(homes[1], sizeof homes[1], "%s", dirname(path));
    snprintf(path, sizeof path, "%s", library.dli_fname);
    if (!realpath(dirname(path), homes[0]))
        homes[0][0] = '\0';
}

static cgr_status search_home(const search *state, const char *home)
{
    if (!*home)
        return CGR_OK;
    return search_folder(state, cgr_format(state->scratch, state->error, "%s/cgraph", home));
}

static cgr_status add_standard_plugins(const search *state)
{
    cgr_status status = search_home(state, homes[0]);
    return status || strcmp(homes[0], homes[1]) == 0 ? status : search_home(state, homes[1]);
}

#endif

cgr_status cgr_registry_search(cgr_registry *registry, const char *folders, cgr_warn *warn,
                               void *user, cgr_error *error)
{
    search state = {registry, cgr_arena_new(cgr_registry_config(registry), error), warn, user,
                    error};
    cgr_status status = state.scratch ? search_folders(&state, folders) : CGR_ERROR_MEMORY;
    if (!status)
        status = search_folders(&state, secure_getenv("CGRAPH_PLUGIN_PATH"));
    if (!status)
        status = add_standard_plugins(&state);
    cgr_arena_release(state.scratch);
    return status;
}
