/* The spy is an op with the other's declarations, which hands `infer` and `prepare` on to it. */
#include "spy.h"

#include "allocations.h"

#include <string.h>

#define SPY_OP "verify-spy"

enum {
    GUARD = 16 * CGR_ALIGNMENT
};

typedef struct buffer {
    unsigned char *data; /* GUARD bytes lie on either side */
    size_t bytes;
} buffer;

struct spy {
    trial *test;
    cgr_session *session;
    size_t threads;

    /* What the op's `prepare` saw and chose. There is no `run` if all outputs are empty. */
    cgr_node node;
    cgr_setup setup;

    buffer *inputs, *outputs, scratch;
    const void **input_addresses;
    void **output_addresses;

    /* Of the current run. */
    bool in_place;
    size_t allocations;
};

/* What an op gets as its node's data. Descriptors hold only constant pointers. */
typedef struct spy_handle {
    spy *self;
} spy_handle;

static spy *spy_of(const void *data)
{
    return ((const spy_handle *)data)->self;
}

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    const cgr_op *op = spy_of(node->data)->test->op;
    cgr_node own = *node;
    own.data = op->data;
    return op->infer(&own, error);
}

/* A packed input is in a layout and of a size that only the op knows, so it stays where it is. */
static bool is_packed(const spy *self, const cgr_step *step, size_t index)
{
    return step->inputs[index] != self->test->feeds[index].address;
}

static bool may_share(const spy *self, size_t index)
{
    const trial *test = self->test;
    unsigned flags = index == 0 ? CGR_OP_IN_PLACE | CGR_OP_UPDATE : CGR_OP_UPDATE;
    if (!self->in_place || !(test->op->flags & flags) || index >= test->input_count ||
        index >= test->op->outputs || !test->feeds[index].tensor)
        return false;
    return self->inputs[index].bytes == self->outputs[index].bytes &&
           cgr_shape_count(self->node.inputs[index]) == cgr_shape_count(&test->outputs[index]);
}

/* One after another, the last first, as no part may count on another's results. */
static cgr_status run_parts(const spy *self, cgr_step *step)
{
    cgr_status status = CGR_OK;
    step->parts = self->setup.parts;
    step->scratch_size = self->setup.scratch_size;
    for (size_t part = step->parts; !status && part-- > 0;) {
        step->part = part;
        step->scratch = self->scratch.data + part * step->scratch_size;
        status = self->setup.run(step);
    }
    return !status && step->parts > 1 && self->setup.join ? self->setup.join(step) : status;
}

static cgr_status run(const cgr_step *step)
{
    spy *self = spy_of(step->node->data);
    for (size_t i = 0; i < self->test->input_count; i++) {
        const buffer *input = &self->inputs[i];
        if (!step->inputs[i] || !input->bytes || is_packed(self, step, i))
            self->input_addresses[i] = step->inputs[i];
        else if (may_share(self, i))
            self->input_addresses[i] = memcpy(self->outputs[i].data, input->data, input->bytes);
        else
            self->input_addresses[i] = input->data;
    }

    /* cgr_step_key knows a step by its address, so the session's own is changed and put back. */
    cgr_step original = *step, *lent;
    memcpy(&lent, &step, sizeof lent);
    lent->inputs = self->input_addresses;
    lent->outputs = self->output_addresses;
    lent->plan = self->setup.plan;
    lent->node = &self->node;
    size_t before = allocations_count();
    cgr_status status = run_parts(self, lent);
    self->allocations = allocations_count() - before;
    *lent = original;
    return status;
}

static cgr_status prepare(cgr_setup *setup)
{
    const cgr_node *node = setup->node;
    spy *self = spy_of(node->data);
    const cgr_op *op = self->test->op;
    self->node = *node;
    self->node.data = op->data;
    setup->node = &self->node;
    setup->run = op->run;
    setup->threads = self->threads;
    setup->least_work = 0;
    cgr_status status = op->prepare ? op->prepare(setup) : CGR_OK;
    if (setup->parts > 1)
        setup->scratch_size += -setup->scratch_size % CGR_ALIGNMENT;
    setup->parts += !setup->parts;
    self->setup = *setup;
    setup->parts = 1;
    setup->node = node;
    setup->run = setup->run ? run : NULL;
    return status;
}

static const cgr_nest *emit(cgr_call *call)
{
    trial *test = spy_of(call->data)->test;
    return trial_emit_op(test, call, SPY_OP, trial_emit_inputs(test, call));
}

static bool make_buffer(const trial *test, buffer *made, size_t bytes)
{
    unsigned char *memory = cgr_alloc_aligned(test->arena, GUARD + bytes + GUARD, test->error);
    *made = (buffer){memory ? memory + GUARD : NULL, bytes};
    return memory;
}

