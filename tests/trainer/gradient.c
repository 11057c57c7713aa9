#include "lesson.h"

#include <cgraph/plugin.h>

#include <math.h>

static cgr_status pass_on(const cgr_step *step)
{
    memcpy(step->outputs[0], step->inputs[0], step->count * sizeof(float));
    return CGR_OK;
}

static cgr_status misshapen(cgr_call *call, const cgr_backward *backward)
{
    backward->input_gradients[0] = cgr_scalar(call, 1);
    return CGR_OK;
}

static cgr_status careless(cgr_call *call, const cgr_backward *backward)
{
    backward->input_gradients[0] = cgr_unary(call, "no-such-op", backward->output_gradients[0]);
    return CGR_OK;
}

static const cgr_nest *emit_named(cgr_call *call)
{
    return cgr_unary(call, cgr_get_text(call->options, "op"), call->arguments[0]);
}

static const cgr_nest *assign(cgr_call *call)
{
    const cgr_tensor *x = call->arguments[0];
    const cgr_tensor *weights = cgr_parameter(call, "w", cgr_tensor_shape(x), NULL);
    return cgr_state_update(call, weights, x) ? NULL : weights;
}

static const cgr_type assign_type = CGR_TYPE("assign", .methods = CGR_LAYER(assign));
static const cgr_op opaque_op = CGR_OP("opaque", .run = pass_on);
static const cgr_op misshapen_op = CGR_OP("misshapen", .run = pass_on, .gradient = misshapen);
static const cgr_op careless_op = CGR_OP("careless", .run = pass_on, .gradient = careless);
static const cgr_type emit_type =
    CGR_TYPE("emit", .options = CGR_OPTIONS(CGR_OPTION("op", CGR_OPTION_TEXT, "\"opaque\"", "")),
             .methods = CGR_LAYER(emit_named));
CGR_PLUGIN(faulty, .types = CGR_TYPES(&emit_type, &assign_type),
           .ops = CGR_OPS(&opaque_op, &misshapen_op, &careless_op));

static cgr_status step_through(const char *spec)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_faulty, &error));
    lesson self = lesson_of(spec, "'mse'", DESCENT);
    return step_on(&self, "[[1]]", "[[0]]", NULL);
}

TEST(a_step_gives_the_loss_from_before_and_descends)
{
    lesson self = lesson_of(LINE, "'mse'", DESCENT);
    float loss = 0;
    assert_ok(step_on(&self, "[[1]]", "[[0]]", &loss));
    ck_assert_float_eq(loss, 4);
    assert_value(parameters_of(&self), "{'kernel': [[1]]}");
    ck_assert_uint_eq(cgr_trainer_steps(self.trainer), 1);
}

/* y = 2·2·1, so the loss's slope in the weight is 2·4·2 from each use. */
TEST(a_frozen_use_of_a_parameter_adds_no_gradient_but_passes_one_on)
{
#define USES(first, second)                                           \
    "{'components': {'w': " LINE "}, 'layers': [{'trainable': " first \
    ", 'layers': [{'ref': 'w'}]}, {'trainable': " second ", 'layers': [{'ref': 'w'}]}]}"
    static const char *const specs[] = {USES("true", "false"), USES("false", "true")};
    for (size_t i = 0; i < CGR_COUNT(specs); i++) {
        lesson self = lesson_of(specs[i], "'mse'", DESCENT);
        assert_ok(step_on(&self, "[[1]]", "[[0]]", NULL));
        assert_value(parameters_of(&self), "{'w/kernel': [[-2]]}");
    }
    lesson self = lesson_of(USES("false", "false"), "'mse'", DESCENT);
    ck_assert_int_eq(step_on(&self, "[[1]]", "[[0]]", NULL), CGR_ERROR_BUILD);
    assert_says("no trainable parameter");
}

TEST(a_parameter_cannot_be_updated_as_state)
{
    ck_assert_int_eq(step_through("['assign']"), CGR_ERROR_BUILD);
    assert_says("assign (assign)", "not the parameter assign/w");
}

TEST(a_shared_parameter_gets_the_sum_of_its_gradients)
{
    lesson self =
        lesson_of("{'components': {'w': " LINE "}, 'layers': [{'ref': 'w'}, {'ref': 'w'}]}",
                  "'mse'", DESCENT);
    assert_ok(step_on(&self, "[[1]]", "[[3]]", NULL)); /* (w² − 3)² has the slope 8 at 2 */
    assert_value(parameters_of(&self), "{'w/kernel': [[0]]}");
}

TEST(a_frozen_layer_stays_but_passes_the_gradient_on)
{
    lesson self =
        lesson_of("[" LINE ", {'scope': 'frozen', 'trainable': false, 'layers': [" LINE "]}]",
                  "'mse'", DESCENT);
    assert_ok(step_on(&self, "[[1]]", "[[3]]", NULL));
    assert_value(parameters_of(&self), "{'dense/kernel': [[1]], 'frozen/dense/kernel': [[2]]}");
}

