/* Reading a task's data. */
#include "feed.h"

#include <cgraph/file.h>

static void close_feed(void *object)
{
    feed *self = object;
    cgr_arena_release(self->arena);
    cgr_source_release(self->source);
}

static const cgr_nest *follow(cgr_arena *arena, const cgr_nest *json, cgr_error *error)
{
    if (!cgr_nest_text(json))
        return json;
    const char *path = cgr_file_beside(arena, cgr_json_file(json), cgr_nest_text(json), error);
    const cgr_nest *loaded = path ? cgr_json_load(arena, path, error) : NULL;
    if (!loaded)
        cgr_json_blame(json, error);
    return loaded;
}

feed *feed_open(const command_context *context, const cgr_nest *json, const cgr_nest *inputs,
                const cgr_nest *targets)
{
    cgr_arena *arena = context->arena;
    cgr_error *error = context->error;
    const cgr_nest *options = follow(arena, json, error);
    feed *self = options ? cgr_alloc(arena, 1, sizeof *self, error) : NULL;
    if (!self || cgr_arena_defer(arena, close_feed, self, error))
        return NULL;
    *self = (feed){.config = cgr_arena_config(arena),
                   .json = json,
                   .inputs = inputs,
                   .targets = targets,
                   .source = cgr_source_new(context->registry, options, error)};
    if (!self->source && !error->located)
        cgr_json_blame(json, error);
    return self->source ? self : NULL;
}

cgr_status feed_seek(feed *self, position wanted, cgr_error *error)
{
    if (cgr_source_start(self->source, wanted.pass, error))
        return error->status;
    self->reached = (position){.pass = wanted.pass};
    for (const cgr_nest *batch; self->reached.batches < wanted.batches; self->reached.batches++) {
        if (cgr_source_next(self->source, &batch, error))
            return error->status;
        if (!batch)
            break;
        cgr_nest_release(batch);
    }
    return CGR_OK;
}

static size_t count_rows(const cgr_nest *batch)
{
    const cgr_shape *shape = cgr_tensor_shape(batch);
    size_t rows = shape ? cgr_shape_span(shape, 0, shape->outer) : 0;
    for (size_t i = 0; !rows && i < cgr_nest_size(batch); i++)
        rows = count_rows(cgr_nest_item(batch, i));
    return rows;
}

static void release_batch(void *batch)
{
    cgr_nest_release(*(const cgr_nest **)batch);
}

/* A plain path needs no copy. */
static const cgr_nest *pick(const feed *self, const cgr_nest *batch, const cgr_nest *selection,
                            cgr_error *error)
{
    const char *path = cgr_nest_text(selection);
    const cgr_nest *part = path ? cgr_nest_at(batch, path, error)
                                : cgr_nest_select(self->arena, batch, selection, error);
    if (!part && !error->located)
        cgr_json_blame(selection, error);
    return part;
}

cgr_status feed_read(feed *self, cgr_error *error)
{
    self->latest = (example){0};
    cgr_arena_release(self->arena);
    self->arena = cgr_arena_new(self->config, error);
    const cgr_nest **batch = self->arena ? cgr_alloc(self->arena, 1, sizeof *batch, error) : NULL;
    if (!batch || cgr_arena_defer(self->arena, release_batch, batch, error) ||
        cgr_source_next(self->source, batch, error))
        return error->status;
    if (!*batch)
        return self->reached.batches ? CGR_OK
                                     : CGR_FAIL_AT(error, self->json, "the data holds no batch");
    self->reached.batches++;
    const cgr_nest *inputs = pick(self, *batch, self->inputs, error);
    const cgr_nest *targets = inputs ? pick(self, *batch, self->targets, error) : NULL;
    if (!targets)
        return error->status;
    self->latest = (example){inputs, targets, count_rows(*batch)};
    return CGR_OK;
}

cgr_status feed_read_on(feed *self, cgr_error *error)
{
    cgr_status status = feed_read(self, error);
    if (status || self->latest.inputs)
        return status;
    status = feed_seek(self, (position){.pass = self->reached.pass + 1}, error);
    return status ? status : feed_read(self, error);
}
