/* The readers of JSON values and of spaces. */
#include "trial.h"

#include <string.h>

enum {
    MOST_DOCUMENTS = 8
};

static const cgr_nest *parse(const trial *self, const char *text)
{
    return cgr_json_parse(self->arena, text, strlen(text), "written", self->error);
}

/* What was written reads back and is written alike, unless the written form is past a limit. */
static void require_same(const trial *self, const char *text, const cgr_nest *again, unsigned flags)
{
    REQUIRE(again || self->error->status == CGR_ERROR_LIMIT);
    const char *second = again ? trial_print(self, again, flags) : NULL;
    REQUIRE(!second || strcmp(text, second) == 0);
}

static void read_value(const trial *self, const cgr_space *space, const cgr_nest *json)
{
    const cgr_nest *value = cgr_space_read(self->arena, space, json, self->error);
    const char *text = succeeded(self, value) ? trial_print(self, value, CGR_JSON_TYPED) : NULL;
    if (text)
        require_same(self, text, cgr_space_read(self->arena, space, parse(self, text), self->error),
                     CGR_JSON_TYPED);
}

static const cgr_space *read_space(const trial *self, const cgr_nest *json)
{
    const cgr_space *space = cgr_space_parse(self->arena, json, self->error);
    if (succeeded(self, space))
        succeeded(self, cgr_space_shapes(self->arena, space, 2, 3, self->error));
    return space;
}

/* The input is a stream of values. If the first is a space, it is that of the others. */
void fuzz_value(const trial *self)
{
    cgr_error *error = self->error;
    succeeded(self,
              cgr_json_parse(self->arena, self->input.bytes, self->input.size, "whole", error));

    cgr_json_stream *stream = cgr_json_stream_new(self->arena, trial_stream(self), "stream", error);
    REQUIRE(stream);
    const cgr_space *space = NULL;
    for (size_t i = 0; i < MOST_DOCUMENTS; i++) {
        const cgr_nest *json = NULL;
        if (!succeeded(self, !cgr_json_stream_next(stream, self->arena, &json, error)))
            continue;
        if (!json)
            return;
        const char *text = trial_print(self, json, CGR_JSON_INDENT);
        if (text)
            require_same(self, text, parse(self, text), CGR_JSON_INDENT);
        succeeded(self, cgr_nest_convert(self->arena, cgr_json_decode(self->arena, json, error),
                                         NULL, error));
        read_value(self, space, json);
        if (i == 0)
            space = read_space(self, json);
    }
}
