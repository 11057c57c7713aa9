/* What imported models get of the passes, specs get too. tests/onnx/fuse.c has more forms. */
#include "steps.h"

#define ON(shape, layers) \
    "{'input_space': {'type': 'float', 'shape': [" shape "]}, 'layers': [" layers "]}"
#define DENSE "{'type': 'dense', 'units': 3}"
#define CONV                                                                           \
    "{'type': 'conv2d', 'filters': 2, 'kernel_size': 2, 'strides': 1, 'data_format': " \
    "'channels_first'}"

TEST(an_activation_layer_joins_the_product_before_it)
{
    assert_steps(ON("4", DENSE ", {'type': 'nn-layer', 'activation': 'tanh'}"), 2, "dense");
}

TEST(channels_stay_last_between_layers_that_have_them_first)
{
    assert_steps(ON("3, 6, 6", CONV ", 'negate', " CONV), 2,
                 "transpose conv negate conv transpose");
}

TEST(equal_steps_on_one_value_become_one)
{
    assert_steps(ON("4", "{'type': 'parallel', 'branches': {'a': 'softmax', 'b': 'softmax'}}"), 2,
                 "softmax");
}
