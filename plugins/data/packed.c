/* Such a step is three nested fields, each opened by a tag and a length of one byte:
 *
 *     Feature, n + 4,   FloatList or Int64List, n + 2,   values, n,   and then n bytes. */
#include "packed.h"

#include <string.h>

enum {
    TAG_FEATURE = 0x0a,
    TAG_FLOATS = 0x12,
    TAG_INTEGERS = 0x1a,
    TAG_VALUES = 0x0a,
    HEADER = 6,
    MORE = 0x80 /* in a byte of a varint: another follows */
};

size_t packed_count(cgr_string list, const cgr_shape *step)
{
    if (step->dtype == CGR_STRING)
        return 0;
    bool floats = step->dtype == CGR_FLOAT32;
    uint8_t kind = floats ? TAG_FLOATS : TAG_INTEGERS;
    size_t least = floats ? cgr_shape_bytes(step) : cgr_shape_count(step);
    size_t count = 0;
    size_t used = 0;
    for (; used + HEADER < list.size; count++) {
        const uint8_t *header = (const uint8_t *)list.bytes + used;
        size_t size = header[HEADER - 1];
        if (header[0] != TAG_FEATURE || header[1] != size + 4 || header[2] != kind ||
            header[3] != size + 2 || header[4] != TAG_VALUES || size + 4 >= MORE || size < least)
            return 0;
        used += HEADER + size;
    }
    return used == list.size ? count : 0;
}

static bool read_floats(const uint8_t *next, const uint8_t *end, size_t width, float *values)
{
    size_t size = width * sizeof *values;
    for (; next < end; next += HEADER + size, values += width) {
        if (next[HEADER - 1] != size)
            return false;
        memcpy(values, next + HEADER, size);
    }
    return true;
}

/* Returns what follows it, or NULL. */
static const uint8_t *read_varint(const uint8_t *next, const uint8_t *end, uint64_t *value)
{
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64 && next < end; shift += 7) {
        bits |= (uint64_t)(*next % MORE) << shift;
        if (*next++ < MORE) {
            *value = bits;
            return next;
        }
    }
    return NULL;
}

static bool read_integers(const uint8_t *next, const uint8_t *end, size_t width, uint64_t *values)
{
    while (next < end) {
        const uint8_t *step_end = next + HEADER + next[HEADER - 1];
        next += HEADER;
        for (size_t i = 0; next && i < width; i++)
            next = read_varint(next, step_end, values++);
        if (next != step_end)
            return false;
    }
    return true;
}

bool packed_read(cgr_string list, const cgr_shape *step, void *values)
{
    const uint8_t *start = (const uint8_t *)list.bytes;
    size_t width = cgr_shape_count(step);
    return step->dtype == CGR_FLOAT32 ? read_floats(start, start + list.size, width, values)
                                      : read_integers(start, start + list.size, width, values);
}
