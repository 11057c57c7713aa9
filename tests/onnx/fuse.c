/* Fused forms take the steps that a spec would, and give what the separate nodes do. */
#include "build.h"
#include "passes/steps.h"

#define CONSTANTS                                                                                  \
    "'constants': {'w': {'random': [4, 4]}, 'b': {'random': [4]}, 'c': {'random': [4, 1, 1]},"     \
    " 'k': {'random': [4, 4, 2, 2]}, 'wide': {'random': [24, 3]}, 'tall': {'random': [3, 24]},"    \
    " 'v': [0.5, 1.0, 2.0, 3.0], 'half': 0.5, 'one': 1.0, 'two': 2.0, 'root': 1.4142135, 'tiny': " \
    "0.001, 'rows': [0, -1], 'margins': [0, 0, 1, 0, 0, 0, 0, 2], 'first': [0], 'last': [-1], "    \
    "'zero': 0.0, 'three': 3.0, 'six': 6.0, 'pairs': [0, 2, -1], "                                 \
    "'image': [0, 4, 3, 4], 'g': [0.5, 2.0]}"

#define VECTORS "'B', 4"
#define IMAGES "'B', 4, 4, 5"

static const char *spec_for(const char *sizes, const char *nodes)
{
    return graph_spec(
        FORMAT("{'inputs': {'x': ['float32', %s]}, " CONSTANTS ", 'nodes': [%s]}", sizes, nodes),
        "");
}

/* Two negations after each node keep it from joining the next. */
static const char *separated(const char *nodes)
{
    cgr_text text = {.arena = arena, .error = &error};
    const cgr_nest *list = parsed(FORMAT("[%s]", nodes));
    for (size_t i = 0; i < cgr_nest_size(list); i++) {
        const cgr_nest *node = cgr_nest_item(list, i);
        const char *name = cgr_nest_text(cgr_nest_item(node, 0));
        cgr_text_format(&text, "%s['%s1'", i ? "," : "", name);
        for (size_t k = 1; k < cgr_nest_size(node); k++)
            cgr_text_format(&text, ",%s", printed(cgr_nest_item(node, k), 0));
        cgr_text_format(&text, "], ['%s2', 'Neg', '%s1'], ['%s', 'Neg', '%s2']", name, name, name,
                        name);
    }
    return cgr_text_finish(&text);
}

static void assert_fuses(const char *sizes, const char *nodes, const char *steps)
{
    assert_steps(spec_for(sizes, nodes), sizes[0] == '\'' ? 2 : 1, steps);
    const cgr_nest *fused = run_on_noise(spec_for(sizes, nodes), 1);
    assert_close(fused, run_on_noise(spec_for(sizes, separated(nodes)), 1));
}

TEST(a_product_takes_its_bias_and_activation)
{
    assert_fuses(VECTORS,
                 "['p', 'Gemm', 'x', 'w', 'b', {'transB': 1}], ['y', 'Elu', 'p', {'alpha': 0.5}]",
                 "dense");
    assert_fuses(VECTORS, "['p', 'MatMul', 'x', 'w'], ['q', 'Add', 'b', 'p'], ['y', 'Tanh', 'q']",
                 "dense");
    assert_fuses("4", "['p', 'MatMul', 'x', 'w'], ['q', 'Add', 'p', 'one'], ['y', 'Relu', 'q']",
                 "dense");
}

TEST(a_sum_that_is_no_bias_stays_apart)
{
    assert_fuses("4, 1, 4", "['p', 'MatMul', 'x', 'w'], ['y', 'Add', 'p', 'c']", "dense add");
    assert_fuses(VECTORS, "['p', 'MatMul', 'x', 'w'], ['q', 'Relu', 'p'], ['y', 'Add', 'q', 'b']",
                 "dense add");
}

TEST(a_product_with_two_readers_is_computed_once)
{
    assert_fuses(VECTORS,
                 "['p', 'MatMul', 'x', 'w'], ['i', 'Identity', 'p'], ['q', 'Relu', 'i'], ['y', "
                 "'Sub', 'q', 'p']",
                 "dense elements");
}

