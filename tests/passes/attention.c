/* The attention pass, on the ways in which exporters spell attention out. */
#include "steps.h"

#include <cgraph/plugin.h>

#include <math.h>

enum {
    POSITIONS = 5,
    HEADS = 4,
    DEPTH = 3,
    WIDTH = HEADS * DEPTH
};

/* The bits of the option "form". */
enum {
    JOINED = 1 << 0,          /* one product gives queries, keys and values */
    POSITIONS_FIRST = 1 << 1, /* the products have the batch second, as in PyTorch's layers */
    FLAT = 1 << 2,            /* batch and heads are one axis */
    GROUPED = 1 << 3,
    SPLIT_SCALE = 1 << 4,
    HIDDEN = 1 << 5,
    MASKED = 1 << 6,
    GUARDED = 1 << 7,
    FORMS = 1 << 8,
    SHOWS_WEIGHTS = FORMS
};

typedef struct speller {
    cgr_call *call;
    size_t form, batch, draws;
} speller;

#define EMIT(op, inputs, ...) cgr_emit(self->call, op, inputs, CGR_ATTRIBUTES(__VA_ARGS__))
#define RESHAPE(x, ...) cgr_reshape(self->call, x, &CGR_SHAPE(__VA_ARGS__))
#define WHERE(...) cgr_emit(self->call, "where", CGR_INPUTS(__VA_ARGS__), CGR_NO_ATTRIBUTES)

static const cgr_tensor *project(speller *self, const cgr_tensor *x, size_t units)
{
    const cgr_tensor *kernel = drawn(++self->draws, CGR_SHAPE(WIDTH, units));
    return EMIT("dense", CGR_INPUTS(x, EMIT("affine", CGR_INPUTS(kernel), 0.3)), CGR_LINEAR);
}

static const cgr_tensor *as_heads(speller *self, const cgr_tensor *x, size_t columns)
{
    return self->form & FLAT ? RESHAPE(x, self->batch * HEADS, POSITIONS, columns)
                             : RESHAPE(x, self->batch, HEADS, POSITIONS, columns);
}

static const cgr_tensor *heads_of(speller *self, const cgr_tensor *x, size_t index)
{
    size_t batch = self->batch, heads = index && self->form & GROUPED ? HEADS / 2 : HEADS;
    x = self->form & JOINED
            ? EMIT("slice", CGR_INPUTS(x), 2, (double)index * WIDTH, (double)heads * DEPTH)
            : project(self, x, heads * DEPTH);
    x = self->form & POSITIONS_FIRST
            ? EMIT("transpose", CGR_INPUTS(RESHAPE(x, POSITIONS, batch * heads, DEPTH)), 1, 0, 2)
            : EMIT("transpose", CGR_INPUTS(RESHAPE(x, batch, POSITIONS, heads, DEPTH)), 0, 2, 1, 3);
    if (heads < HEADS)
        x = EMIT("expand", CGR_INPUTS(RESHAPE(x, batch * heads, 1, POSITIONS, DEPTH)),
                 (double)(batch * heads), 2, POSITIONS, DEPTH);
    if (index == 1)
        x = EMIT("transpose", CGR_INPUTS(RESHAPE(x, batch * HEADS, POSITIONS, DEPTH)), 0, 2, 1);
    x = index == 1 && !(self->form & FLAT) ? RESHAPE(x, batch, HEADS, DEPTH, POSITIONS) : x;
    x = index == 1 ? x : as_heads(self, x, DEPTH);
    return index < 2 && self->form & SPLIT_SCALE ? EMIT("affine", CGR_INPUTS(x), 0.7) : x;
}

/* Under a guard, some queries see no key. */
static const cgr_tensor *weigh(speller *self, const cgr_tensor *scores)
{
    cgr_call *call = self->call;
    scores = RESHAPE(scores, self->batch, HEADS, POSITIONS, POSITIONS);
    if (self->form & HIDDEN) {
        const cgr_tensor *hidden =
            cgr_binary(call, "less", cgr_scalar(call, -0.4F),
                       drawn(++self->draws, CGR_SHAPE(POSITIONS, POSITIONS)));
        scores = WHERE(hidden, cgr_scalar(call, self->form & GUARDED ? -INFINITY : -20), scores);
    }
    if (self->form & MASKED)
        scores = cgr_binary(call, "add",
                            drawn(++self->draws, CGR_SHAPE(self->batch, 1, 1, POSITIONS)), scores);
    if (!(self->form & SPLIT_SCALE))
        scores = cgr_binary(call, "divide", scores, cgr_scalar(call, 2));
    const cgr_tensor *weights = cgr_unary(call, "softmax", scores);
    if (self->form & GUARDED)
        weights = WHERE(cgr_binary(call, "equal", weights, weights), weights, cgr_scalar(call, 0));
    return as_heads(self, weights, POSITIONS);
}