TEST(an_op_with_no_gradient_is_refused_only_on_a_trained_path)
{
    assert_ok(step_through("['emit', " LINE "]"));
    ck_assert_int_eq(step_through("[" LINE ", 'emit']"), CGR_ERROR_BUILD);
    assert_says("spec.json#/1", "emit (emit)", "opaque has no gradient");
}

TEST(a_gradient_passes_through_float64)
{
    lesson self = lesson_of(
        "[" LINE ", {'type': 'convert-type', 'to_dtype': 'float64'},"
        " {'type': 'parallel', 'branches': ['identity', 'identity'], 'combine': 'concat'},"
        " {'type': 'slice', 'start': 1}]",
        "'mse'", DESCENT);
    assert_ok(step_on(&self, "[[1]]", "[[0]]", NULL));
    assert_value(parameters_of(&self), "{'dense/kernel': [[1]]}");
}

TEST(a_faulty_gradient_is_blamed)
{
    ck_assert_int_eq(step_through("[" LINE ", {'type': 'emit', 'op': 'misshapen'}]"),
                     CGR_ERROR_PLUGIN);
    assert_says("spec.json#/1", "misshapen", "float32[1,1]");
    ck_assert_int_ne(step_through("[" LINE ", {'type': 'emit', 'op': 'careless'}]"), CGR_OK);
    assert_says("spec.json#/1", "no-such-op");
}

TEST(a_loss_that_nothing_can_change_is_refused)
{
    ck_assert_int_eq(step_through("'negate'"), CGR_ERROR_BUILD);
    assert_says("mse", "no trainable parameter");
    lesson self = lesson_of("[" LINE ", 'argmax']", "'mse'", DESCENT);
    ck_assert_int_eq(step_on(&self, "[[1]]", "[0]", NULL), CGR_ERROR_BUILD);
    assert_says("spec.json#/1", "argmax has no gradient");
    ck_assert_uint_eq(cgr_nest_size(parameters_of(&self)), 0);
}

TEST(a_loss_is_one_number)
{
    lesson self = lesson_of(LINE, "'subtract'", DESCENT);
    ck_assert_int_eq(step_on(&self, "[[1], [2]]", "[[0], [0]]", NULL), CGR_ERROR_BUILD);
    assert_says("subtract", "one float32 number", "float32[2,1]");
}

static double loss_at(const lesson *self, const cgr_nest *parameters, const cgr_nest *x,
                      const cgr_nest *y)
{
    assert_ok(cgr_model_set_parameters(self->model, parameters, &error));
    const cgr_nest *numbers = cgr_task_evaluate(self->task, x, y, &error);
    assert_made(numbers);
    return cgr_tensor_number(cgr_nest_get(numbers, "loss"), 0);
}

PROPERTY(a_whole_network_descends_along_its_finite_differences, 6)
{
    lesson self = lesson_with(
        "{'components': {'cell': {'type': 'dense', 'units': 3, 'activation': 'tanh'}}, 'layers': ["
        " {'type': 'parallel', 'combine': 'add', 'branches': ['identity', {'ref': 'cell'},"
        "   [{'ref': 'cell'}, 'softmax', {'ref': 'cell'}]]},"
        " {'type': 'dense', 'units': 2, 'activation': 'swish'}]}",
        "'mse'", (cgr_training){.optimizer = parsed(DESCENT), .reference = seed % 2});
    cgr_model_seed(self.model, seed);
    const cgr_nest *x = drawn(2 * seed, CGR_SHAPE(5, 3));
    const cgr_nest *y = drawn(2 * seed + 1, CGR_SHAPE(5, 2));
    assert_ok(cgr_task_prepare(self.task, x, y, &error));
    const cgr_nest *before = parameters_of(&self);
    assert_ok(cgr_task_step(self.task, x, y, NULL, &error));
    const cgr_nest *after = parameters_of(&self);

    for (size_t k = 0; k < cgr_nest_size(before); k++) {
        float *weights = cgr_tensor_data(cgr_nest_item(before, k));
        for (size_t i = 0; i < cgr_shape_count(cgr_tensor_shape(cgr_nest_item(before, k))); i++) {
            float middle = weights[i];
            weights[i] = middle + 0.01F;
            double above = loss_at(&self, before, x, y);
            weights[i] = middle - 0.01F;
            double below = loss_at(&self, before, x, y);
            weights[i] = middle;
            double slope = (middle - cgr_tensor_number(cgr_nest_item(after, k), i)) / 0.25;
            ck_assert_double_eq_tol(slope, (above - below) / 0.02, 2e-3 * (1 + fabs(slope)));
        }
    }
}