TEST(swish_and_gelu_are_activations)
{
    assert_fuses(VECTORS,
                 "['p', 'MatMul', 'x', 'w'], ['s', 'Sigmoid', 'p'], ['y', 'Mul', 's', 'p']",
                 "dense");
    assert_fuses(VECTORS,
                 "['p', 'MatMul', 'x', 'w'], ['s', 'Sigmoid', 'p'], ['y', 'Mul', 's', 'x']",
                 "dense multiply");
    assert_fuses(VECTORS,
                 "['p', 'MatMul', 'x', 'w'], ['d', 'Div', 'p', 'root'], ['e', 'Erf', 'd'], ['s', "
                 "'Add', 'e', 'one'],"
                 " ['m', 'Mul', 'p', 's'], ['y', 'Mul', 'm', 'half']",
                 "dense");
}

#define PRODUCT "['p', 'MatMul', 'x', 'w'], "
#define RELU6_OF_3_MORE "['a', 'Add', 'p', 'three'], ['r', 'Clip', 'a', 'zero', 'six'], "

TEST(mish_hard_swish_and_relu6_are_activations)
{
    assert_fuses(VECTORS,
                 PRODUCT "['s', 'Softplus', 'p'], ['t', 'Tanh', 's'], ['y', 'Mul', 'p', 't']",
                 "dense");
    assert_fuses(VECTORS,
                 PRODUCT RELU6_OF_3_MORE "['m', 'Mul', 'p', 'r'], ['y', 'Div', 'm', 'six']",
                 "dense");
    assert_fuses(VECTORS,
                 PRODUCT RELU6_OF_3_MORE "['d', 'Div', 'r', 'six'], ['y', 'Mul', 'd', 'p']",
                 "dense");
    assert_fuses(VECTORS, PRODUCT "['y', 'Clip', 'p', 'zero', 'half']", "dense");
    assert_fuses(VECTORS, PRODUCT "['y', 'Clip', 'p', 'zero']", "dense");
    assert_fuses(VECTORS, PRODUCT "['y', 'Clip', 'p', 'half', 'one']", "dense clip");
}

#define LAYER_NORM(axis)                                     \
    "['m', 'ReduceMean', 'x', {'axes': [" axis               \
    "]}], ['d', 'Sub', 'x', 'm'], ['p', 'Pow', 'd', 'two']," \
    " ['u', 'ReduceMean', 'p', {'axes': [" axis              \
    "]}], ['e', 'Add', 'u', 'tiny'], ['s', 'Sqrt', 'e'],"    \
    " ['n', 'Div', 'd', 's'], ['t', 'Mul', 'n', 'v'], ['y', 'Add', 't', 'b']"

TEST(layer_normalisation_is_one_step_only_on_the_last_axis)
{
    assert_fuses(VECTORS, LAYER_NORM("-1"), "layer_norm");
    assert_fuses(VECTORS, LAYER_NORM("0"), "reduce subtract multiply reduce elements elements");
}

TEST(batch_normalisation_goes_into_the_weights)
{
    assert_fuses(VECTORS,
                 "['p', 'Gemm', 'x', 'w', 'b', {'transB': 1}], ['y', 'BatchNormalization', 'p', "
                 "'v', 'b', 'b', 'v']",
                 "dense");
    assert_fuses(VECTORS,
                 "['p', 'Gemm', 'x', 'w', 'b'], ['n', 'BatchNormalization', 'p', 'v', 'b', 'b', "
                 "'v'], ['y', 'Relu', 'n']",
                 "dense");
    assert_fuses(IMAGES,
                 "['p', 'Conv', 'x', 'k'], ['n', 'BatchNormalization', 'p', 'v', 'b', 'b', 'v'], "
                 "['r', 'Relu', 'n'],"
                 " ['y', 'GlobalAveragePool', 'r']",
                 "transpose conv reduce");
}

