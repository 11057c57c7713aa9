/* cross-entropy and its accuracy. */
#include "lesson.h"

#define LOSS "'cross-entropy'"

TEST(it_is_the_mean_surprisal)
{
    assert_loss(LOSS, "[[0.0, 0.0], [0.0, 1.0986123]]", "[0, 1]", (log(2) + log(4.0 / 3)) / 2);
    assert_loss(LOSS, "[[[0.0, 0.0], [5.0, 5.0]]]", "[[0, 1]]", log(2));
}

TEST(large_and_masked_logits_are_safe)
{
    assert_loss(LOSS, "[[1000.0, 990.0]]", "[1]", 10 + log1p(exp(-10)));
    assert_loss(LOSS, "[[1.0, '-Infinity', 1.0]]", "[2]", log(2));
}

TEST(accuracy_counts_the_first_of_equals)
{
    const char *logits = "[[1.0, 0.0], [1.0, 1.0], [0.0, 2.0], [0.0, 2.0]]";
    ck_assert_double_eq(metric_of(LOSS, "accuracy", logits, "[0, 1, 1, 1]"), 0.75);
}

TEST(classes_must_fit)
{
    assert_loss_fails(LOSS, "[[0.0, 0.0], [0.0, 0.0]]", "[1, 2]", "class 2", "row 1", "0 to 1");
    assert_loss_fails(LOSS, "[[0.0, 0.0]]", "[-9223372036854775807]", "out of range");
    assert_loss_fails(LOSS, "[[0.0, 0.0]]", "[1.0]", "must be integers", "float32[1]");
    assert_loss_fails(LOSS, "[[0.0, 0.0]]", "[[0, 1]]", "int64[1]", "int64[1,2]");
    assert_loss_fails(LOSS, "[0.0, 0.0]", "[0, 1]", "last axis");
}

PROPERTY(the_gradient_matches_finite_differences, 4)
{
    check_gradient("{'type': 'dense', 'units': 19}", LOSS, "[[0.5, -1.0], [2.0, 0.2], [-1.5, 1.0]]",
                   "[18, 0, 7]", seed);
}
