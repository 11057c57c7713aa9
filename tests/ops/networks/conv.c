/* conv and conv_transpose, and their gradients. */
#include "oracle.h"

#define IMAGE "{'data': [[[1], [2], [3]], [[4], [5], [6]]]}"
#define DIAGONAL "{'data': [[[[1]], [[0]]], [[[0]], [[10]]]]}"

TEST(conv_correlates_adds_and_activates)
{
    assert_step("conv", "{'inputs': [" IMAGE ", " DIAGONAL "]}", "[[[51], [62]]]");
    assert_step("conv",
                "{'inputs': [" IMAGE ", " DIAGONAL ", {'data': [-20]}], "
                "'attributes': [2, 0.5, 1, 2, 1, 1]}",
                "[[[-5], [10]], [[20], [42]]]");
}

TEST(conv_transpose_spreads_each_pixel)
{
    assert_step("conv_transpose", "{'inputs': [{'data': [[[1], [2]]]}, " DIAGONAL "]}",
                "[[[1], [2], [0]], [[0], [10], [20]]]");
    assert_step("conv_transpose",
                "{'inputs': [{'data': [[[1], [2]]]}, " DIAGONAL ", {'data': [-2]}], "
                "'attributes': [2, 0.5, 1, 3, 1, 0, 0, -1]}",
                "[[[-1], [8], [-1], [-1], [18], [-1]]]");
}

TEST(a_depthwise_conv_activates_once)
{
    assert_step("conv",
                "{'inputs': [{'data': [[[1, -3]]]}, {'data': [[[[2, 2]]]]}, {'data': [-4, 2]}], "
                "'attributes': [2, 0.5, 1, 1, 0, 1, 0, 0, 1, 1, 2]}",
                "[[[-2, 2], [-1, -2]]]");
}

TEST(with_no_channels_only_the_bias_is_left)
{
    assert_step("conv",
                "{'inputs': [[1, 2, 0], [1, 1, 0, 2], {'data': [-1, 3]}], 'attributes': [1]}",
                "[[[0, 3], [0, 3]]]");
    assert_gradient("conv", "{'inputs': [[0, 1, 1, 1], [1, 1, 1, 1]], 'dy': [0]}",
                    "{'$tuple': [{'$tensor': {'dtype': 'float32', 'shape': [0, 1, 1, 1], "
                    "'data': []}}, [[[[0]]]]]}");
}

TEST(padding_takes_no_memory)
{
    assert_step("conv",
                "{'inputs': [{'data': [[[3]]]}, {'data': [[[[2]]]]}], "
                "'attributes': [0, 0, 1e9, 1e9, 1e9, 1e9]}",
                "[[[0], [0]], [[0], [6]]]");
}

TEST(operands_that_do_not_fit_are_refused)
{
    assert_step_fails("conv", "{'inputs': [[4, 4, 2], [2, 2, 2]]}", "rank 4", "[2,2,2]");
    assert_step_fails("conv", "{'inputs': [[4, 4, 2], [1, 1, 3, 5]]}", "[1,1,2,5]", "[1,1,3,5]");
    assert_step_fails("conv", "{'inputs': [[4, 4, 2], [1, 1, 2, 5], [4]]}", "bias", "[5]", "[4]");
    assert_step_fails("conv_transpose", "{'inputs': [[4, 4, 2], [1, 1, 2, 5]]}", "[1,1,2,2]");
    assert_step_fails("conv",
                      "{'inputs': [[4, 4, 4], [1, 1, 2, 5]], "
                      "'attributes': [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2]}",
                      "5 channels", "2 groups");
    assert_step_fails("conv", "{'inputs': [[4, 4, 2], [1, 1, 2, 5]], 'attributes': [40]}",
                      "activation");
}

typedef struct convolution {
    test_window frame;
    int images, groups, channels, filters; /* the last two of one group */
    bool transposed;
} convolution;