#define CONVOLUTIONS                                                                              \
    "['p', 'Conv', 'x', 'k'], ['q', 'Add', 'p', 'c'], ['r', 'Relu', 'q'], ['s', 'MaxPool', 'r', " \
    "{'kernel_shape': [2, 2]}],"

TEST(channels_stay_last_into_a_dense_layer)
{
    assert_fuses(IMAGES,
                 CONVOLUTIONS "['f', 'Flatten', 's'], ['y', 'Gemm', 'f', 'tall', {'transB': 1}]",
                 "transpose conv max_pool dense");
    assert_fuses("'B', 4, 5, 4",
                 "['t', 'Transpose', 'x', {'perm': [0, 3, 1, 2]}], ['p', 'Conv', 't', 'k'], ['q', "
                 "'Conv', 'p', 'k', 'b'],"
                 " ['f', 'Reshape', 'q', 'rows'], ['y', 'MatMul', 'f', 'wide']",
                 "conv conv dense");
}

TEST(channels_stay_last_through_group_and_instance_normalisation)
{
    assert_fuses(IMAGES,
                 "['p', 'Conv', 'x', 'k'], ['r', 'Reshape', 'p', 'pairs'], "
                 "['n', 'InstanceNormalization', 'r', 'g', 'g'], ['i', 'Reshape', 'n', 'image'], "
                 "['m', 'Mul', 'i', 'c'], ['a', 'Add', 'm', 'c'], ['t', 'Tanh', 'a'], ['y', "
                 "'Conv', 't', 'k']",
                 "transpose conv group_norm conv transpose");
    assert_fuses(IMAGES,
                 "['p', 'Conv', 'x', 'k'], ['n', 'InstanceNormalization', 'p', 'v', 'b'], ['y', "
                 "'Conv', 'n', 'k']",
                 "transpose conv group_norm conv transpose");
}

TEST(uneven_padding_is_part_of_a_convolution)
{
    assert_fuses(IMAGES,
                 "['p', 'Conv', 'x', 'k'], ['q', 'Pad', 'p', 'margins'], ['y', 'Conv', 'q', 'k']",
                 "transpose conv conv transpose");
    assert_fuses(
        IMAGES,
        "['p', 'Conv', 'x', 'k'], ['q', 'Pad', 'p', 'margins', 'one'], ['y', 'Conv', 'q', 'k']",
        "transpose conv concat concat conv transpose");
    assert_fuses(IMAGES,
                 "['p', 'Conv', 'x', 'k', {'pads': [0, 1, 0, 1]}], ['s', 'Slice', 'p', 'first', "
                 "'last', 'last'], "
                 "['y', 'Relu', 's']",
                 "transpose conv transpose");
}

TEST(a_lone_image_is_flattened_in_place_too)
{
    assert_fuses("1, 4, 4, 5", CONVOLUTIONS "['f', 'Flatten', 's'], ['y', 'MatMul', 'f', 'wide']",
                 "transpose conv max_pool dense");
}

TEST(what_changes_nothing_takes_no_step)
{
    assert_fuses(VECTORS,
                 "['p', 'MatMul', 'x', 'w'], ['a', 'Cast', 'p', {'to': 1}], ['f', 'Flatten', 'a'], "
                 "['l', 'Clip', 'f'],"
                 " ['t', 'Transpose', 'l'], ['j', 'Concat', 't', {'axis': 0}], ['u', 'Transpose', "
                 "'j'], ['m', 'Mul', 'u', 'one'], ['y', 'Relu', 'm']",
                 "dense");
}

TEST(what_only_gives_a_shape_is_not_computed)
{
    assert_steps(spec_for(VECTORS, "['p', 'MatMul', 'x', 'w'], ['s', 'Shape', 'p'], "
                                   "['n', 'Neg', 'x'], ['y', 'Expand', 'n', 's']"),
                 2, "negate");
}
