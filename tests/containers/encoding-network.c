/* encoding-network. */
#include "support/model.h"

#include <math.h>

#define ENCODER(options) "{'type': 'encoding-network', " options "}"
#define JOINED "'preprocessing_combiner': 'concat'"
#define IMAGES                                                                      \
    "'input_space': {'type': 'float', 'shape': [5, 5, 1], 'add_batch_rank': true, " \
    "'add_time_rank': true}"

static const char *output_label(const char *spec)
{
    cgr_session *session =
        open_session(load_spec(spec), CGR_SIZED(cgr_trace, .batch = 2, .time = 3));
    assert_made(session);
    return cgr_format(arena, &error, "%s", cgr_nest_label(cgr_session_outputs(session)).text);
}

TEST(routes_group_reuse_and_ignore_inputs)
{
    assert_runs(ENCODER(JOINED
                        ", 'preprocessing_layers': [{'inputs': ['y', 'x'], 'layer': 'subtract'}, "
                        "{'inputs': 'x', 'layer': 'negate'}]"),
                "{'x': [[1]], 'y': [[5]], 'z': [[0]]}", "[[4, -1]]");
}

TEST(keyed_results_reach_the_combiner_as_a_tuple)
{
    const char *spec = ENCODER(
        "'preprocessing_combiner': 'subtract', 'preprocessing_layers': {'y': [], 'x': 'negate'}");
    assert_runs(spec, "{'x': [[1]], 'y': [[5]]}", "[[-6]]");
    assert_refused(spec, "{'x': [[1]], 'y': [[5]], 'z': [[0]]}", "extra key \"z\"");
}

TEST(several_tensors_need_a_combiner)
{
    assert_runs(ENCODER(JOINED), "{'$tuple': [[[1]], [[2]]]}", "[[1, 2]]");
    assert_runs("'encoding-network'", "{'only': [[1]]}", "[[1]]");
    assert_refused("'encoding-network'", "{'x': [[1]], 'y': [[2]]}",
                   "needs a preprocessing_combiner");
    assert_refused(ENCODER("'preprocessing_layers': ['abs', 'abs']"), NULL,
                   "needs a preprocessing_combiner");
    assert_refused(ENCODER("'preprocessing_combiner': []"), "{'x': [[1]], 'y': [[2]]}",
                   "must return one tensor");
}

TEST(it_always_flattens)
{
    assert_runs("'encoding-network'", "[[[1, 2], [3, 4]]]", "[[1, 2, 3, 4]]");
    assert_runs("'encoding-network'", "[1, 2]", "[[1], [2]]");
}

TEST(convolutions_keep_the_outer_axes)
{
    ck_assert_str_eq(output_label(ENCODER(IMAGES ", 'conv_layer_params': [[4, 3, 2]]")),
                     "float32[2,3,16]");
    ck_assert_str_eq(output_label(ENCODER(IMAGES ", 'conv_layer_params': [[4, 2, 1, 2]]")),
                     "float32[2,3,36]");
    ck_assert_str_eq(output_label(ENCODER(
                         IMAGES ", 'conv_layer_params': [[4, [1, 5], 1]], 'fc_layer_params': [7]")),
                     "float32[2,3,7]");
}

TEST(the_last_layer_is_activated_too)
{
    const cgr_nest *result = run_spec(ENCODER("'fc_layer_params': [32]"), "[[1]]");
    assert_made(result);
    size_t zeros = 0;
    for (size_t i = 0; i < 32; i++) {
        ck_assert(cgr_tensor_number(result, i) >= 0);
        zeros += cgr_tensor_number(result, i) == 0;
    }
    ck_assert(zeros > 0 && zeros < 32);
}

TEST(kernels_start_with_a_variance_of_two_over_fan_in)
{
    cgr_model *model =
        load_spec(ENCODER(IMAGES ", 'conv_layer_params': [[200, 5, 1]], 'fc_layer_params': [50]"));
    assert_made(open_session(model, CGR_SIZED(cgr_trace, .batch = 1)));
    const cgr_nest *parameters = cgr_model_parameters(model, arena, &error);
    for (const char *const *path = CGR_NAMES("conv2d/kernel", "dense/kernel"); *path; path++) {
        const cgr_tensor *kernel = cgr_nest_get(parameters, *path);
        double squares = 0;
        for (size_t i = 0; i < cgr_shape_count(cgr_tensor_shape(kernel)); i++)
            squares += pow(cgr_tensor_number(kernel, i), 2);
        ck_assert_double_eq_tol(squares / (double)cgr_shape_last(cgr_tensor_shape(kernel)), 2, 0.1);
    }
}

TEST(only_permanent_dropout_acts_outside_training)
{
    const cgr_nest *plain = run_spec(ENCODER("'fc_layer_params': [32]"), "[[1]]");
    assert_close(
        run_spec(ENCODER("'fc_layer_params': [32], 'dropout_layer_params': [{'rate': 0.5}]"),
                 "[[1]]"),
        plain);
    const cgr_nest *dropped = run_spec(
        ENCODER(
            "'fc_layer_params': [32], 'dropout_layer_params': [{'rate': 0.5, 'permanent': true}]"),
        "[[1]]");
    assert_made(dropped);
    ck_assert(!is_close(dropped, plain));
}

TEST(malformed_layers_are_refused_where_they_stand)
{
    assert_refused(ENCODER("'conv_layer_params': 3"), NULL, "#/conv_layer_params", "a list");
    assert_refused(ENCODER("'conv_layer_params': [[4, 3]]"), NULL, "#/conv_layer_params/0",
                   "stride");
    assert_refused(ENCODER("'conv_layer_params': [[4, 0, 1]]"), NULL, "#/conv_layer_params/0/1");
    assert_refused(ENCODER("'fc_layer_params': [4, 4], 'dropout_layer_params': [0.5]"), NULL,
                   "#/dropout_layer_params", "length");
    assert_refused(ENCODER("'fc_layer_params': [4], 'dropout_layer_params': [2]"), NULL,
                   "#/dropout_layer_params/0");
    assert_refused(ENCODER("'fc_layer_params': [4], 'dropout_layer_params': [{}]"), NULL,
                   "needs a rate");
    assert_refused(ENCODER("'fc_layer_params': [4], 'activation': 'tan'"), NULL, "#/activation",
                   "tanh");
}

TEST(a_null_activation_is_none)
{
    const char *input = "[[1, -1]]";
    const cgr_nest *linear =
        run_spec(ENCODER("'fc_layer_params': [16], 'activation': 'linear'"), input);
    assert_close(run_spec(ENCODER("'fc_layer_params': [16], 'activation': null"), input), linear);
    const cgr_nest *rectified = run_spec(ENCODER("'fc_layer_params': [16]"), input);
    assert_made(rectified);
    ck_assert(!is_close(rectified, linear));
}
