#include "lesson.h"

#include <cgraph/plugin.h>

/* Subtracts the gradient of two steps ago, so one state's new value is the other's old one. */
static const cgr_nest *delay(cgr_call *call)
{
    const cgr_tensor *newer = cgr_optimizer_state(call, "newer", 0);
    const cgr_tensor *older = cgr_optimizer_state(call, "older", 0.5F);
    if (cgr_state_update(call, newer, call->arguments[1]) || cgr_state_update(call, older, newer))
        return NULL;
    return cgr_binary(call, "subtract", call->arguments[0], older);
}

/* Sets each weight to the step plus the progress. */
static const cgr_nest *clock_in(cgr_call *call)
{
    const cgr_tensor *zeros = cgr_binary(call, "multiply", call->arguments[0], cgr_scalar(call, 0));
    return cgr_binary(call, "add", zeros,
                      cgr_binary(call, "add", call->arguments[2], call->arguments[3]));
}

#define OPTIMIZER(function)                           \
    CGR_METHODS(CGR_METHOD("apply", .call = function, \
                           .parameters = CGR_NAMES("weights", "gradient", "step", "progress")))

static const cgr_type delay_type = CGR_TYPE("delay", .methods = OPTIMIZER(delay));
static const cgr_type clock_type = CGR_TYPE("clock", .methods = OPTIMIZER(clock_in));
CGR_PLUGIN(optimizers, .types = CGR_TYPES(&delay_type, &clock_type));

TEST(an_optimizer_of_ordinary_ops_keeps_its_state)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_optimizers, &error));
    lesson self = lesson_of(LINE, "'mse'", "'delay'");
    const char *expected[] = {"{'kernel': [[1.5]]}", "{'kernel': [[1.5]]}", "{'kernel': [[-2.5]]}",
                              "{'kernel': [[-5.5]]}"};
    for (size_t i = 0; i < CGR_COUNT(expected); i++) {
        assert_ok(step_on(&self, "[[1]]", "[[0]]", NULL));
        assert_value(parameters_of(&self), expected[i]);
    }
}

TEST(each_parameter_counts_its_own_steps)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_optimizers, &error));
    lesson first = lesson_with(
        "{'api_methods': [{'api': 'a', 'function': " LINE "}, {'api': 'b', 'function': " LINE "}]}",
        "'mse'", (cgr_training){.optimizer = parsed("'clock'"), .length = 4});
    lesson second = first;
    second.task = cgr_trainer_task(first.trainer, "b", parsed("'mse'"), &error);
    assert_made(second.task);
    assert_ok(step_on(&first, "[[1]]", "[[0]]", NULL));
    assert_ok(step_on(&first, "[[1]]", "[[0]]", NULL));
    assert_ok(step_on(&second, "[[1]]", "[[0]]", NULL));
    assert_value(parameters_of(&first), "{'a/kernel': [[2.25]], 'b/kernel': [[1.5]]}");
}

TEST(an_optimizer_must_return_weights)
{
    lesson self = lesson_of(LINE, "'mse'", "{'type': 'select', 'inputs': 'step'}");
    ck_assert_int_eq(step_on(&self, "[[1]]", "[[0]]", NULL), CGR_ERROR_BUILD);
    assert_says("select", "float32[1,1] for kernel", "int64");
}

TEST(only_a_trainer_has_optimizer_state)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_optimizers, &error));
    assert_refused("'delay'", "{'weights': 1, 'gradient': 1, 'step': 1, 'progress': 0}",
                   "only a trainer");
}

TEST(a_session_sees_each_update)
{
    lesson self = lesson_of(LINE, "'mse'", DESCENT);
    cgr_session *session =
        open_session(self.model, CGR_SIZED(cgr_trace, .input = value_of("[[3]]")));
    assert_value(run_session(session, "[[3]]"), "[[6]]");
    assert_ok(step_on(&self, "[[1]]", "[[0]]", NULL));
    assert_value(run_session(session, "[[3]]"), "[[3]]");
}

TEST(a_step_that_is_not_finite_changes_nothing)
{
    lesson spoiled = lesson_of(LINE, "'mse'", ADAM);
    lesson clean = lesson_of(LINE, "'mse'", ADAM);
    ck_assert_int_eq(step_on(&spoiled, "[[1e30]]", "[[0]]", NULL), CGR_ERROR_RUN);
    assert_says("the loss is not finite");
    ck_assert_uint_eq(cgr_trainer_steps(spoiled.trainer), 0);
    assert_ok(step_on(&spoiled, "[[1]]", "[[0]]", NULL));
    assert_ok(step_on(&clean, "[[1]]", "[[0]]", NULL));
    ck_assert_str_eq(printed(parameters_of(&spoiled), 0), printed(parameters_of(&clean), 0));
}

TEST(a_gradient_that_is_not_finite_is_named)
{
    lesson self = lesson_of("[" LINE ", 'log', 'exp']", "'mse'", DESCENT);
    ck_assert_int_eq(step_on(&self, "[[0]]", "[[1]]", NULL), CGR_ERROR_RUN);
    assert_says("the gradient of dense/kernel is not finite");
    assert_value(parameters_of(&self), "{'dense/kernel': [[2]]}");
}
