#include "support/model.h"

#include <cgraph/tensorfile.h>

#define LINE "{'type': 'dense', 'units': 1, 'weights_spec': 2, 'biases_spec': false}"
#define METHODS                                                                                   \
    "{'components': {'line': " LINE "}, 'api_methods': [{'api': 'other', 'function': 'negate'}, " \
    "{'api': 'apply', 'function': {'ref': 'line'}}]}"

static const cgr_nest *tensors(const char *json)
{
    const cgr_nest *given = parsed(json), *items[4];
    for (size_t i = 0; i < cgr_nest_size(given); i++)
        items[i] = cgr_space_read(arena, NULL, cgr_nest_item(given, i), &error);
    return cgr_dict_new(arena, cgr_nest_size(given), cgr_nest_keys(given), items, &error);
}

static cgr_status load_weights(cgr_model *model, const char *json)
{
    assert_made(model);
    const char *path = scratch_path("w.safetensors");
    assert_ok(cgr_safetensors_write(arena, path, &(cgr_safetensors){tensors(json), NULL}, &error));
    return cgr_model_load_weights(model, path, &error);
}

TEST(weights_of_no_component_are_refused_at_once)
{
    cgr_model *model = load_spec("[" LINE "]");
    ck_assert_int_eq(load_weights(model, "{'other/kernel': [[5]]}"), CGR_ERROR_VALUE);
    assert_says("w.safetensors", "nothing", "other/kernel");
    assert_value(run_method(model, NULL, "[[3]]"), "[[6]]");
}

TEST(a_file_without_parameters_fits_only_a_model_without_them)
{
    cgr_model *model = load_spec("['negate']");
    for (int built = 0; built < 2; built++) {
        assert_ok(load_weights(model, "{'$steps': 1}"));
        assert_value(run_method(model, NULL, "1"), "-1");
    }
    model = load_spec("[" LINE "]");
    assert_ok(load_weights(model, "{'dense/kernel': [[5]]}"));
    ck_assert_int_eq(load_weights(model, "{'$steps': 1}"), CGR_ERROR_VALUE);
    assert_says("no parameter");
}

TEST(weights_that_a_component_never_asks_for_fail_its_build)
{
    cgr_model *model = load_spec("['negate']");
    assert_ok(load_weights(model, "{'negate/kernel': [[5]], 'weight': 1}"));
    ck_assert_ptr_null(run_method(model, NULL, "1"));
    assert_says("w.safetensors", "nothing", "negate/kernel", "again, without");
}

TEST(a_swap_that_would_change_nothing_is_refused)
{
    cgr_model *model = load_spec("['negate']");
    assert_value(run_method(model, NULL, "1"), "-1");
    ck_assert_int_eq(load_weights(model, "{'fc.weight': 1}"), CGR_ERROR_VALUE);
    assert_says("nothing", "fc.weight");
    assert_value(run_method(model, NULL, "[1]"), "[-1]");
}

TEST(weights_that_are_partly_used_earn_one_warning)
{
    cgr_model *model = load_spec("[" LINE "]");
    assert_ok(load_weights(model, "{'dense/kernel': [[5]], 'dense/bias': [1], 'head/bias': [1]}"));
    assert_warned("w.safetensors", "head/bias");
    assert_value(run_method(model, NULL, "[[3]]"), "[[15]]");
    assert_warned("w.safetensors", "dense/bias");
    warnings[0] = '\0';
    assert_value(run_method(model, NULL, "[[3], [1]]"), "[[15], [5]]");
    ck_assert_str_eq(warnings, "");
    assert_ok(cgr_model_set_parameters(model, cgr_model_parameters(model, arena, &error), &error));
}

TEST(weights_may_wait_for_another_method)
{
    cgr_model *model = load_spec(METHODS);
    assert_ok(load_weights(model, "{'line/kernel': [[5]]}"));
    assert_value(run_method(model, "other", "[[3]]"), "[[-3]]");
    assert_value(run_method(model, "apply", "[[3]]"), "[[15]]");
    ck_assert_str_eq(warnings, "");
}

TEST(a_parameter_that_no_component_has_cannot_be_set)
{
    cgr_model *model = load_spec("[" LINE "]");
    const cgr_nest *stray = tensors("{'dense/kernel': [[5]], 'dens/kernel': [[5]]}");
    ck_assert_int_eq(cgr_model_set_parameters(model, stray, &error), CGR_ERROR_VALUE);
    assert_says("dens/kernel");
    assert_value(run_method(model, NULL, "[[3]]"), "[[6]]");
    ck_assert(cgr_model_set_parameters(model, tensors("{'dense/kernal': [[5]]}"), &error));
    assert_says("dense/kernal", "dense/kernel");
}

TEST(a_misspelled_parameter_that_was_set_early_earns_a_warning)
{
    cgr_model *model = load_spec("[" LINE "]");
    assert_ok(cgr_model_set_parameters(model, tensors("{'dense/kernal': [[5]]}"), &error));
    assert_value(run_method(model, NULL, "[[3]]"), "[[6]]");
    assert_warned("dense/kernal");
}

TEST(float64_weights_past_the_range_of_float32_are_refused)
{
    cgr_model *model = load_spec("[" LINE "]");
    const cgr_shape shape = {.dtype = CGR_FLOAT64, .rank = 2, .dims = {1, 1}};
    const cgr_tensor *kernel = cgr_tensor_new(arena, &shape, &(double){1e39}, &error);
    const cgr_nest *weights = cgr_dict_new(arena, 1, CGR_NAMES("dense/kernel"), &kernel, &error);
    ck_assert_int_eq(cgr_model_set_parameters(model, weights, &error), CGR_ERROR_VALUE);
    assert_says("dense/kernel", "1e39", "out of range");
    assert_value(run_method(model, NULL, "[[3]]"), "[[6]]");
}
