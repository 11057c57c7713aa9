/* Guarded arrays, and their comparison. */
#include "arrays.h"

#include <cgraph/random.h>

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    GUARD = 0xa5,
    GUARD_BYTES = 256
};

static struct mapping {
    unsigned char *start, *array;
    size_t size;
} mappings[16];
static size_t mapping_count;
static char subject[256];

void testing(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);
}

void fail(const char *problem)
{
    printf("FAIL %s: %s\n", subject, problem);
    exit(EXIT_FAILURE);
}

size_t random_below(size_t limit)
{
    static uint64_t draws;
    return cgr_random_bits(0, draws++) % limit;
}

void *guarded(size_t bytes)
{
    if (mapping_count == CGR_COUNT(mappings))
        fail("too many arrays");
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t usable = (GUARD_BYTES + bytes + page - 1) / page * page;
    unsigned char *start =
        mmap(NULL, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + usable, page, PROT_NONE) != 0)
        fail("cannot map an array");
    unsigned char *array = start + usable - bytes;
    memset(array - GUARD_BYTES, GUARD, GUARD_BYTES);
    mappings[mapping_count++] = (struct mapping){start, array, usable + page};
    return array;
}

float *random_floats(size_t count, float scale)
{
    float *values = guarded(count * sizeof(float));
    for (size_t i = 0; i < count; i++)
        values[i] = scale * ((float)random_below(1 << 24) / (1 << 23) - 1);
    return values;
}

static const float specials[] = {NAN,    INFINITY, -INFINITY, 0,  -0.f, FLT_MAX, -FLT_MAX,
                                 1e-40f, -1e-40f,  -87.5f,    89, -104, 1e20f,   -1e20f};

float *wild_floats(size_t count)
{
    float *values = random_floats(count, 4);
    for (size_t i = 0; i < count; i++)
        if (random_below(3) == 0)
            values[i] = specials[random_below(CGR_COUNT(specials))];
    return values;
}

float *copy_floats(const float *from, size_t count)
{
    return memcpy(guarded(count * sizeof(float)), from, count * sizeof(float));
}

void release_arrays(void)
{
    while (mapping_count > 0) {
        const struct mapping *mapping = &mappings[--mapping_count];
        for (const unsigned char *byte = mapping->array - GUARD_BYTES; byte < mapping->array;
             byte++)
            if (*byte != GUARD)
                fail("wrote before the start of an array");
        munmap(mapping->start, mapping->size);
    }
}

static bool is_close(double got, double expected, double tolerance)
{
    if (!isfinite(expected))
        return isnan(expected) ? isnan(got) : got == expected;
    return fabs(got - expected) <= tolerance * (1 + fabs(expected));
}

void expect_close(const float *got, const float *expected, size_t count, double tolerance)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_close(got[i], expected[i], tolerance)) {
            char problem[128];
            snprintf(problem, sizeof problem, "element %zu of %zu is %.9g, not %.9g", i, count,
                     got[i], expected[i]);
            fail(problem);
        }
    }
}
