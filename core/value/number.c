/* Numbers as text, the same in every locale. */
#include "value/number.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* digits * 10^exponent */
typedef struct decimal {
    int64_t digits;
    int exponent;
} decimal;

/* Those that a double holds exactly. */
static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

bool cgri_overflows_single(double real)
{
    const double rounds_to_infinity = 0x1.ffffffp127;
    return isfinite(real) && isgreaterequal(fabs(real), rounds_to_infinity);
}

size_t cgri_format_integer(char *text, int64_t integer)
{
    char backwards[CGRI_NUMBER_SIZE];
    size_t count = 0;
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do {
        backwards[count++] = (char)('0' + (rest % 10));
        rest /= 10;
    } while (rest);
    if (integer < 0)
        backwards[count++] = '-';
    for (size_t i = 0; i < count; i++)
        text[i] = backwards[count - 1 - i];
    text[count] = '\0';
    return count;
}

/* The C library prints and reads with the same decimal point, whichever that is. */
static double round_by_printing(double real, int precision, decimal *rounded)
{
    char text[2 * CGRI_NUMBER_SIZE];
    (void)snprintf(text, sizeof text, "%.*e", precision - 1, real);
    const char *next = text;
    rounded->digits = 0;
    for (; *next != 'e'; next++)
        if (*next >= '0' && *next <= '9')
            rounded->digits = (10 * rounded->digits) + (*next - '0');
    rounded->exponent = (int)strtol(next + 1, NULL, 10) - precision + 1;
    fenv_t host; /* the largest numbers round up to infinity, and a host may trap that */
    (void)feholdexcept(&host);
    double read = strtod(text, NULL);
    (void)fesetenv(&host);
    return read;
}

/* Rounds to `precision` digits, and returns what a reader would make of them. One operation on two
 * exact doubles is rounded just as reading is, which spares most numbers the printing. */
static double round_to(double real, int magnitude, int precision, decimal *rounded)
{
    int exponent = magnitude - precision + 1;
    if (precision > DBL_DIG || abs(exponent) >= (int)CGR_COUNT(powers_of_ten))
        return round_by_printing(real, precision, rounded);
    double scale = powers_of_ten[abs(exponent)];
    double digits = rint(exponent < 0 ? real * scale : real / scale);
    *rounded = (decimal){(int64_t)digits, exponent};
    return exponent < 0 ? digits / scale : digits * scale;
}

static decimal shortest(double real, bool single)
{
    decimal result = {0};
    if (real == 0)
        return result;

    /* Up to this precision a normal number's shorter spelling shows as trailing zeros. */
    int precision = single ? FLT_DIG : DBL_DIG;
    if (real < (single ? (double)FLT_MIN : DBL_MIN))
        precision = 1;
    int magnitude = (int)floor(log10(real));
    for (; precision <= DBL_DECIMAL_DIG; precision++) {
        double read = round_to(real, magnitude, precision, &result);
        if ((single ? (double)(float)read : read) == real)
            break;
    }
    for (; result.digits % 10 == 0; result.digits /= 10)
        result.exponent++;
    return result;
}

static char *lay_out(char *next, decimal number)
{
    char digits[CGRI_NUMBER_SIZE];
    int count = (int)cgri_format_integer(digits, number.digits);
    int magnitude = count + number.exponent - 1;
    if (magnitude < -4 || magnitude > DBL_DIG) {
        *next++ = digits[0];
        if (count > 1)
            next = stpcpy(stpcpy(next, "."), digits + 1);
        *next++ = 'e';
        return next + cgri_format_integer(next, magnitude);
    }
    int last = number.exponent < 0 ? number.exponent : -1;
    for (int place = magnitude > 0 ? magnitude : 0; place >= last; place--) {
        int index = magnitude - place;
        *next++ = (char)(index >= 0 && index < count ? digits[index] : '0');
        if (place == 0)
            *next++ = '.';
    }
    *next = '\0';
    return next;
}

size_t cgri_format_real(char *text, double real, cgr_dtype dtype)
{
    if (isnan(real))
        return (size_t)(stpcpy(text, "NaN") - text);
    char *next = signbit(real) ? stpcpy(text, "-") : text;
    if (isinf(real))
        return (size_t)(stpcpy(next, "Infinity") - text);
    return (size_t)(lay_out(next, shortest(fabs(real), dtype == CGR_FLOAT32)) - text);
}
