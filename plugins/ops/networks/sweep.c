/* Cutting each axis of a window op into stretches, and their crossings into patches. */
#include "sweep.h"

/* Evenly spaced targets, and the taps that could reach them if the sources had no end. */
typedef struct comb {
    int64_t target, targets;
    int64_t source; /* of the first target's first tap */
    int64_t tap, taps;
} comb;

/* How many of start, start + step, ... lie below `bound`, up to `most`. */
static int64_t count_below(int64_t bound, int64_t start, size_t step, int64_t most)
{
    int64_t count = start < bound ? (bound - start - 1) / (int64_t)step + 1 : 0;
    return count < most ? count : most;
}

static cgr_status add_stretch(sweep_axis *axis, stretch found, cgr_setup *setup)
{
    axis->stretches =
        cgr_grow(setup->arena, axis->stretches, axis->count, sizeof found, setup->error);
    if (!axis->stretches)
        return setup->error->status;
    axis->stretches[axis->count++] = found;
    axis->reached += found.targets;
    if (axis->most_taps < (size_t)found.taps)
        axis->most_taps = (size_t)found.taps;
    return CGR_OK;
}

/* A stretch ends where the tap before its first enters the sources, or its last leaves them. */
static cgr_status cut_comb(sweep_axis *axis, comb teeth, cgr_setup *setup)
{
    int64_t size = (int64_t)axis->sources, spacing = (int64_t)axis->spacing;
    for (int64_t index = 0, next; index < teeth.targets; index = next) {
        int64_t source = teeth.source + index * (int64_t)axis->source_step;
        int64_t first = count_below(0, source, axis->spacing, teeth.taps);
        int64_t end = count_below(size, source, axis->spacing, teeth.taps);
        next = teeth.targets;
        if (first > 0)
            next = count_below(0, teeth.source + (first - 1) * spacing, axis->source_step, next);
        if (end > 0)
            next = count_below(size, teeth.source + (end - 1) * spacing, axis->source_step, next);
        stretch found = {.target = (size_t)teeth.target + (size_t)index * axis->target_step,
                         .targets = (size_t)(next - index),
                         .source = (size_t)(source + first * spacing),
                         .tap = teeth.tap + first * axis->tap_step,
                         .taps = end - first};
        if (found.taps > 0 && add_stretch(axis, found, setup))
            return setup->error->status;
    }
    return CGR_OK;
}

static cgr_status plan_axis(sweep_axis *axis, const window_axis *frame, cgr_setup *setup)
{
    *axis = (sweep_axis){.sources = (size_t)frame->pixels,
                         .targets = (size_t)frame->positions,
                         .taps = (size_t)frame->taps,
                         .target_step = 1,
                         .source_step = (size_t)frame->stride,
                         .spacing = (size_t)frame->dilation,
                         .tap_step = 1};
    return cut_comb(axis, (comb){0, frame->positions, -frame->before, 0, frame->taps}, setup);
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return a % b == 0 ? b : common_divisor(b, a % b);
}

/* Pixels a stride apart meet the same taps, one in every `period`. Those are taken from last to
 * first, so that their sources ascend. */
static cgr_status plan_transposed_axis(sweep_axis *axis, const window_axis *frame, cgr_setup *setup)
{
    int64_t stride = frame->stride, divisor = common_divisor(stride, frame->dilation);
    int64_t period = stride / divisor;
    *axis = (sweep_axis){.sources = (size_t)frame->positions,
                         .targets = (size_t)frame->pixels,
                         .taps = (size_t)frame->taps,
                         .target_step = (size_t)stride,
                         .source_step = 1,
                         .spacing = (size_t)(frame->dilation / divisor),
                         .tap_step = -period};
    for (int64_t tap = frame->taps - 1; tap >= 0 && tap >= frame->taps - period; tap--) {
        int64_t reach = tap * frame->dilation - frame->before;
        int64_t pixel = (reach % stride + stride) % stride;
        comb teeth = {pixel, count_below(frame->pixels, pixel, axis->target_step, INT64_MAX),
                      (pixel - reach) / stride, tap, tap / period + 1};
        if (cut_comb(axis, teeth, setup))
            return setup->error->status;
    }
    return CGR_OK;
}

