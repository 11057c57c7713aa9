/* Times cgr_session_run on random input. */
#include "run.h"

#include <cgraph/random.h>

#include <math.h>
#include <stdlib.h>
#include <time.h>

#define WARM_UP_NS 5e7

/* A sample is the mean of calls that last this long together, so the clock's own cost vanishes. */
#define SAMPLE_NS 1e5

/* Single calls are timed afterwards, for this share of the time asked for. */
#define TAIL_SHARE 0.1

enum {
    MAX_SAMPLES = 1 << 18
};

typedef struct samples {
    size_t count;
    double *items; /* nanoseconds a call, ascending */
} samples;

static void store(void *data, cgr_dtype dtype, size_t index, double value)
{
    switch (dtype) {
    case CGR_FLOAT32:
        ((float *)data)[index] = (float)value;
        break;
    case CGR_FLOAT64:
        ((double *)data)[index] = value;
        break;
    case CGR_INT64:
        ((int64_t *)data)[index] = (int64_t)fmin(fmax(value, -0x1p62), 0x1p62);
        break;
    case CGR_INT32:
        ((int32_t *)data)[index] = (int32_t)fmin(fmax(value, INT32_MIN), INT32_MAX);
        break;
    case CGR_INT16:
        ((int16_t *)data)[index] = (int16_t)fmin(fmax(value, INT16_MIN), INT16_MAX);
        break;
    case CGR_UINT8:
        ((uint8_t *)data)[index] = (uint8_t)fmin(fmax(value, 0), UINT8_MAX);
        break;
    case CGR_BOOL:
        ((bool *)data)[index] = value >= 1;
        break;
    case CGR_STRING:
        ((cgr_string *)data)[index] = (cgr_string){"", 0};
        break;
    }
}

/* Gets a leaf of the space and its slot. Unbounded, floats lie within ±1 and integers are 0 or 1,
 * which suit any table of ids. */
static cgr_status fill_slot(void *user, const cgr_path *path, const cgr_nest *const *items,
                            cgr_error *error)
{
    (void)path, (void)error;
    const cgr_shape *shape = cgr_tensor_shape(items[1]);
    if (!shape)
        return CGR_OK;
    bool real = cgr_dtype_is_float(shape->dtype);
    double low = 0, high = 0;
    if (!cgr_tensor_bounds(items[0], &low, &high) || (!isfinite(low) && !isfinite(high))) {
        low = real ? -1 : 0;
        high = INFINITY;
    }
    low = isfinite(low) ? low : high - 2;
    high = isfinite(high) ? high : low + 2;

    uint64_t *key = user;
    *key = cgr_random_bits(*key, 0);
    for (size_t i = 0, count = cgr_shape_count(shape); i < count; i++) {
        double share = cgr_random_uniform(*key, i + 1);
        double value = (1 - share) * low + share * high;
        store(cgr_tensor_data(items[1]), shape->dtype, i, real ? value : floor(value));
    }
    return CGR_OK;
}

static cgr_status fill_inputs(const run_job *job, const cgr_session *session)
{
    cgr_error *error = job->context->error;
    const cgr_nest *shapes =
        cgr_space_shapes(job->context->arena, job->space, job->settings->batch, 0, error);
    if (!shapes)
        return error->status;
    uint64_t key = job->settings->model.seed;
    return cgr_nest_visit(2, CGR_LIST(cgr_nest, shapes, cgr_session_inputs(session)),
                          CGR_EXPAND_COMPOSITES, fill_slot, &key, error);
}

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int by_value(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Runs for WARM_UP_NS, and finds how many calls make a sample. */
static cgr_status warm_up(cgr_session *session, size_t *calls, cgr_error *error)
{
    double start = now_ns(), elapsed = 0, count = 0;
    while (elapsed < WARM_UP_NS) {
        if (cgr_session_run(session, error))
            return error->status;
        count++;
        elapsed = now_ns() - start;
    }
    *calls = 1 + (size_t)(SAMPLE_NS * count / elapsed);
    return CGR_OK;
}

/* Takes at least one sample. The result has no items after a failure. */
static samples measure(cgr_arena *arena, cgr_session *session, size_t calls, double seconds,
                       cgr_error *error)
{
    samples taken = {0};
    double end = now_ns() + seconds * 1e9, stop = 0;
    do {
        taken.items = cgr_grow(arena, taken.items, taken.count, sizeof(double), error);
        if (!taken.items)
            return taken;
        double start = now_ns();
        for (size_t i = 0; i < calls; i++)
            if (cgr_session_run(session, error))
                return (samples){0};
        stop = now_ns();
        taken.items[taken.count++] = (stop - start) / (double)calls;
    } while (stop < end && taken.count < MAX_SAMPLES);
    qsort(taken.items, taken.count, sizeof(double), by_value);
    return taken;
}

static cgr_status time_session(const run_job *job, cgr_session *session)
{
    cgr_arena *arena = job->context->arena;
    cgr_error *error = job->context->error;
    double seconds = job->settings->bench;
    size_t calls = 1;
    if (fill_inputs(job, session) || (seconds > 0 && warm_up(session, &calls, error)))
        return error->status;

    samples means = measure(arena, session, calls, seconds, error);
    if (!means.items)
        return error->status;
    bool single = calls == 1;
    samples tail = single ? means : measure(arena, session, 1, seconds * TAIL_SHARE, error);
    if (!tail.items)
        return error->status;
    printf("{\"min_ns\": %.1f, \"median_ns\": %.1f, \"p999_ns\": %.1f}\n", means.items[0],
           means.items[means.count / 2], tail.items[tail.count * 999 / 1000]);
    return CGR_OK;
}

cgr_status run_bench(run_job *job)
{
    cgr_error *error = job->context->error;
    if (!job->space)
        return CGR_FAIL(error, CGR_ERROR_SPEC,
                        "%s has no input space for --bench to draw from; give \"input_space\" in "
                        "the spec, or --input-space",
                        job->context->operands[0]);
    cgr_program *program = model_program(job->model, &job->trace, error);
    cgr_session *session = program ? cgr_session_new(program, error) : NULL;
    cgr_status status = session ? time_session(job, session) : error->status;
    job->built = program != NULL;
    cgr_session_release(session);
    cgr_program_release(program);
    return status;
}
