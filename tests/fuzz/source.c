/* The readers of data. An input is the JSON of a SOURCE without "files", a NUL, and the data. */
#include "trial.h"

#include <string.h>

enum {
    MOST_BATCHES = 8
};

void trial_source(const trial *self, cgr_source *source)
{
    for (size_t i = 0; i < MOST_BATCHES; i++) {
        const cgr_nest *batch = NULL;
        if (!succeeded(self, source && !cgr_source_next(source, &batch, self->error)) || !batch)
            break;
        cgr_nest_release(batch);
    }
    cgr_source_release(source);
}

/* Returns the options, and leaves the data as the input. */
static const cgr_nest *take_options(trial *self)
{
    cgr_string *input = &self->input;
    size_t size = strnlen(input->bytes, input->size);
    const cgr_nest *options =
        cgr_json_parse(self->arena, input->bytes, size, "a.json", self->error);
    size += size < input->size;
    *input = (cgr_string){input->bytes + size, input->size - size};
    return succeeded(self, options) && !cgr_nest_get(options, "files") ? options : NULL;
}

static const cgr_nest *with_file(const trial *self, const cgr_nest *options, const char *path)
{
    size_t count = cgr_nest_size(options);
    const char **keys = cgr_alloc(self->arena, count + 1, sizeof *keys, self->error);
    const cgr_nest **items = cgr_alloc(self->arena, count + 1, sizeof(cgr_nest *), self->error);
    REQUIRE(keys && items);
    for (size_t i = 0; i < count; i++) {
        keys[i] = cgr_nest_keys(options)[i];
        items[i] = cgr_nest_item(options, i);
    }
    keys[count] = "files";
    items[count] = cgr_text_new(self->arena, path, self->error);
    return cgr_dict_new(self->arena, count + 1, keys, items, self->error);
}

void fuzz_source(const trial *self)
{
    trial data = *self;
    const cgr_nest *options = take_options(&data);
    if (cgr_nest_kind(options) != CGR_KIND_DICT)
        return;
    options = with_file(self, options, trial_file(&data, "data"));
    if (succeeded(self, options))
        trial_source(self, cgr_source_new(self->registry, options, self->error));
}

/* The data is one record without its frame, whose checksums would stop every mutation. */
void fuzz_record(const trial *self)
{
    trial data = *self;
    const cgr_nest *options = take_options(&data);
    if (!options)
        return;
    cgr_string records[] = {data.input, data.input, data.input};
    cgr_source *source =
        cgr_source_from_records(self->registry, options, CGR_COUNT(records), records, self->error);
    const cgr_nest *rows =
        source ? cgr_source_parse(source, self->arena, data.input, self->error) : NULL;
    if (source && succeeded(self, rows))
        trial_print(self, rows, 0);
    trial_source(self, source);
}
