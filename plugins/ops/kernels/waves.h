/* Vector kernels for the sine and cosine, which keep their relative accuracy at any angle. */
#ifndef OPS_KERNELS_WAVES_H
#define OPS_KERNELS_WAVES_H

#include "elements.h"

/* Larger angles are left to libm. */
#define WIDEST_ANGLE 0x1p24f

/* π/2 in two parts, so that the first one's product with a count of quarter turns is exact. */
#define QUARTER_HIGH 0x1.921fb54p0
#define QUARTER_LOW 0x1.10b4611a62633p-30

/* sin(x + ahead·π/2). Quarter turns are taken off in doubles, as the rest may be as small as 2⁻³⁰.
 */
INLINE floats wave(floats x, uint32_t ahead)
{
    typedef VECTOR_OF(double, LANES) doubles;
    doubles angle = __builtin_convertvector(x, doubles);
    doubles quarters = (angle * M_2_PI + 0x1.8p52) - 0x1.8p52;
    floats rest =
        __builtin_convertvector(angle - quarters * QUARTER_HIGH - quarters * QUARTER_LOW, floats);
    words quadrant = (words) __builtin_convertvector(quarters, integers) + ahead;

    floats square = rest * rest;
    floats odd = rest * POLYNOMIAL(square, 1, -1 / 6.f, 1 / 120.f, -1 / 5040.f, 1 / 362880.f);
    floats even = POLYNOMIAL(square, 1, -1 / 2.f, 1 / 24.f, -1 / 720.f, 1 / 40320.f);
    return (floats)((words)pick((quadrant & 1) == 0, odd, even) ^ ((quadrant & 2) << 30));
}

MAP(map_near_sin, wave(x, 0))
MAP(map_near_cos, wave(x, 1))

INLINE bool all_near(const float *x, size_t count)
{
    integers near = ~(integers){0};
    for (size_t i = 0; i < count; i += LANES)
        near &= magnitude(load_part(x + i, count - i)) <= WIDEST_ANGLE;
    int32_t all = -1;
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        all &= near[lane];
    return all != 0;
}

/* An element's result does not depend on its neighbours. */
INLINE void map_wave(float *y, const float *x, size_t count, map_kernel *near, function kind)
{
    if (all_near(x, count)) {
        near(y, x, count, 0, 0);
        return;
    }
    for (size_t i = 0; i < count; i++)
        (fabsf(x[i]) <= WIDEST_ANGLE ? near : scalar_kernels.evaluate[kind])(y + i, x + i, 1, 0, 0);
}

static void map_sin(float *y, const float *x, size_t count, float first, float second)
{
    (void)first, (void)second;
    map_wave(y, x, count, map_near_sin, FUNCTION_SIN);
}

static void map_cos(float *y, const float *x, size_t count, float first, float second)
{
    (void)first, (void)second;
    map_wave(y, x, count, map_near_cos, FUNCTION_COS);
}

#endif
