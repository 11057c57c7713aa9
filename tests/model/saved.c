#include "support/model.h"

#include <cgraph/file.h>
#include <cgraph/plugin.h>

#include <unistd.h>

#define LINE "[{'type': 'dense', 'units': 1, 'weights_spec': 2, 'scope': 'line'}]"

static void release(void *model)
{
    cgr_model_release(model);
}

static cgr_model *reloaded(cgr_model *model)
{
    assert_made(model);
    assert_ok(cgr_model_save(model, scratch_path("m.safetensors"), &error));
    model = cgr_model_load(test_registry(), scratch_path("m.safetensors"), &error);
    assert_made(model);
    assert_ok(cgr_arena_defer(arena, release, model, &error));
    return model;
}

static const cgr_nest *parameters(const char *json)
{
    return cgr_space_read(arena, NULL, parsed(json), &error);
}

TEST(a_saved_model_needs_no_included_file)
{
    const char *part =
        scratch_file("part.json", quoted("{'components': {'d': {'type': 'dense', 'units': 2}}, "
                                         "'layers': [{'ref': 'd'}, {'ref': 'd'}]}"));
    cgr_model *model = load_spec(cgr_format(arena, &error, "['%s', '%s']", part, part));
    const cgr_nest *result = run_method(model, NULL, "[[1, 2]]");
    ck_assert_int_eq(unlink(part), 0);
    model = reloaded(reloaded(model));
    assert_close(run_method(model, NULL, "[[1, 2]]"), result);
    assert_made(cgr_nest_get(cgr_model_parameters(model, arena, &error), "stack-1/d/kernel"));
}

TEST(a_replaced_space_is_saved)
{
    static const char *const specs[] = {"'identity'", "['identity']", "null",
                                        "{'input_space': 'float'}",
                                        "{'api_methods': [{'api': 'm', 'input_space': 'float'}]}"};
    for (size_t i = 0; i < CGR_COUNT(specs); i++) {
        cgr_model *model = load_spec(specs[i]);
        assert_ok(cgr_model_set_space(model, NULL, parsed("'int'"), &error));
        assert_value(run_method(reloaded(model), NULL, "[3]"),
                     "{'$tensor': {'dtype': 'int32', 'shape': [1], 'data': [3]}}");
    }
}

TEST(a_saved_model_never_makes_a_parameter_up)
{
    ck_assert_ptr_null(run_method(reloaded(load_spec(LINE)), NULL, "[[1]]"));
    assert_says("m.safetensors", "line/kernel");
}

TEST(programs_see_new_parameters_and_a_failed_write_changes_none)
{
    cgr_model *model = load_spec(LINE);
    cgr_session *session = open_session(model, CGR_SIZED(cgr_trace, .input = parameters("[[0]]")));
    assert_value(run_session(session, "[[3]]"), "[[6]]");
    ck_assert(cgr_model_set_parameters(
        model, parameters("{'line/bias': [9], 'line/kernel': [[1, 2]]}"), &error));
    assert_says("line/kernel", "[1,1]", "[1,2]");
    assert_value(run_session(session, "[[3]]"), "[[6]]");
    assert_ok(cgr_model_set_parameters(
        model, parameters("{'line/bias': [1], 'line/kernel': [[5]]}"), &error));
    assert_value(run_session(session, "[[3]]"), "[[16]]");
}

TEST(a_failed_build_leaves_no_parameter)
{
    cgr_model *model = load_spec("[{'type': 'dense', 'units': 2}, 'argmax', 'softmax']");
    ck_assert_ptr_null(run_method(model, NULL, "[[1, 2, 3]]"));
    ck_assert_str_eq(printed(cgr_model_parameters(model, arena, &error), 0), "{}");
}

static cgr_status read_digits(cgr_load *load)
{
    cgr_string content[2];
    const cgr_nest *file = cgr_nest_get(load->options, "file");
    if (cgr_load_file(load, file, NULL, &content[0]))
        return load->error->status;
    const char *sibling =
        cgr_format(load->arena, load->error, "%.*s", (int)content[0].size, content[0].bytes);
    if (cgr_load_file(load, file, sibling, &content[1]))
        return load->error->status;
    load->instance = content[1].bytes;
    return CGR_OK;
}

static const cgr_nest *give_digit(cgr_call *call)
{
    return cgr_scalar(call, (float)(*(const char *)call->instance - '0'));
}

static const cgr_type digit_type =
    CGR_TYPE("digit", .create = read_digits, .file_ending = ".digit",
             .options = CGR_OPTIONS(CGR_OPTION("file", CGR_OPTION_TEXT, CGR_REQUIRED, "")),
             .methods = CGR_METHODS(CGR_METHOD("apply", .call = give_digit)));
CGR_PLUGIN(digit, .types = CGR_TYPES(&digit_type));

