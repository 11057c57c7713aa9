/* Elements of 16 and 8 bits on their way to and from the lanes of a vector. */
#ifndef OPS_KERNELS_SHORT_LANES_H
#define OPS_KERNELS_SHORT_LANES_H

#include "lanes.h"
#include "quantized.h"

#ifdef __aarch64__
#include <arm_neon.h>
#endif

typedef VECTOR_OF(int16_t, LANES) shorts;
typedef VECTOR_OF(int16_t, 2 * LANES) short_pairs;

INLINE integers load_shorts(const void *from)
{
#if defined __AVX512F__
    return (integers)_mm512_cvtepi16_epi32(_mm256_loadu_si256(from));
#elif defined __AVX2__
    return (integers)_mm256_cvtepi16_epi32(_mm_loadu_si128(from));
#else
    shorts items;
    memcpy(&items, from, sizeof items);
    return __builtin_convertvector(items, integers);
#endif
}

INLINE integers load_signed_bytes(const void *from)
{
#if defined __AVX512F__
    return (integers)_mm512_cvtepi8_epi32(_mm_loadu_si128(from));
#elif defined __AVX2__
    return (integers)_mm256_cvtepi8_epi32(_mm_loadl_epi64(from));
#else
    uint32_t four;
    memcpy(&four, from, sizeof four);
    return (integers)(four * (words){1U << 24, 1U << 16, 1U << 8, 1}) >> 24;
#endif
}

/* The low bits of each lane. */
INLINE void store_shorts(void *to, integers x)
{
    shorts items = __builtin_convertvector(x, shorts);
    memcpy(to, &items, sizeof items);
}

/* Of lanes from 0 to 255. */
INLINE void store_bytes(void *to, integers x)
{
#if defined __AVX2__ && !defined __AVX512F__
    __m128i items = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)x),
                                    _mm256_extracti128_si256((__m256i)x, 1));
    _mm_storel_epi64(to, _mm_packus_epi16(items, items));
#else
    VECTOR_OF(uint8_t, LANES) items = __builtin_convertvector(x, VECTOR_OF(uint8_t, LANES));
    memcpy(to, &items, sizeof items);
#endif
}

INLINE floats to_floats(integers x)
{
    return __builtin_convertvector(x, floats);
}

/* Without an instruction for it, the exponent moves from a bias of 15 to one of 127, and all ones
 * as far again. A subnormal number is a count of 2⁻²⁴. */
INLINE floats load_float16(const void *from)
{
#if defined __AVX512F__
    return _mm512_cvtph_ps(_mm256_loadu_si256(from));
#elif defined __AVX2__
    return _mm256_cvtph_ps(_mm_loadu_si128(from));
#elif defined __aarch64__
    return (floats)vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
#else
    integers bits = load_shorts(from), size = bits & 0x7fff;
    integers normal = (size << 13) + (112 << 23) + ((size >= 0x7c00) & (112 << 23));
    floats value = pick(size < 0x400, to_floats(size) * 0x1p-24F, (floats)normal);
    return (floats)((integers)value | (bits & INT32_MIN));
#endif
}

INLINE floats load_narrow(const void *from, narrow_format format)
{
    if (format == FORMAT_INT8)
        return to_floats(load_signed_bytes(from));
    return format == FORMAT_FLOAT16 ? load_float16(from) : (floats)((words)load_shorts(from) << 16);
}

INLINE int32_t sum_of_lanes(words x)
{
    uint32_t total = 0;
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        total += x[lane];
    return (int32_t)total;
}

/* In each lane, the products of its two halves in a and b, added. */
INLINE words multiply_pairs(short_pairs a, short_pairs b)
{
#if defined __AVX512F__
    return (words)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#elif defined __AVX2__
    return (words)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif defined __SSE2__
    return (words)_mm_madd_epi16((__m128i)a, (__m128i)b);
#elif defined __aarch64__
    return (words)vpaddq_s32(vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)),
                             vmull_high_s16((int16x8_t)a, (int16x8_t)b));
#else
    integers low = ((integers)((words)a << 16) >> 16) * ((integers)((words)b << 16) >> 16);
    return (words)low + (words)(((integers)a >> 16) * ((integers)b >> 16));
#endif
}

#endif
