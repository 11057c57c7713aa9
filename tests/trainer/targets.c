#include "lesson.h"

#define TIMED(layers) "{'input_space': {'type': 'float-box', 'shape': [1]}, 'layers': [" layers "]}"

/* The mean square error, by way of a layer that broadcasts. */
#define BY_HAND                                                                                  \
    "['subtract', {'type': 'parallel', 'branches': ['identity', {'type': 'multiply', 'factor': " \
    "0}]}, "                                                                                     \
    "'mse']"

static void assert_loss(const char *spec, const char *loss, const cgr_nest *inputs,
                        const cgr_nest *targets, const char *expected)
{
    lesson self = lesson_of(spec, loss, DESCENT);
    assert_value(cgr_task_evaluate(self.task, inputs, targets, &error), expected);
    assert_ok(cgr_task_step(self.task, inputs, targets, NULL, &error));
}

TEST(targets_get_the_time_axis_of_the_result)
{
    const cgr_nest *inputs = value_of("[[[1], [2]], [[3], [4]]]");
    assert_loss(TIMED(LINE), BY_HAND, inputs, value_of("[[[2], [4]], [[6], [6]]]"), "{'loss': 1}");
    assert_loss(TIMED(LINE), BY_HAND, inputs, value_of("[[2, 4], [6, 6]]"), "{'loss': 1}");
}

TEST(targets_lose_a_time_axis_that_the_result_lacks)
{
    const cgr_shape steps = {.dtype = CGR_FLOAT32, .rank = 2, .outer = 2, .dims = {2, 2}};
    assert_loss("{'type': 'dense', 'units': 2, 'weights_spec': 1.0}", BY_HAND,
                value_of("[[1], [2]]"),
                cgr_tensor_new(arena, &steps, (float[]){1, 3, 2, 2}, &error), "{'loss': 1}");
}
