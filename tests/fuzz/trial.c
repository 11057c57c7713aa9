#include "trial.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_MEMORY = 256 << 10,

    /* The limit is on tensors. The nodes of JSON and the records of a build come on top. */
    MOST_LIVE = 256 * MAX_MEMORY
};

static size_t live_bytes;

target *target_named(const char *name)
{
    static const struct {
        const char *name;
        target *fuzz;
    } targets[] = {
        {"npy", fuzz_npy},         {"onnx", fuzz_onnx},
        {"record", fuzz_record},   {"safetensors", fuzz_safetensors},
        {"spec", fuzz_spec},       {"table", fuzz_source},
        {"tfrecord", fuzz_source}, {"value", fuzz_value},
    };
    for (size_t i = 0; i < CGR_COUNT(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].fuzz;
    return NULL;
}

void trial_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: required: %s\n", file, line, condition);
    abort();
}

static void *allocate(void *user, size_t bytes)
{
    (void)user;
    REQUIRE(bytes <= MOST_LIVE && live_bytes <= MOST_LIVE);
    void *memory = malloc(bytes);
    live_bytes += malloc_usable_size(memory);
    return memory;
}

static void deallocate(void *user, void *memory)
{
    (void)user;
    live_bytes -= malloc_usable_size(memory);
    free(memory);
}

cgr_registry *trial_registry(void)
{
    cgr_error error;
    cgr_registry *registry = cgr_registry_new(
        CGR_SIZED(cgr_config, .allocate = allocate, .deallocate = deallocate, .block_size = 1,
                  .max_depth = 24, .max_components = 200, .max_leaves = 2000, .max_steps = 1000,
                  .max_calls = 2000, .max_record = 64 << 10, .max_memory = MAX_MEMORY),
        &error);
    REQUIRE(registry && !cgr_registry_search(registry, NULL, NULL, NULL, &error));
    REQUIRE(cgr_registry_type(registry, "dense", &error));
    return registry;
}

void trial_run(cgr_registry *registry, target *fuzz, cgr_string input)
{
    size_t before = live_bytes;
    cgr_error error = {0};
    cgr_arena *arena = cgr_arena_new(cgr_registry_config(registry), &error);
    REQUIRE(arena);
    fuzz(&(trial){.registry = registry, .arena = arena, .error = &error, .input = input});
    cgr_arena_release(arena);
    REQUIRE(live_bytes == before);
}

bool succeeded(const trial *self, bool success)
{
    cgr_error *error = self->error;
    REQUIRE(success || (error->status && error->message[0] && !strchr(error->message, '\n')));
    error->status = CGR_OK;
    return success;
}

static void close_file(void *file)
{
    fclose(file);
}

FILE *trial_stream(const trial *self)
{
    char *bytes = cgr_duplicate(self->arena, self->input.bytes, self->input.size, 1, self->error);
    FILE *file = bytes ? fmemopen(bytes, self->input.size, "r") : NULL;
    REQUIRE(file && !cgr_arena_defer(self->arena, close_file, file, self->error));
    return file;
}

static void remove_path(void *path)
{
    REQUIRE(remove(path) == 0);
}

const char *trial_file(const trial *self, const char *name)
{
    const char *root = getenv("TMPDIR");
    char *folder = cgr_format(self->arena, self->error, "%s/fuzz-XXXXXX", root ? root : "/tmp");
    REQUIRE(folder && mkdtemp(folder));
    REQUIRE(!cgr_arena_defer(self->arena, remove_path, folder, self->error));
    char *path = cgr_format(self->arena, self->error, "%s/%s", folder, name);
    FILE *file = path ? fopen(path, "wb") : NULL;
    REQUIRE(file && !cgr_arena_defer(self->arena, remove_path, path, self->error));
    REQUIRE(fwrite(self->input.bytes, 1, self->input.size, file) == self->input.size);
    REQUIRE(fclose(file) == 0);
    return path;
}

const cgr_nest *trial_json(const trial *self, const char *text)
{
    const cgr_nest *json = cgr_json_parse(self->arena, text, strlen(text), "target", self->error);
    REQUIRE(json);
    return json;
}

const char *trial_print(const trial *self, const cgr_nest *nest, unsigned flags)
{
    cgr_text text = {.arena = self->arena, .error = self->error};
    cgr_json_write(&text, nest, flags);
    const char *printed = cgr_text_finish(&text);
    return succeeded(self, printed) ? printed : NULL;
}
