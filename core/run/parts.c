/* Steps that are divided among threads. A plugin brings the threads. */
#include "run/session.h"

typedef struct part {
    cgri_bound bound;
    cgr_status status;
    cgr_error error;
} part;

typedef struct division {
    cgr_spread *spread;
    part *parts;
} division;

static void run_part(void *context, size_t index)
{
    part *own = (part *)context + index;
    own->status = own->bound.run(&own->bound.step);
}

static cgr_status run_parts(const cgr_step *step)
{
    const division *self = step->plan;
    part *first = self->parts;
    self->spread(step->parts, run_part, self->parts);
    const part *last = first;
    while (!last->status && last < first + step->parts - 1)
        last++;
    if (!last->status && first->bound.origin->join) {
        first->status = first->bound.origin->join(&first->bound.step);
        last = first;
    }
    if (last->status)
        *step->error = last->error;
    return last->status;
}

cgr_status cgri_bind_parts(cgr_session *session, cgri_bound *bound, cgr_error *error)
{
    division *self = cgr_alloc(session->arena, 1, sizeof *self, error);
    part *parts = cgr_alloc(session->arena, bound->step.parts, sizeof *parts, error);
    if (!self || !parts)
        return CGR_ERROR_MEMORY;
    for (size_t i = 0; i < bound->step.parts; i++) {
        parts[i].bound = *bound;
        cgr_step *step = &parts[i].bound.step;
        step->part = i;
        step->scratch = (char *)step->scratch + i * step->scratch_size;
        step->error = &parts[i].error;
    }
    *self = (division){cgri_registry_spread(session->program->model->registry), parts};
    bound->step.plan = self;
    bound->run = run_parts;
    return CGR_OK;
}
