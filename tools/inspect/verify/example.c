/* The inputs and attributes that an op is tried on. */
#include "trial.h"

#include <string.h>

/* Below, between and above the widths of vector registers and of unrolled loops. */
static const cgr_shape odd_shapes[] = {
    {.rank = 1, .dims = {1}},     {.rank = 1, .dims = {3}},   {.rank = 1, .dims = {17}},
    {.rank = 2, .dims = {5, 13}}, {.rank = 1, .dims = {259}},
};

size_t example_count(const cgr_op *op)
{
    return cgr_names_count(op->examples) + (op->infer ? 0 : CGR_COUNT(odd_shapes));
}

cgr_label example_label(const cgr_op *op, size_t index)
{
    size_t written = cgr_names_count(op->examples);
    if (index >= written)
        return cgr_shape_label(&odd_shapes[index - written]);
    cgr_label label;
    snprintf(label.text, sizeof label.text, "examples[%zu]", index);
    return label;
}

void example_draw(const cgr_tensor *tensor, uint64_t key, bool positive)
{
    for (size_t i = 0; i < cgr_shape_count(cgr_tensor_shape(tensor)); i++)
        trial_set_number(tensor, i,
                         positive ? 0.1 + 0.8 * cgr_random_uniform(key, i)
                                  : cgr_random_normal(key, i));
}

static cgr_status make_feeds(trial *self, size_t given)
{
    size_t named = cgr_names_count(self->op->inputs);
    self->input_count = given > named ? given : named;
    self->feeds = cgr_alloc(self->arena, self->input_count + self->op->outputs, sizeof *self->feeds,
                            self->error);
    return self->feeds ? CGR_OK : self->error->status;
}

static cgr_status draw_input(trial *self, size_t index, const cgr_shape *shape)
{
    const cgr_tensor *tensor = cgr_tensor_new(self->arena, shape, NULL, self->error);
    if (!tensor)
        return self->error->status;
    example_draw(tensor, cgr_random_key(index, "input"), false);
    self->feeds[index] = (trial_feed){.tensor = tensor, .drawn = true};
    return CGR_OK;
}

static cgr_status read_input(trial *self, size_t index, const cgr_nest *json)
{
    if (cgr_nest_kind(json) == CGR_KIND_NONE)
        return CGR_OK;
    if (cgr_nest_kind(json) == CGR_KIND_TENSOR) {
        self->feeds[index].tensor = json;
        return CGR_OK;
    }
    cgr_shape shape = {.rank = cgr_nest_size(json)};
    bool valid = cgr_nest_kind(json) == CGR_KIND_LIST && shape.rank <= CGR_MAX_RANK;
    for (size_t axis = 0; valid && axis < shape.rank; axis++) {
        const cgr_nest *size = cgr_nest_item(json, axis);
        valid = cgr_nest_kind(size) == CGR_KIND_INTEGER && cgr_nest_integer(size) >= 0;
        shape.dims[axis] = (size_t)cgr_nest_integer(size);
    }
    return valid ? draw_input(self, index, &shape)
                 : TRIAL_FAIL(self, "input %zu must be a list of sizes, null or a $tensor", index);
}

/* Without a list they are 0.75, 1.25, ...: at 0 or 1, a gradient that forgets one would pass. */
static cgr_status read_attributes(trial *self, const cgr_nest *list, bool invent)
{
    const cgr_tensor *given =
        list ? cgr_tensor_convert(self->arena, list, CGR_FLOAT64, self->error) : NULL;
    if (list && !given)
        return cgr_error_prefix(self->error, "attributes: ");
    size_t written = given ? cgr_shape_count(cgr_tensor_shape(given)) : 0;
    size_t named = cgr_names_count(self->op->attributes), count = written > named ? written : named;
    double *numbers = cgr_alloc(self->arena, count, sizeof *numbers, self->error);
    if (!numbers)
        return self->error->status;
    for (size_t i = 0; i < (invent ? count : written); i++)
        numbers[i] = invent ? 0.75 + 0.5 * (double)i : cgr_tensor_number(given, i);
    self->attributes = (cgr_attributes){count, numbers};
    return CGR_OK;
}

static const cgr_nest *parse(const trial *self, const char *text)
{
    const cgr_nest *json = cgr_json_parse(self->arena, text, strlen(text), "JSON", self->error);
    if (!json || cgr_json_check_keys(json, CGR_NAMES("inputs", "attributes"), self->error))
        return NULL;
    return cgr_json_decode(self->arena, json, self->error);
}

static cgr_status read_written(trial *self, const char *text)
{
    const cgr_nest *json = parse(self, text);
    const cgr_nest *inputs = cgr_nest_get(json, "inputs");
    if (!json || make_feeds(self, cgr_nest_size(inputs)))
        return self->error->status;
    for (size_t i = 0; i < cgr_nest_size(inputs); i++)
        if (read_input(self, i, cgr_nest_item(inputs, i)))
            return self->error->status;
    return read_attributes(self, cgr_nest_get(json, "attributes"), false);
}

/* The first example, if there is one, shows which attributes make sense. */
static cgr_status make_odd(trial *self, const cgr_shape *shape)
{
    const cgr_op *op = self->op;
    bool written = cgr_names_count(op->examples) > 0;
    const cgr_nest *first = written ? parse(self, op->examples[0]) : cgr_none();
    size_t count = cgr_names_count(op->inputs) + op->variadic;
    if (!first || make_feeds(self, count ? count : 1))
        return self->error->status;
    for (size_t i = 0; i < self->input_count; i++)
        if (draw_input(self, i, shape))
            return self->error->status;
    return read_attributes(self, cgr_nest_get(first, "attributes"), !written);
}

cgr_status example_read(trial *self, size_t index)
{
    size_t written = cgr_names_count(self->op->examples);
    return index < written ? read_written(self, self->op->examples[index])
                           : make_odd(self, &odd_shapes[index - written]);
}