TEST(imported_files_are_embedded_and_stay_in_their_folder)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_digit, &error));
    const char *data = scratch_file("data", "7");
    const char *spec = cgr_format(arena, &error, "'%s'", scratch_file("a.digit", "data"));
    cgr_model *model = load_spec(spec);
    assert_ok(cgr_model_set_space(model, NULL, parsed("'float'"), &error));
    ck_assert_int_eq(unlink(data), 0);
    assert_value(run_method(reloaded(reloaded(model)), NULL, "0"), "7");

    ck_assert_int_eq(symlink(SOURCE_DIR "/configure.ac", data), 0);
    assert_refused(spec, NULL, "outside the model's folder");
}

TEST(a_name_of_another_format_is_refused)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_digit, &error));
    ck_assert_int_eq(symlink("target.json", scratch_path("link")), 0);
    cgr_model *model = load_spec(LINE);
    for (const char *const *name = CGR_NAMES("m.json", "m.ONNX", "m.Digit", "link"); *name;
         name++) {
        const char *path = scratch_path(*name);
        ck_assert_int_eq(cgr_model_can_save(model, path, &error), CGR_ERROR_VALUE);
        ck_assert_int_eq(cgr_model_save(model, path, &error), CGR_ERROR_VALUE);
        assert_says(*name, ".safetensors");
        ck_assert_int_ne(access(path, F_OK), 0);
    }
}

TEST(any_other_name_loads_from_a_file_and_from_memory)
{
    cgr_model *model = load_spec(LINE);
    assert_made(run_method(model, NULL, "[[1]]"));
    ck_assert_ptr_null(cgr_model_weights_file(model));
    for (const char *const *name = CGR_NAMES("m.ckpt", "m.json.bin", "m"); *name; name++) {
        const char *path = scratch_path(*name);
        cgr_string content;
        assert_ok(cgr_model_save(model, path, &error));
        assert_ok(cgr_file_read(arena, path, 1000, &content, &error));
        cgr_model *copies[] = {
            cgr_model_load(test_registry(), path, &error),
            cgr_model_parse(test_registry(), content.bytes, content.size, path, &error)};
        for (size_t i = 0; i < CGR_COUNT(copies); i++) {
            assert_made(copies[i]);
            ck_assert_str_eq(cgr_model_weights_file(copies[i]), path);
            assert_value(run_method(copies[i], NULL, "[[3]]"), "[[6]]");
            cgr_model_release(copies[i]);
        }
    }
}

TEST(weights_do_not_replace_an_imported_file)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_digit, &error));
    const char *spec = cgr_format(arena, &error, "['%s', {'type': 'parameter', 'shape': []}]",
                                  scratch_file("a.digit", "data"));
    const char *path = scratch_path("weights");
    scratch_file("data", "7");
    cgr_model *first = load_spec(spec);
    assert_made(run_method(first, NULL, "0"));
    assert_ok(cgr_model_save(first, path, &error));
    assert_ok(cgr_model_load_weights(load_spec(spec), path, &error));
    ck_assert_str_eq(warnings, "");
    scratch_file("data", "8");
    assert_ok(cgr_model_load_weights(load_spec(spec), path, &error));
    assert_warned("a.digit/data", "not used");
}

static void release_registry(void *registry)
{
    cgr_registry_release(registry);
}

static cgr_registry *limited_to(size_t bytes)
{
    cgr_registry *registry = cgr_registry_new(CGR_SIZED(cgr_config, .max_memory = bytes), &error);
    assert_made(registry);
    assert_ok(cgr_arena_defer(arena, release_registry, registry, &error));
    assert_ok(cgr_registry_add(registry, &cgr_plugin_digit, &error));
    return registry;
}

TEST(embedded_files_count_toward_the_memory_limit)
{
    const char *large = cgr_format(arena, &error, "%0100000d", 7);
    const char *paths[] = {scratch_file("a.digit", "data"), scratch_path("saved")};
    scratch_file("data", large);
    ck_assert_ptr_null(cgr_model_load(limited_to(100003), paths[0], &error));
    assert_says("data", "99999 bytes", "100003", "max_memory");
    ck_assert_ptr_null(cgr_model_parse(limited_to(99999), large, 100000, "b.digit", &error));
    assert_says("b.digit", "max_memory");

    /* Either way, the files leave no room for a program's buffers. */
    for (size_t i = 0; i < CGR_COUNT(paths); i++) {
        cgr_model *model = cgr_model_load(limited_to(100004), paths[i], &error);
        assert_made(model);
        assert_ok(cgr_model_save(model, paths[1], &error));
        ck_assert_ptr_null(run_method(model, NULL, "0"));
        assert_says("memory limit of 100004");
        cgr_model_release(model);
    }
}

TEST(a_saved_import_serves_as_weights_only_for_itself)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_digit, &error));
    const char *spec = cgr_format(arena, &error, "'%s'", scratch_file("a.digit", "data"));
    const char *path = scratch_path("weights");
    scratch_file("data", "7");
    assert_ok(cgr_model_save(load_spec(spec), path, &error));
    assert_ok(cgr_model_load_weights(load_spec(spec), path, &error));
    scratch_file("data", "8");
    ck_assert_int_eq(cgr_model_load_weights(load_spec(spec), path, &error), CGR_ERROR_VALUE);
    assert_says("weights", "a.digit/data", "as the model");
}
