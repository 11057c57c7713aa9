/* Deciding whether a border of zeros gains, and copying sources into one. */
#include "border.h"

#include <string.h>

enum {
    MOST_FLOATS = 32 * 1024, /* of all bordered images, which must stay in cache */
    FEWEST_ROWS = 5,         /* a product with fewer takes as long, for it waits for the weights */
    PATCH_WORK = 4096        /* of setting out on a product, in multiply-adds */
};

static double cost_of(const sweep *plan, size_t work)
{
    double cost = 0;
    for (const stretch *y = plan->y.stretches; y < plan->y.stretches + plan->y.count; y++) {
        for (const stretch *x = plan->x.stretches; x < plan->x.stretches + plan->x.count; x++) {
            double rows = (double)plan->images * (double)y->targets * (double)x->targets;
            double taps = (double)y->taps * (double)x->taps;
            cost += (rows > FEWEST_ROWS ? rows : FEWEST_ROWS) * taps * (double)work + PATCH_WORK;
        }
    }
    return cost;
}

static int64_t positive_part(int64_t number)
{
    return number > 0 ? number : 0;
}

/* Adds sources at both ends until every tap finds one. Returns how many come first. */
static int64_t widen(window_axis *axis, bool transposed)
{
    if (transposed) {
        int64_t reach = window_extent(axis) - 1;
        int64_t first = positive_part(reach - axis->before) / axis->stride;
        axis->positions += first + positive_part(reach - axis->after) / axis->stride;
        axis->before += first * axis->stride;
        return first;
    }
    int64_t first = positive_part(axis->before);
    axis->pixels += first + positive_part(axis->after);
    axis->before -= first;
    return first;
}

static int64_t count_sources(const window_axis *axis, bool transposed)
{
    return transposed ? axis->positions : axis->pixels;
}

cgr_status border_plan(border *result, sweep *plan, const window *frame, bool transposed,
                       size_t work, cgr_setup *setup)
{
    window wider = *frame;
    size_t top = (size_t)widen(&wider.axes[0], transposed);
    size_t left = (size_t)widen(&wider.axes[1], transposed);
    size_t channels = plan->source_channels;
    double floats = (double)count_sources(&wider.axes[0], transposed) *
                    (double)count_sources(&wider.axes[1], transposed) * (double)channels *
                    (double)plan->images;
    if (!plan->y.count || !plan->x.count || floats > MOST_FLOATS)
        return CGR_OK;

    sweep bordered = *plan;
    if (sweep_plan(&bordered, &wider, transposed, setup))
        return setup->error->status;
    if (cost_of(&bordered, work) + floats * ELEMENT_WORK >= cost_of(plan, work))
        return CGR_OK;
    size_t stride = bordered.x.sources * channels;
    *result = (border){.image_size = bordered.y.sources * stride,
                       .start = top * stride + left * channels,
                       .line_stride = stride,
                       .lines = plan->y.sources,
                       .line_size = plan->x.sources * channels};
    *plan = bordered;
    return CGR_OK;
}

void border_copy(const border *self, cgr_range images, const float *sources, float *bordered)
{
    size_t filled = images.first * self->image_size;
    for (size_t image = images.first; image < images.end; image++) {
        for (size_t line = 0; line < self->lines; line++) {
            size_t start = image * self->image_size + self->start + line * self->line_stride;
            memset(bordered + filled, 0, (start - filled) * sizeof(float));
            memcpy(bordered + start, sources + (image * self->lines + line) * self->line_size,
                   self->line_size * sizeof(float));
            filled = start + self->line_size;
        }
    }
    memset(bordered + filled, 0, (images.end * self->image_size - filled) * sizeof(float));
}
