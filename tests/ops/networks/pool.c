/* max_pool and average_pool, and their gradients. */
#include "oracle.h"

#include <math.h>

#define LINE(data, attributes) "'inputs': [{'data': [[" data "]]}], 'attributes': [" attributes "]"

TEST(padding_never_wins_and_counts_only_if_asked)
{
    assert_step("max_pool", "{" LINE("[-2], [-4]", "1, 2, 1, 1, 0, 1, 0, 1") "}",
                "[[[-2], [-2], [-4]]]");
    assert_step("average_pool", "{" LINE("[2], [4]", "1, 2, 1, 1, 0, 1, 0, 1") "}",
                "[[[2], [3], [4]]]");
    assert_step("average_pool", "{" LINE("[2], [4]", "1, 2, 1, 1, 0, 1, 0, 1, 1, 1, 1") "}",
                "[[[1], [3], [2]]]");
}

TEST(nan_wins_the_maximum)
{
    assert_step("max_pool",
                "{'inputs': [{'$tensor': {'dtype': 'float32', 'shape': [1, 4, 1], "
                "'data': [1, 'NaN', 3, 2]}}], 'attributes': [1, 2]}",
                "[[['NaN'], ['NaN'], [3]]]");
}

TEST(the_first_of_equal_maxima_takes_the_gradient)
{
    assert_gradient("max_pool",
                    "{" LINE("[1], [3], [3], [2]", "1, 2") ", 'dy': {'data': [1, 2, 4]}}",
                    "[[[0], [3], [4], [0]]]");
}

/* These list the indices of the elements under one window. */
static void expect_maximum(oracle *test, int at, const int *taps, int count)
{
    test->y[at] = -INFINITY;
    int best = -1;
    for (int i = 0; i < count; i++) {
        if (test->inputs[0][taps[i]] > test->y[at]) {
            best = taps[i];
            test->y[at] = test->inputs[0][best];
        }
    }
    if (best >= 0)
        test->gradients[0][best] += test->dy[at];
}

static void expect_mean(oracle *test, int at, const int *taps, int count, double divisor)
{
    for (int i = 0; i < count; i++) {
        test->y[at] += test->inputs[0][taps[i]];
        test->gradients[0][taps[i]] += test->dy[at] / divisor;
    }
    test->y[at] = divisor > 0 ? test->y[at] / divisor : NAN;
}

PROPERTY(both_follow_their_definition, 45)
{
    bool maximum = seed % 3 == 0, count_padding = seed % 3 == 1;
    test_window frame = draw_window(&seed, 0);
    int channels = draw(&seed, 1, 35), size = frame.taps[0] * frame.taps[1];
    int positions = frame.positions[0] * frame.positions[1], count = 2 * positions * channels;
    oracle test = oracle_new(maximum ? "max_pool" : "average_pool", (size_t)count,
                             "'inputs': [[2, %d, %d, %d]], 'attributes': [%d, %d, %s, %d]",
                             frame.pixels[0], frame.pixels[1], channels, frame.taps[0],
                             frame.taps[1], frame.attributes, count_padding);
    for (int at = 0; at < count; at++) {
        int taps[16], inside = 0;
        int start = at / channels / positions * frame.pixels[0] * frame.pixels[1];
        for (int tap = 0; tap < size; tap++) {
            int pixel = pixel_under(&frame, at / channels % positions, tap);
            if (pixel >= 0)
                taps[inside++] = (start + pixel) * channels + at % channels;
        }
        if (maximum)
            expect_maximum(&test, at, taps, inside);
        else
            expect_mean(&test, at, taps, inside, count_padding ? size : inside);
    }
    assert_result(&test);
    assert_gradients(&test);
}