static bool make_buffers(spy *self)
{
    const trial *test = self->test;
    size_t inputs = test->input_count, outputs = test->op->outputs;
    self->inputs = cgr_alloc(test->arena, inputs, sizeof(buffer), test->error);
    self->outputs = cgr_alloc(test->arena, outputs, sizeof(buffer), test->error);
    self->input_addresses = cgr_alloc(test->arena, inputs, sizeof(void *), test->error);
    self->output_addresses = cgr_alloc(test->arena, outputs, sizeof(void *), test->error);
    bool made = self->inputs && self->outputs && self->input_addresses && self->output_addresses;
    for (size_t i = 0; made && i < inputs; i++) {
        const cgr_shape *shape = cgr_tensor_shape(test->feeds[i].tensor);
        made = make_buffer(test, &self->inputs[i], shape ? cgr_shape_bytes(shape) : 0);
    }
    for (size_t i = 0; made && i < outputs; i++) {
        made = make_buffer(test, &self->outputs[i], cgr_shape_bytes(&test->outputs[i]));
        self->output_addresses[i] = self->outputs[i].data;
    }
    return made && make_buffer(test, &self->scratch, self->setup.parts * self->setup.scratch_size);
}

spy *spy_new(trial *test, const cgr_trace *trace)
{
    spy *self = cgr_alloc(test->arena, 1, sizeof *self, test->error);
    const spy_handle *handle =
        self ? cgr_duplicate(test->arena, &(spy_handle){self}, 1, sizeof *handle, test->error)
             : NULL;
    if (!handle)
        return NULL;
    cgr_op op = *test->op;
    op.name = SPY_OP;
    op.flags = (op.flags & CGR_OP_FLOAT) | CGR_OP_RANDOM;
    op.data = handle;
    op.infer = op.infer ? infer : NULL;
    op.prepare = prepare;
    self->test = test;
    self->threads = trace->threads ? trace->threads : 1;
    self->session =
        trial_session(test, CGR_METHOD("apply", .call = emit, .data = handle), &op, trace);
    return self->session && make_buffers(self) ? self : NULL;
}

static void fill_buffer(const buffer *target, unsigned char fill)
{
    memset(target->data - GUARD, fill, GUARD + target->bytes + GUARD);
}

static cgr_status check_guards(const spy *self, const buffer *used, unsigned char fill)
{
    for (size_t i = 0; i < GUARD; i++) {
        if (*(used->data - 1 - i) != fill)
            return TRIAL_FAIL(self->test, "writes before the start of ");
        if (used->data[used->bytes + i] != fill)
            return TRIAL_FAIL(self->test, "writes past the end of ");
    }
    return CGR_OK;
}

static cgr_status check_buffers(const spy *self, unsigned char fill)
{
    const trial *test = self->test;
    for (size_t i = 0; i < test->input_count; i++) {
        const buffer *input = &self->inputs[i];
        if (check_guards(self, input, fill))
            return cgr_error_append(test->error, "%s", trial_input_label(test, i).text);
        if (input->bytes &&
            memcmp(input->data, cgr_tensor_data(test->feeds[i].tensor), input->bytes) != 0)
            return TRIAL_FAIL(test, "changes %s", trial_input_label(test, i).text);
    }
    for (size_t i = 0; i < test->op->outputs; i++)
        if (check_guards(self, &self->outputs[i], fill))
            return cgr_error_append(test->error, "output %zu", i);
    if (check_guards(self, &self->scratch, fill))
        return cgr_error_append(test->error, "its %zu bytes of scratch", self->scratch.bytes);
    if (self->allocations)
        return TRIAL_FAIL(test, "allocates while it runs; ask for scratch in `prepare`");
    return CGR_OK;
}

static const cgr_nest *copy_outputs(const spy *self)
{
    const trial *test = self->test;
    size_t count = test->op->outputs;
    const cgr_tensor **copies = cgr_alloc(test->arena, count, sizeof *copies, test->error);
    if (!copies)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        copies[i] = cgr_tensor_new(test->arena, &test->outputs[i], NULL, test->error);
        if (!copies[i])
            return NULL;
        memcpy(cgr_tensor_data(copies[i]), self->outputs[i].data, self->outputs[i].bytes);
    }
    return cgr_tuple_new(test->arena, count, copies, test->error);
}

const cgr_nest *spy_run(spy *self, unsigned char fill, bool in_place)
{
    const trial *test = self->test;
    for (size_t i = 0; i < test->input_count; i++) {
        const buffer *input = &self->inputs[i];
        fill_buffer(input, fill);
        if (input->bytes)
            memcpy(input->data, cgr_tensor_data(test->feeds[i].tensor), input->bytes);
    }
    for (size_t i = 0; i < test->op->outputs; i++)
        fill_buffer(&self->outputs[i], fill);
    fill_buffer(&self->scratch, fill);
    self->in_place = in_place;
    return trial_run(test, self->session) || check_buffers(self, fill) ? NULL : copy_outputs(self);
}
