/* However transpositions and reshapes are merged, each element ends where ONNX says. */
#include "build.h"

#include <cgraph/random.h>

enum {
    RANK = 4,
    COUNT = 24
};

typedef struct array {
    size_t dims[RANK];
    float elements[COUNT];
} array;

static array transposed(const array *x, const size_t *permutation)
{
    array y;
    size_t strides[RANK];
    for (size_t axis = RANK, stride = 1; axis-- > 0; stride *= x->dims[axis])
        strides[axis] = stride;
    for (size_t axis = 0; axis < RANK; axis++)
        y.dims[axis] = x->dims[permutation[axis]];
    for (size_t i = 0; i < COUNT; i++) {
        size_t from = 0;
        for (size_t axis = RANK, rest = i; axis-- > 0; rest /= y.dims[axis])
            from += rest % y.dims[axis] * strides[permutation[axis]];
        y.elements[i] = x->elements[from];
    }
    return y;
}

static void shuffle(size_t *items, uint64_t key)
{
    for (size_t i = 1; i < RANK; i++) {
        size_t other = cgr_random_bits(key, i) % (i + 1), item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

static const char *listed(const size_t *items)
{
    return FORMAT("[%zu, %zu, %zu, %zu]", items[0], items[1], items[2], items[3]);
}

PROPERTY(a_chain_of_views_moves_each_element_rightly, 40)
{
    static const size_t shapes[][RANK] = {{1, 2, 3, 4}, {1, 2, 3, 4}, {1, 1, 4, 6}, {2, 2, 2, 3}};
    const char *inputs = "'inputs': {'t0': ['float32', 2, 1, 3, 4]}";
    const cgr_nest *input =
        run_on_noise(graph_spec(FORMAT("{%s, 'outputs': ['t0']}", inputs), ""), seed);
    array expected = {.dims = {2, 1, 3, 4}};
    memcpy(expected.elements, cgr_tensor_data(cgr_nest_item(input, 0)), sizeof expected.elements);

    const char *nodes = "";
    for (int i = 0; i < 6; i++) {
        uint64_t key = cgr_random_bits(seed, (uint64_t)i);
        if (key % 3) {
            size_t permutation[RANK] = {0, 1, 2, 3};
            shuffle(permutation, key);
            expected = transposed(&expected, permutation);
            nodes = FORMAT("%s['t%d', 'Transpose', 't%d', {'perm': %s}],", nodes, i + 1, i,
                           listed(permutation));
        } else {
            shuffle(memcpy(expected.dims, shapes[key / 3 % 4], sizeof expected.dims), key);
            nodes = FORMAT(
                "%s['s%d', 'Constant', {'value_ints': %s}], ['t%d', 'Reshape', 't%d', 's%d'],",
                nodes, i, listed(expected.dims), i + 1, i, i);
        }
    }
    const cgr_nest *result = run_on_noise(
        graph_spec(FORMAT("{%s, 'nodes': [%s ['y', 'Max', 't6', 't6']]}", inputs, nodes), ""),
        seed);
    const size_t *dims = expected.dims;
    assert_close(cgr_nest_item(result, 0),
                 cgr_tensor_new(arena, &CGR_SHAPE(dims[0], dims[1], dims[2], dims[3]),
                                expected.elements, &error));
}

/* Gather reads plainly, so with all the indices in order it stands between the image and the
 * product. */
PROPERTY(a_kernel_takes_on_any_order_of_a_flattened_image, 24)
{
    size_t permutation[RANK] = {0, 1, 2, 3};
    shuffle(permutation, seed);
    const cgr_nest *results[2];
    for (int plain = 0; plain < 2; plain++)
        results[plain] =
            run_on_noise(graph_spec(FORMAT("{'inputs': {'x': ['float32', 2, 2, 2, 2]}, "
                                           "'constants': {'w': {'random': %s}, 'all': [0, 1]},"
                                           " 'nodes': [['t', 'Transpose', 'x', {'perm': %s}], "
                                           "['g', 'Gather', 't', 'all'], ['f', 'Flatten', '%s'],"
                                           " ['y', 'Gemm', 'f', 'w', {'transB': %d}]]}",
                                           seed % 2 ? "[3, 8]" : "[8, 3]", listed(permutation),
                                           plain ? "g" : "t", (int)(seed % 2)),
                                    ""),
                         seed);
    assert_close(results[0], results[1]);
}
