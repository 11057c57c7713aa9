#include "support/suite.h"

#include <cgraph/random.h>

#include <math.h>

TEST(the_mixer_is_splitmix64)
{
    ck_assert_uint_eq(cgr_random_bits(0, 0), UINT64_C(0xe220a8397b1dcdaf));
}

PROPERTY(normal_draws_have_mean_0_and_variance_1, 3)
{
    enum {
        COUNT = 40000
    };
    uint64_t key = cgr_random_key(seed, "hidden/kernel");
    double sum = 0;
    double squares = 0;
    for (uint64_t i = 0; i < COUNT; i++) {
        sum += cgr_random_normal(key, i);
        squares += pow(cgr_random_normal(key, i), 2);
    }
    ck_assert_double_eq_tol(sum / COUNT, 0, 0.02);
    ck_assert_double_eq_tol(squares / COUNT, 1, 0.03);
}
