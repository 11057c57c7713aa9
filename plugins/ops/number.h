/* Reads elements of any dtype but string, without loss. */
#ifndef OPS_NUMBER_H
#define OPS_NUMBER_H

#include <cgraph/shape.h>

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

#endif
