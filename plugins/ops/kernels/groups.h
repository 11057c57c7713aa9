/* The vector kernel that normalises groups of channels, with a channel in each lane. */
#ifndef OPS_KERNELS_GROUPS_H
#define OPS_KERNELS_GROUPS_H

#include "folds.h"
#include "networks.h"

/* Gives each channel the mean of the terms of its whole group. `centres` may be NULL for zeros. */
INLINE void average_groups(fold kind, const grouping *task, const float *x, const float *centres,
                           float *means)
{
    size_t channels = task->channels, size = task->group_size;
    float share = 1 / ((float)task->places * (float)size);
    for (size_t i = 0; i < channels; i += LANES) {
        strip column = {x + i, task->places, channels, channels - i};
        floats centre = centres ? load_part(centres + i, column.lanes) : splat(0);
        store_part(means + i, fold_strip(kind, column, centre) * share, column.lanes);
    }
    for (float *group = means; size > 1 && group < means + channels; group += size) {
        float mean = 0;
        for (size_t i = 0; i < size; i++)
            mean += group[i];
        for (size_t i = 0; i < size; i += LANES)
            store_part(group + i, splat(mean), size - i);
    }
}

/* The mean is centre + correction. One float would be too coarse for a group that lies far from
 * zero and varies little. */
static void normalize_groups(const grouping *task, const float *x, float *y)
{
    size_t channels = task->channels, end = task->places * channels;
    float *centres = task->scratch, *corrections = centres + channels,
          *squares = corrections + channels;
    average_groups(FOLD_SUM, task, x, NULL, centres);
    average_groups(FOLD_SUM, task, x, centres, corrections);
    average_groups(FOLD_SQUARES, task, x, centres, squares);
    for (size_t i = 0; i < channels; i += LANES) {
        size_t lanes = channels - i;
        floats centre = load_part(centres + i, lanes);
        floats correction = load_part(corrections + i, lanes);
        floats variance = relu(load_padded(squares + i, lanes, 1) - correction * correction);
        floats precision = 1 / square_root(variance + task->epsilon);
        floats scale = task->scale ? load_part(task->scale + i, lanes) : splat(1);
        floats offset = task->offset ? load_part(task->offset + i, lanes) : splat(0);
        for (size_t at = i; at < end; at += channels) {
            floats standard = (load_part(x + at, lanes) - centre - correction) * precision;
            store_part(y + at, standard * scale + offset, lanes);
        }
    }
}

#endif
