/* Arithmetic on integers, which wraps. */
#ifndef OPS_INTEGERS_H
#define OPS_INTEGERS_H

#include "kernels/kernels.h"

/* A negative power is a quotient, and truncates as one. */
static inline int64_t integer_power(int64_t base, int64_t exponent)
{
    if (exponent < 0 && base != 1 && base != -1)
        return 0;
    uint64_t result = 1, factor = (uint64_t)base;
    for (uint64_t bits = (uint64_t)exponent; bits; bits >>= 1, factor *= factor)
        result *= bits & 1 ? factor : 1;
    return (int64_t)result;
}

static inline bool divides_by_zero(arithmetic kind, int64_t a, int64_t b)
{
    return ((kind == ARITHMETIC_DIVIDE || kind == ARITHMETIC_REMAINDER) && b == 0) ||
           (kind == ARITHMETIC_POWER && a == 0 && b < 0);
}

/* Unless it divides_by_zero. */
static inline int64_t combine_integers(arithmetic kind, int64_t a, int64_t b)
{
    switch (kind) {
    case ARITHMETIC_ADD:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case ARITHMETIC_SUBTRACT:
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case ARITHMETIC_MULTIPLY:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case ARITHMETIC_DIVIDE:
        return b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
    case ARITHMETIC_REMAINDER:
        return b == -1 ? 0 : a % b;
    case ARITHMETIC_MINIMUM:
        return a < b ? a : b;
    case ARITHMETIC_MAXIMUM:
        return a > b ? a : b;
    default:
        return integer_power(a, b);
    }
}

#endif
