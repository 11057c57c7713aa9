/* Learning rates. Far from its target huber's gradient is -1, so a weight moves by the rate. */
#include "lesson.h"

static const char *optimizer(const char *rate)
{
    return cgr_format(arena, &error, "{'type': 'gradient-descent', 'learning_rate': %s}", rate);
}

/* At progress 0, 0.5 and 1; past its length a schedule holds its last rate. */
static void check_rates(const char *rate, double first, double middle, double last)
{
    lesson self = open_lesson(
        "[{'type': 'dense', 'units': 1, 'weights_spec': 0, 'biases_spec': false}]", "'huber'",
        CGR_SIZED(cgr_training, .optimizer = parsed(optimizer(rate)), .length = 2));
    assert_made(self.task);
    const double rates[] = {first, middle, last, last};
    double total = 0;
    for (size_t i = 0; i < CGR_COUNT(rates); i++) {
        assert_ok(cgr_task_step(self.task, tensors("[[1.0]]"), tensors("[[100.0]]"), NULL, &error));
        total += rates[i];
        ck_assert_double_eq_tol(*weights_of(&self, "dense/kernel"), total, 1e-5);
    }
}

TEST(constant)
{
    check_rates("0.5", 0.5, 0.5, 0.5);
    check_rates("{'type': 'constant', 'constant_value': 2}", 2, 2, 2);
}

TEST(linear)
{
    check_rates("[3, 1]", 3, 2, 1);
    check_rates("['lin', 0, 1]", 0, 0.5, 1);
    check_rates("{'type': 'Linear_Decay', 'max_time_steps': 100}", 1, 0.5, 0);
}

TEST(polynomial)
{
    check_rates("['polynomial', 5, 1]", 5, 2, 1);
    check_rates("['poly', 8, 0, 3]", 8, 1, 0);
    check_rates("{'type': 'polynomial-decay', 'from': 4, 'power': 0.5}", 4, sqrt(8), 0);
}

TEST(exponential)
{
    check_rates("['exponential', 2, 1]", 2, 1 + sqrt(0.1), 1.1);
    check_rates("['exp', 4, 0, 0.25]", 4, 2, 1);
    check_rates("{'type': 'exponential-decay', 'decay_rate': 0.04}", 1, 0.2, 0.04);
}

TEST(mistakes_are_located)
{
    assert_refused(optimizer("-1"), NULL, "/learning_rate", "0 or more");
    assert_refused(optimizer("'fast'"), NULL, "/learning_rate", "fast");
    assert_refused(optimizer("[1]"), NULL, "/learning_rate", "[from, to]");
    assert_refused(optimizer("[1, 'x']"), NULL, "/learning_rate/1");
    assert_refused(optimizer("[1, null]"), NULL, "/learning_rate/1");
    assert_refused(optimizer("['cosine', 1, 0]"), NULL, "/learning_rate/0", "cosine");
    assert_refused(optimizer("['linear', 1, 0, 2]"), NULL, "[from, to]");
    assert_refused(optimizer("['poly', 1, 0, -2]"), NULL, "/learning_rate/3", "power");
    assert_refused(optimizer("{'from': 1}"), NULL, "type");
    assert_refused(optimizer("{'type': 'constant'}"), NULL, "constant_value");
    assert_refused(optimizer("{'type': 'linear-decay', 'form': 1}"), NULL, "form", "\"from\"");
}
