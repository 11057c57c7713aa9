/* No kernel raises an exception that a host might trap, unless its result is not finite. */
#include "arrays.h"
#include "plugins/ops/kernels/networks.h"

#include <fenv.h>
#include <math.h>

/* Operands lie within centre ± spread. */
typedef struct trial {
    const kernel_table *kernels;
    size_t count;
    float centre, spread;
} trial;

enum {
    ROWS = 17 /* a block of the widest vectors, and one more */
};

static float *operand(const trial *self, size_t count)
{
    float *values = random_floats(count, self->spread);
    for (size_t i = 0; i < count; i++)
        values[i] += self->centre;
    return values;
}

static void judge(const trial *self, const char *call, size_t kind, const float *y, size_t count)
{
    int raised = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    if (!raised || !scalar_networks.all_finite(y, count))
        return;
    testing("%s with kind %zu, on %zu of %g ± %g", call, kind, self->count, self->centre,
            self->spread);
    fail(raised & FE_INVALID    ? "FE_INVALID"
         : raised & FE_OVERFLOW ? "FE_OVERFLOW"
                                : "FE_DIVBYZERO");
}

/* Calls a kernel of the table, which leaves `count` results in y. */
#define TRY(call, kind, count) \
    (feclearexcept(FE_ALL_EXCEPT), self->kernels->call, judge(self, #call, kind, y, count))

static void try_elements(const trial *self)
{
    size_t count = self->count;
    float *x = operand(self, count), *other = operand(self, count), *y = operand(self, count);
    float *dy = random_floats(count, 1);
    TRY(negate(y, x, count, 0, 0), 0, count);
    TRY(absolute(y, x, count, 0, 0), 0, count);
    TRY(affine(y, x, count, 2, 1), 0, count);
    TRY(clip(y, x, count, -INFINITY, 1), 0, count);
    for (size_t kind = 0; kind < FUNCTION_COUNT; kind++)
        TRY(evaluate[kind](y, x, count, 0, 0), kind, count);
    for (size_t kind = 0; kind < ARITHMETIC_COUNT; kind++)
        for (size_t steps = 0; steps < 4; steps++)
            TRY(combine[kind](y, x, steps / 2, other, steps % 2, count), kind, count);
    for (size_t kind = 0; kind < ACTIVATION_COUNT; kind++) {
        TRY(activate[kind](y, x, count, 1000, 0), kind, count);
        if (scalar_networks.all_finite(y, count))
            TRY(slope[kind](y, dy, y, x, count, 1000), kind, count);
    }
    release_arrays();
}

static void try_rows(const trial *self)
{
    size_t columns = self->count, count = ROWS * columns;
    float *x = operand(self, count), *y = operand(self, count), *dy = random_floats(count, 1);
    for (size_t kind = 0; kind < REDUCTION_COUNT; kind++) {
        TRY(reduce[kind](y, x, ROWS, columns, 1), kind, ROWS);
        TRY(reduce[kind](y, x, 1, ROWS, columns), kind, columns);
    }
    TRY(softmax(y, x, ROWS, columns), 0, count);
    TRY(softmax_gradient(y, dy, y, ROWS, columns), 0, count);
    TRY(log_softmax(y, x, ROWS, columns), 0, count);
    TRY(log_softmax_gradient(y, dy, y, ROWS, columns), 0, count);
    bool squares_fit = fabsf(self->centre) < 1e15f; /* else RMS overflows, as its definition does */
    for (int rms = 0; rms <= squares_fit; rms++) {
        TRY(normalize(y, x, dy, dy, ROWS, columns, 1e-5f, rms), 0, count);
        TRY(normalize_gradient(y, dy, x, dy, ROWS, columns, 1e-5f, rms), 0, count);
    }
    release_arrays();
}

static void try_products(const trial *self)
{
    size_t columns = self->count, depth = 5;
    matrix_layout layout = {depth, columns, columns, 1};
    float *a = operand(self, ROWS * depth), *b = random_floats(depth * columns, 1);
    float *y = operand(self, ROWS * columns);
    float *packed = random_floats(packed_count(self->kernels, &layout), INFINITY);
    self->kernels->pack(packed, b, &layout);
    for (size_t kind = 0; kind < ACTIVATION_COUNT; kind++) {
        product task = plain_product(1 + random_below(ROWS), depth, columns);
        task.activation = (cgr_activation)kind;
        TRY(multiply(&task, a, packed, b, y), kind, task.end_row * columns);
    }
    release_arrays();
}

static void try_networks(const trial *self)
{
    size_t count = self->count;
    float *x = operand(self, 4 * count), *y = operand(self, 4 * count);
    float *small = random_floats(4 * count, 1), *dy = random_floats(4 * count, 1);
    const size_t offsets[] = {0, count};
    product task = {.end_row = 2,
                    .end_column = count,
                    .segments = 2,
                    .row_offsets = offsets,
                    .segment_offsets = offsets,
                    .b_offsets = offsets,
                    .c_offsets = offsets};
    TRY(networks->weigh(&task, x, small, small, y), 0, 2 * count);
    TRY(networks->average(&task, 0.5f, x, y), 0, 2 * count);
    TRY(networks->maximum(&task, x, y), 0, 2 * count);
    TRY(networks->maximum_gradient(&task, x, copy_floats(y, 2 * count), dy, y), 0, 3 * count);
    TRY(networks->average_gradient(&task, 0.5f, dy, y), 0, 3 * count);
    grouping groups = {
        3, count, count % 2 ? 1 : 2, 1e-5f, small, small, random_floats(GROUPING_ROWS * count, 1)};
    TRY(networks->normalize_groups(&groups, x, y), 0, 3 * count);

    lstm_cell cell = {count, 1, INFINITY, {small, small, small}};
    float *state = random_floats(count, 1), *d_state = random_floats(count, 1);
    TRY(networks->lstm(&cell, x, state, y), 0, count);
    TRY(networks->lstm_gradient(&cell, x, state, dy, d_state, y, random_floats(3 * count, 1)), 0,
        4 * count);
    x = operand(self, 4 * count);
    TRY(networks->gru(count, x, small, y), 0, count);
    TRY(networks->gru_gradient(count, x, state, d_state, y, dy), 0, 3 * count);
    release_arrays();
}

static void try_rules(const trial *self)
{
    for (rule kind = 0; kind < RULE_COUNT; kind++) {
        update task = random_update(kind, self->count, self->spread);
        const float *y = task.after[0];
        TRY(update[kind](&task), kind, task.count);
        release_arrays();
    }
}

void test_exceptions(const kernel_table *kernels)
{
    static const float ranges[][2] = {{0, 0},     {0, 1e-30f}, {0, 1},        {2, 1},
                                      {0, 200},   {-1000, 1},  {1000, 1},     {0, 1e9f},
                                      {1e20f, 0}, {-1e20f, 0}, {0x1p120f, 0}, {-0x1p120f, 0}};
    for (size_t i = 0; i < CGR_COUNT(ranges); i++) {
        for (size_t count = 1; count <= 35; count++) {
            trial self = {kernels, count, ranges[i][0], ranges[i][1]};
            try_elements(&self);
            try_products(&self);
            try_networks(&self);
            try_rules(&self);
            /* Beyond, the square of a mean's rounding error is itself too large. */
            if (fabsf(self.centre) <= 1e20f)
                try_rows(&self);
        }
    }
}
