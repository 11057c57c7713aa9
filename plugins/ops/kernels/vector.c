/* The table of vector kernels. It is compiled once for each instruction set, named by VARIANT. */
#ifndef VARIANT
#define VARIANT baseline
#endif

#define TABLE_OF(variant) PASTE(variant, _kernels)
#define PASTE(a, b) a##b
#define NAME_OF(variant) QUOTE(variant)
#define QUOTE(word) #word
#define KERNELS TABLE_OF(VARIANT)

#include "elements.h"
#include "product.h"

const kernel_table KERNELS = {
    .name = NAME_OF(VARIANT),
    .negate = map_negate,
    .absolute = map_absolute,
    .affine = map_affine,
    .clip = map_clip,
    .activate = {map_linear, map_relu, map_leaky_relu, map_elu, map_selu, map_sigmoid, map_tanh,
                 map_swish, map_softplus, map_softsign, map_gelu},
    .combine = {combine_add, combine_subtract, combine_multiply, combine_divide},
    .from_uint8 = from_uint8,
    .from_int32 = from_int32,
    .from_int64 = from_int64,
    .softmax = softmax,
    .interleave = interleave,
    .panel = PANEL,
    .pack = pack,
    .multiply = multiply,
};