static void add_term(oracle *test, int from, int weight, int to)
{
    test->y[to] += (double)test->inputs[0][from] * test->inputs[1][weight];
    test->gradients[0][from] += (double)test->dy[to] * test->inputs[1][weight];
    test->gradients[1][weight] += (double)test->dy[to] * test->inputs[0][from];
}

static void add_tap(oracle *test, const convolution *conv, int pixel, int tap, int position)
{
    int all_filters = conv->groups * conv->filters;
    for (int filter = 0; filter < all_filters; filter++) {
        for (int channel = 0; channel < conv->channels; channel++) {
            int in_image =
                (pixel * conv->groups + filter / conv->filters) * conv->channels + channel;
            int filtered = position * all_filters + filter;
            add_term(test, conv->transposed ? filtered : in_image,
                     (tap * conv->channels + channel) * all_filters + filter,
                     conv->transposed ? in_image : filtered);
        }
    }
}

static void check_definition(const convolution *conv)
{
    const test_window *frame = &conv->frame;
    const int *from = conv->transposed ? frame->positions : frame->pixels;
    const int *to = conv->transposed ? frame->pixels : frame->positions;
    int depth = conv->groups * (conv->transposed ? conv->filters : conv->channels);
    int width = conv->groups * (conv->transposed ? conv->channels : conv->filters);
    int count = conv->images * to[0] * to[1] * width;
    oracle test = oracle_new(
        conv->transposed ? "conv_transpose" : "conv", (size_t)count,
        "'inputs': [[%d, %d, %d, %d], [%d, %d, %d, %d], [%d]], 'attributes': [0, 0, %s, %d]",
        conv->images, from[0], from[1], depth, frame->taps[0], frame->taps[1], conv->channels,
        conv->groups * conv->filters, width, frame->attributes, conv->groups);
    for (int i = 0; i < count; i++) {
        test.y[i] = test.inputs[2][i % width];
        test.gradients[2][i % width] += test.dy[i];
    }
    int positions = frame->positions[0] * frame->positions[1];
    for (int position = 0; position < conv->images * positions; position++) {
        for (int tap = 0; tap < frame->taps[0] * frame->taps[1]; tap++) {
            int pixel = pixel_under(frame, position % positions, tap);
            int start = position / positions * frame->pixels[0] * frame->pixels[1];
            if (pixel >= 0)
                add_tap(&test, conv, start + pixel, tap, position);
        }
    }
    assert_result(&test);
    assert_gradients(&test);
}

PROPERTY(both_follow_their_definition, 120)
{
    static const int sizes[][3] = {{1, 1, 32}, {1, 3, 17}, {1, 33, 2},
                                   {3, 2, 5},  {19, 1, 1}, {2, 1, 3}};
    const int *size = sizes[seed / 2 % CGR_COUNT(sizes)];
    convolution conv = {
        .groups = size[0], .channels = size[1], .filters = size[2], .transposed = seed % 2};
    conv.frame = draw_window(&seed, conv.transposed ? -2 : 0);
    conv.images = draw(&seed, 1, 3);
    check_definition(&conv);
}

PROPERTY(targets_span_several_patches, 6)
{
    test_window frame = {{2, 240 + (int)seed / 2},
                         {1, 239 + (int)seed / 2},
                         {2, 2},
                         {1, 1},
                         .dilation = {1, 1},
                         .attributes = "1, 1, 0, 0, 0, 0, 1, 1"};
    check_definition(&(convolution){frame, 2, 1, 2, 3, seed % 2});
}

TEST(a_kernel_spans_several_blocks)
{
    test_window frame = {{4, 4}, {4, 4}, {3, 3}, {1, 1},
                         {1, 1}, {1, 1}, {1, 1}, "1, 1, 1, 1, 1, 1, 1, 1"};
    check_definition(&(convolution){frame, 3, 1, 65, 70, false});
}
