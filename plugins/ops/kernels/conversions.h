/* Vector kernels between float32 and narrower numbers. */
#ifndef OPS_KERNELS_CONVERSIONS_H
#define OPS_KERNELS_CONVERSIONS_H

#include "short-lanes.h"

/* Runs the statement for each vector of `count` elements, with `i` its start and `lanes` how many
 * it has. All but the last copy of the statement know that number when compiled. */
#define EACH_VECTOR(count, statement)            \
    do {                                         \
        size_t i = 0, lanes = LANES;             \
        for (; i + LANES <= (count); i += LANES) \
            statement;                           \
        lanes = (count)-i;                       \
        if (lanes)                               \
            statement;                           \
    } while (0)

/* Where a whole vector can be read: `lanes` elements of this size, and zeros after them. */
INLINE const void *padded(const void *from, size_t size, size_t lanes, integers *room)
{
    if (lanes == LANES)
        return from;
    *room = (integers){0};
    return memcpy(room, from, lanes * size);
}

INLINE integers load_levels(const void *q, cgr_dtype dtype, size_t index, size_t lanes)
{
    size_t size = dtype == CGR_UINT8 ? 1 : dtype == CGR_INT16 ? 2 : 4;
    integers room;
    const void *from = padded((const char *)q + index * size, size, lanes, &room);
    return size == 1 ? load_bytes(from) : size == 2 ? load_shorts(from) : (integers)load(from);
}

INLINE void store_levels(void *q, cgr_dtype dtype, size_t index, size_t lanes, integers levels)
{
    size_t size = dtype == CGR_UINT8 ? 1 : 2;
    integers room;
    void *place = (char *)q + index * size, *to = lanes == LANES ? place : &room;
    if (size == 1)
        store_bytes(to, levels);
    else
        store_shorts(to, levels);
    if (lanes < LANES)
        memcpy(place, to, lanes * size);
}

static void widen(float *y, const uint16_t *bits, size_t count, narrow_format format)
{
    integers room;
    EACH_VECTOR(count,
                store_part(y + i, load_narrow(padded(bits + i, 2, lanes, &room), format), lanes));
}

INLINE integers pick_integers(integers condition, integers yes, integers no)
{
    return (integers)pick(condition, (floats)yes, (floats)no);
}

/* Drops the low bits, to the nearest and a tie to even. */
INLINE integers drop_bits(integers x, int count)
{
    return (integers)(((words)x + ((1U << (count - 1)) - 1) + ((words)x >> count & 1)) >> count);
}

/* Adding ½ leaves a subnormal float16 in the low bits, rounded. */
INLINE integers narrowed(floats x, narrow_format format)
{
    const integers zero = {0};
    integers size = (integers)x & INT32_MAX, bits = drop_bits(size, 16);
    if (format == FORMAT_FLOAT16) {
        integers tiny = size < 113 << 23;
        integers subnormal = (integers)((floats)(size & tiny) + 0.5F) - (integers)splat(0.5F);
        bits = pick_integers(tiny, subnormal, drop_bits(size - (112 << 23), 13));
        bits = pick_integers(bits > 0x7c00, zero + 0x7c00, bits);
    }
    bits =
        pick_integers(size > 0x7f800000, zero + (format == FORMAT_FLOAT16 ? 0x7e00 : 0x7fc0), bits);
    return bits | ((integers)x >> 16 & 0x8000);
}

static void narrow(uint16_t *bits, const float *x, size_t count, narrow_format format)
{
    EACH_VECTOR(count,
                store_levels(bits, CGR_INT16, i, lanes, narrowed(load_part(x + i, lanes), format)));
}

INLINE floats load_setting(const float *settings, size_t step, size_t index, size_t lanes)
{
    return step ? load_padded(settings + index, lanes, 1) : splat(*settings);
}

/* Beside 1.5·2²³ a float has no fraction, so adding that rounds. Gives the lanes that are NaN. */
INLINE integers quantize_lanes(void *q, const float *x, size_t index, size_t lanes,
                               const quantization *scaling)
{
    const floats whole = splat(0x1.8p23F);
    floats zero = load_setting(scaling->zeros, scaling->step, index, lanes);
    floats ratio =
        load_part(x + index, lanes) / load_setting(scaling->scales, scaling->step, index, lanes);
    ratio = at_most(at_least(ratio, scaling->low - zero), scaling->high - zero);
    floats level = rounded(ratio + whole) + zero;
    store_levels(q, scaling->dtype, index, lanes, (integers)level - (integers)whole);
    return level != level; // NOLINT(misc-redundant-expression)
}

static bool quantize(void *q, const float *x, size_t count, const quantization *scaling)
{
    const quantization own = *scaling;
    integers failed = {0};
    EACH_VECTOR(count, failed |= quantize_lanes(q, x, i, lanes, &own));
    return sum_of_lanes((words)failed) == 0;
}

INLINE floats dequantized(const void *q, size_t index, size_t lanes, const quantization *scaling)
{
    floats zero = load_setting(scaling->zeros, scaling->step, index, lanes);
    floats distance = to_floats(load_levels(q, scaling->dtype, index, lanes)) - zero;
    if (lanes < LANES)
        distance = pick(first_lanes(lanes), distance, splat(0));
    return distance * load_setting(scaling->scales, scaling->step, index, lanes);
}

static void dequantize(float *y, const void *q, size_t count, const quantization *scaling)
{
    const quantization own = *scaling;
    EACH_VECTOR(count, store_part(y + i, dequantized(q, i, lanes, &own), lanes));
}

INLINE words center_lanes(int16_t *y, integers levels, int32_t zero, size_t index, size_t lanes)
{
    levels = (integers)(((words)levels - (uint32_t)zero) << 16) >> 16;
    store_levels(y, CGR_INT16, index, lanes, levels);
    return (words)(lanes < LANES ? levels & first_lanes(lanes) : levels);
}

static int32_t center(int16_t *y, const void *q, cgr_dtype dtype, int32_t zero, size_t count)
{
    words totals = {0};
    EACH_VECTOR(count, totals += center_lanes(y, load_levels(q, dtype, i, lanes), zero, i, lanes));
    return sum_of_lanes(totals);
}

#endif
