/* Walks a dense result row by row, while following operands that are broadcast or transposed. */
#ifndef OPS_WALK_H
#define OPS_WALK_H

#include <cgraph/shape.h>

enum {
    WALK_OPERANDS = 3
};

typedef struct walk_axis {
    size_t size;
    size_t strides[WALK_OPERANDS]; /* in elements; 0 to repeat, and wrapped to go back */
} walk_axis;

/* Axes of size 1 are dropped and neighbours merged, so that rows are as long as they can be. */
typedef struct walk {
    size_t rank;                  /* at least 1 */
    walk_axis axes[CGR_MAX_RANK]; /* the innermost first, which is the row */
} walk;

/* Starts zeroed, at the first row. */
typedef struct walk_cursor {
    size_t offsets[WALK_OPERANDS];
    size_t indices[CGR_MAX_RANK];
} walk_cursor;

/* From a result's axes, the outermost first. */
walk walk_axes(const walk_axis *axes, size_t rank);

/* Over dense operands that broadcast to `result`. Along a row their strides are 0 or 1. */
walk walk_broadcast(const cgr_shape *result, const cgr_shape *const *operands, size_t count);

/* Where an operand has the current row's element of this index. */
static inline size_t walk_offset(const walk *route, const walk_cursor *cursor, size_t operand,
                                 size_t index)
{
    return cursor->offsets[operand] + index * route->axes[0].strides[operand];
}

/* Moves to the next row; false after the last. */
static inline bool walk_next(const walk *route, walk_cursor *cursor)
{
    for (size_t i = 1; i < route->rank; i++) {
        const walk_axis *axis = &route->axes[i];
        if (++cursor->indices[i] < axis->size) {
            for (size_t operand = 0; operand < WALK_OPERANDS; operand++)
                cursor->offsets[operand] += axis->strides[operand];
            return true;
        }
        cursor->indices[i] = 0;
        for (size_t operand = 0; operand < WALK_OPERANDS; operand++)
            cursor->offsets[operand] -= axis->strides[operand] * (axis->size - 1);
    }
    return false;
}

#endif