static const cgr_nest *spell(cgr_call *call)
{
    size_t batch = cgr_tensor_shape(call->arguments[0])->dims[0];
    speller *self = &(speller){call, cgr_get_size(call->options, "form"), batch, 0};
    const cgr_tensor *x = RESHAPE(call->arguments[0], batch, POSITIONS, WIDTH), *heads[3];
    x = self->form & POSITIONS_FIRST ? EMIT("transpose", CGR_INPUTS(x), 1, 0, 2) : x;
    x = self->form & JOINED ? project(self, x, (size_t)3 * WIDTH) : x;
    for (size_t i = 0; i < 3; i++)
        heads[i] = heads_of(self, x, i);
    const cgr_tensor *weights = weigh(self, EMIT("matmul", CGR_INPUTS(heads[0], heads[1]), 0));
    x = EMIT("matmul", CGR_INPUTS(weights, heads[2]), 0);
    x = self->form & POSITIONS_FIRST
            ? EMIT("transpose", CGR_INPUTS(RESHAPE(x, batch * HEADS, POSITIONS, DEPTH)), 1, 0, 2)
            : EMIT("transpose", CGR_INPUTS(RESHAPE(x, batch, HEADS, POSITIONS, DEPTH)), 0, 2, 1, 3);
    x = project(self, RESHAPE(x, batch * POSITIONS, WIDTH), WIDTH);
    if (self->form & POSITIONS_FIRST)
        x = EMIT("transpose", CGR_INPUTS(RESHAPE(x, POSITIONS, batch, WIDTH)), 1, 0, 2);
    const cgr_nest *results[] = {x, weights};
    return cgr_tuple_new(call->arena, self->form & SHOWS_WEIGHTS ? 2 : 1, results, call->error);
}

static const cgr_type spelled_type = CGR_TYPE(
    "spelled-attention", .options = CGR_OPTIONS(CGR_OPTION("form", CGR_OPTION_INTEGER, "0", "")),
    .methods = CGR_METHODS(CGR_METHOD("apply", .call = spell, .parameters = CGR_NAMES("inputs"))));
CGR_PLUGIN(spelled, .types = CGR_TYPES(&spelled_type));

static const char *spec_of(size_t form)
{
    return cgr_format(arena, &error,
                      "{'type': 'spelled-attention', 'form': %zu, "
                      "'input_space': {'type': 'float', 'shape': [%d, %d]}}",
                      form, POSITIONS, WIDTH);
}

static const cgr_nest *results_of(size_t form, size_t batch, bool reference)
{
    const cgr_tensor *input = drawn(form, CGR_SHAPE(batch, POSITIONS, WIDTH));
    cgr_session *session = open_session(
        load_spec(spec_of(form)), CGR_SIZED(cgr_trace, .batch = batch, .reference = reference));
    assert_made(session);
    assert_ok(cgr_session_feed(session, input, &error));
    assert_ok(cgr_session_run(session, &error));
    return cgr_session_outputs(session);
}

PROPERTY(every_form_is_one_step_between_products, 8)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_spelled, &error));
    for (size_t form = seed; form < FORMS; form += 8) {
        size_t batch = 1 + cgr_random_bits(0, form) % 3;
        assert_steps(spec_of(form), batch,
                     form & JOINED ? "dense attention dense" : "dense dense dense attention dense");
        assert_close(results_of(form, batch, false), results_of(form, batch, true));
    }
}

TEST(weights_that_are_read_elsewhere_keep_their_steps)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_spelled, &error));
    ck_assert_ptr_null(strstr(steps_after_passes(spec_of(SHOWS_WEIGHTS), 2), "attention"));
    ck_assert_ptr_null(
        strstr(steps_after_passes(spec_of(SHOWS_WEIGHTS | GUARDED), 2), "attention"));
}