/* With an empty side the sizes are bounded by no memory, and there is nothing to visit. */
cgr_status sweep_plan(sweep *plan, const window *frame, bool transposed, cgr_setup *setup)
{
    plan->images = frame->images;
    if (!plan->images || !plan->source_channels || !plan->target_channels)
        return CGR_OK;
    for (size_t i = 0; i < 2; i++)
        if ((transposed ? plan_transposed_axis : plan_axis)(i ? &plan->x : &plan->y,
                                                            &frame->axes[i], setup))
            return setup->error->status;
    plan->join = plan->join && plan->x.spacing == 1 && plan->x.tap_step == 1;
    return CGR_OK;
}

bool sweep_has_gaps(const sweep *plan)
{
    return !plan->y.count || plan->y.reached < plan->y.targets || plan->x.reached < plan->x.targets;
}

typedef struct sweeper {
    const sweep *plan;
    const stretch *y, *x;
    patch_visitor *visit;
    const cgr_step *step;
    product patch;
    size_t sources[PATCH_ROWS], targets[PATCH_ROWS];
} sweeper;

static void list_taps(sweeper *work, size_t *scratch)
{
    const sweep *plan = work->plan;
    const stretch *y = work->y, *x = work->x;
    size_t *sources = scratch, *weights = scratch + sweep_taps(plan), count = 0;
    for (int64_t i = 0; i < y->taps; i++) {
        size_t source = (size_t)i * plan->y.spacing * plan->x.sources;
        size_t tap = (size_t)(y->tap + i * plan->y.tap_step) * plan->x.taps;
        for (int64_t j = 0; j < (plan->join ? 1 : x->taps); j++, count++) {
            sources[count] = (source + (size_t)j * plan->x.spacing) * plan->source_channels;
            weights[count] = (tap + (size_t)(x->tap + j * plan->x.tap_step)) * plan->tap_size;
        }
    }
    work->patch = (product){.end_column = plan->target_channels,
                            .segments = count,
                            .length = plan->join ? (size_t)x->taps : 1,
                            .a_step = 1,
                            .row_offsets = work->sources,
                            .segment_offsets = sources,
                            .b_offsets = weights,
                            .c_offsets = work->targets};
}

static void flush(sweeper *work)
{
    if (work->patch.end_row > 0)
        work->visit(work->step, &work->patch);
    work->patch.end_row = 0;
}

/* The lines count through all the images. */
static void add_line(sweeper *work, size_t source_line, size_t target_line)
{
    const sweep *plan = work->plan;
    size_t source = (source_line * plan->x.sources + work->x->source) * plan->source_channels;
    size_t target = (target_line * plan->x.targets + work->x->target) * plan->target_channels;
    size_t source_step = plan->x.source_step * plan->source_channels;
    size_t target_step = plan->x.target_step * plan->target_channels;
    for (size_t left = work->x->targets; left > 0;) {
        size_t row = work->patch.end_row, end = smaller(row + left, PATCH_ROWS);
        left -= end - row;
        for (; row < end; row++, source += source_step, target += target_step) {
            work->sources[row] = source;
            work->targets[row] = target;
        }
        work->patch.end_row = end;
        if (end == PATCH_ROWS)
            flush(work);
    }
}

static void sweep_crossing(sweeper *work, size_t first, size_t end)
{
    const sweep_axis *axis = &work->plan->y;
    for (size_t image = first; image < end; image++)
        for (size_t i = 0; i < work->y->targets; i++)
            add_line(work, image * axis->sources + work->y->source + i * axis->source_step,
                     image * axis->targets + work->y->target + i * axis->target_step);
    flush(work);
}

void sweep_divide(const sweep *plan, cgr_setup *setup, size_t work)
{
    double targets = (double)plan->images * (double)plan->y.reached * (double)plan->x.reached;
    cgr_setup_divide(setup, plan->images, targets * (double)sweep_taps(plan) * (double)work);
}

cgr_range sweep_share(const sweep *plan, const cgr_step *step, size_t count)
{
    return cgr_step_share(step, count, count / plan->images);
}

void sweep_images(const sweep *plan, cgr_range images, void *scratch, patch_visitor *visit,
                  const cgr_step *step)
{
    sweeper work; /* not cleared, for its tables are long */
    work.plan = plan;
    work.visit = visit;
    work.step = step;
    for (size_t i = 0; i < plan->y.count; i++) {
        for (size_t j = 0; j < plan->x.count; j++) {
            work.y = &plan->y.stretches[i];
            work.x = &plan->x.stretches[j];
            list_taps(&work, scratch);
            sweep_crossing(&work, images.first, images.end);
        }
    }
}
