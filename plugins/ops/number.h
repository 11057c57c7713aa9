/* Reads and writes elements of any dtype but string. */
#ifndef OPS_NUMBER_H
#define OPS_NUMBER_H

#include <cgraph/shape.h>

#include <string.h>

/* Of a float dtype. */
static inline double real_at(const void *data, cgr_dtype dtype, size_t index)
{
    return dtype == CGR_FLOAT32 ? ((const float *)data)[index] : ((const double *)data)[index];
}

/* Of an integer dtype, or bool. */
static inline int64_t integer_at(const void *data, cgr_dtype dtype, size_t index)
{
    switch (dtype) {
    case CGR_INT64:
        return ((const int64_t *)data)[index];
    case CGR_INT32:
        return ((const int32_t *)data)[index];
    case CGR_INT16:
        return ((const int16_t *)data)[index];
    case CGR_UINT8:
        return ((const uint8_t *)data)[index];
    default:
        return ((const uint8_t *)data)[index] != 0;
    }
}

/* Through memcpy, since in place the bytes were just read as another type. */
#define PUT(type, data, index, value) \
    memcpy((type *)(data) + (index), &(type){(type)(value)}, sizeof(type))

/* An integer that is too wide for the dtype wraps. */
static inline void put_integer(void *y, cgr_dtype dtype, size_t index, int64_t value)
{
    switch (dtype) {
    case CGR_FLOAT32:
        PUT(float, y, index, value);
        break;
    case CGR_FLOAT64:
        PUT(double, y, index, value);
        break;
    case CGR_INT64:
        PUT(int64_t, y, index, value);
        break;
    case CGR_INT32:
        PUT(int32_t, y, index, value);
        break;
    case CGR_INT16:
        PUT(int16_t, y, index, value);
        break;
    case CGR_UINT8:
        PUT(uint8_t, y, index, value);
        break;
    default:
        PUT(bool, y, index, value != 0);
    }
}

#endif
