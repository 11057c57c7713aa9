/* Loop and Scan, unrolled. A body gives the values that are carried to the next turn, and then
 * those that are stacked over all turns. */
#include "../body.h"
#include "control.h"

#include <inttypes.h>
#include <string.h>

typedef struct loop {
    const translation *self;
    const graph *body;
    size_t carried, stacked;
    const cgr_tensor **arguments; /* for each of the body's inputs */
    size_t first_carried;         /* among those */

    size_t done;                       /* turns */
    const cgr_tensor *const **results; /* of each turn, from the first carried one on */
    size_t least_weight;               /* of any turn */
} loop;

/* The body also has `leading` outputs before those of the node, and `further` inputs. */
static cgr_status begin(loop *turns, const translation *self, size_t carried, size_t leading,
                        size_t further)
{
    cgr_call *call = self->call;
    const graph *body = control_body(self->node, "body");
    size_t inputs = body->message->n_inputs, outputs = body->message->n_outputs;
    if (inputs != carried + further || outputs < leading + carried ||
        outputs < leading + self->node->message->n_outputs)
        return DAMAGED(call->error,
                       "its body has %zu inputs and %zu outputs, which do not fit its own", inputs,
                       outputs);
    *turns = (loop){.self = self,
                    .body = body,
                    .carried = carried,
                    .stacked = outputs - leading - carried,
                    .arguments = cgr_alloc(call->arena, inputs, sizeof(void *), call->error),
                    .least_weight = SIZE_MAX};
    return turns->arguments ? CGR_OK : call->error->status;
}

/* Returns all of the body's results. A constant that changes is computed at once: else asking for
 * its numbers in each turn would go through all the turns before. */
static const cgr_tensor **take_turn(loop *turns, const cgr_tensor *taken)
{
    const translation *self = turns->self;
    cgr_call *call = self->call;
    const Onnx__Graph *message = turns->body->message;
    size_t before = self->frame->tracing->spent;
    const cgr_tensor **results =
        trace_body(self, turns->body, (cgr_inputs){message->n_inputs, turns->arguments}, taken);
    if (!results || (turns->results = cgr_grow(call->arena, turns->results, turns->done,
                                               sizeof *turns->results, call->error)) == NULL)
        return NULL;
    const cgr_tensor **own = results + message->n_outputs - turns->carried - turns->stacked;
    const cgr_tensor **next = turns->arguments + turns->first_carried;
    for (size_t i = 0; i < turns->carried; i++)
        if (own[i] != next[i] && (next[i] = cgr_evaluate(call, own[i])) == NULL)
            return NULL;
    turns->results[turns->done++] = own;
    size_t weight = self->frame->tracing->spent - before;
    turns->least_weight = weight < turns->least_weight ? weight : turns->least_weight;
    return results;
}

/* Refuses at once what would come to the limit in the end. The first turn may be a heavier one. */
static cgr_status foresee(const loop *turns, uint64_t count)
{
    const cgr_call *call = turns->self->call;
    size_t limit = most_unrolled(call->arena), room = limit - turns->self->frame->tracing->spent;
    if (turns->done < 2 || count - turns->done <= room / turns->least_weight)
        return CGR_OK;
    return CGR_FAIL(call->error, CGR_ERROR_LIMIT,
                    "%" PRIu64 " turns unroll past the limit of %zu nodes (a quarter of max_steps)",
                    count, limit);
}

/* A loop of no turns still has stacks, whose shapes come from a turn that is discarded. */
static cgr_status rehearse(loop *turns)
{
    cgr_call *call = turns->self->call;
    const cgr_tensor *never = constant_integer(call, 0, CGR_BOOL);
    if (!never || !take_turn(turns, never))
        return call->error->status;
    turns->done = 0;
    return CGR_OK;
}

static const cgr_tensor *stack(const loop *turns, size_t index, int64_t given_axis, bool backward)
{
    cgr_call *call = turns->self->call;
    const cgr_tensor *first = turns->results[0][turns->carried + index];
    const cgr_tensor **parts = cgr_alloc(call->arena, turns->done, sizeof *parts, call->error);
    size_t axis;
    if (!parts || read_axis(turns->self, given_axis, tensor_rank(first) + 1, &axis))
        return NULL;
    if (!turns->done)
        return compute_slice(call, compute_unsqueeze(call, first, axis), axis, 0, 0, 1);
    for (size_t turn = 0; turn < turns->done; turn++) {
        const cgr_tensor *part = turns->results[turn][turns->carried + index];
        if (!cgr_shape_equal(cgr_tensor_shape(part), cgr_tensor_shape(first)))
            return CGR_REFUSE(call, "cannot stack %s from its first turn and %s from a later one",
                              cgr_nest_label(first).text, cgr_nest_label(part).text);
        part = compute_unsqueeze(call, part, axis);
        if (!part)
            return NULL;
        parts[backward ? turns->done - 1 - turn : turn] = part;
    }
    return compute_concat(call, turns->done, parts, axis);
}

/* Loop's inputs are the count and the condition, and its body's the turn and the condition. */
enum {
    COUNT,
    CONDITION,
    FIRST_CARRIED
};

static cgr_status read_count(const translation *self, uint64_t *count)
{
    const cgr_tensor *given = self->inputs[COUNT];
    *count = INT64_MAX;
    if (!given)
        return CGR_OK;
    if (tensor_dtype(given) != CGR_INT64 || cgr_shape_count(cgr_tensor_shape(given)) != 1)
        return DAMAGED(self->call->error, "needs one int64 for its count, but got %s",
                       cgr_nest_label(given).text);
    if (!tensor_is_constant(given))
        return UNSUPPORTED(self->call->error,
                           "its count must be known while building. " CONSTANTS_ADVICE);
    const int64_t *known = cgr_tensor_data(cgr_evaluate(self->call, given));
    if (!known)
        return self->call->error->status;
    *count = *known < 0 ? 0 : (uint64_t)*known;
    return CGR_OK;
}

static bool wants_stacks(const loop *turns)
{
    for (size_t i = 0; i < turns->stacked; i++)
        if (wants_output(turns->self, turns->carried + i))
            return true;
    return false;
}

/* Once a condition depends on data, every turn up to the count is computed as if it held. `running`
 * then says whether it has, and the node's outputs keep what the last such turn gave. */
static cgr_status follow_data(const loop *turns, uint64_t count, const cgr_tensor *condition,
                              const cgr_tensor **running)
{
    cgr_call *call = turns->self->call;
    if (count == INT64_MAX || wants_stacks(turns))
        return UNSUPPORTED(call->error, "its condition depends on data, %s. " CONSTANTS_ADVICE,
                           count == INT64_MAX ? "and no count bounds its turns"
                                              : "and so would the length of its scan outputs");
    *running = guard_both(call, *running, condition);
    turns->arguments[CONDITION] = cgr_reshape(call, constant_integer(call, 1, CGR_BOOL),
                                              cgr_tensor_shape(turns->arguments[CONDITION]));
    return *running && turns->arguments[CONDITION] ? CGR_OK : call->error->status;
}

static cgr_status keep_carried(const loop *turns, const cgr_tensor *running)
{
    const translation *self = turns->self;
    for (size_t i = 0; i < turns->carried; i++) {
        if (!wants_output(self, i))
            continue;
        const cgr_tensor *latest = turns->arguments[FIRST_CARRIED + i];
        self->outputs[i] =
            running ? control_choose(self, i, running, latest, self->outputs[i]) : latest;
        if (!self->outputs[i])
            return self->call->error->status;
    }
    return CGR_OK;
}

/* As in ONNX Runtime and ONNX's reference, the body's condition counts even if the node has none.
 */
static cgr_status repeat(loop *turns, uint64_t count)
{
    cgr_call *call = turns->self->call;
    const cgr_tensor **arguments = turns->arguments, *running = NULL;
    while (turns->done < count) {
        const cgr_tensor *condition = control_condition(call, arguments[CONDITION]);
        if (cgr_tensor_data(condition) && cgr_tensor_number(condition, 0) == 0)
            break;
        if (!condition ||
            (!cgr_tensor_data(condition) && follow_data(turns, count, condition, &running)))
            return call->error->status;
        arguments[COUNT] = constant_integer(call, (int64_t)turns->done, CGR_INT64);
        const cgr_tensor **results = arguments[COUNT] ? take_turn(turns, running) : NULL;
        if (!results || keep_carried(turns, running))
            return call->error->status;
        bool may_end = results[0] != arguments[CONDITION] && tensor_is_constant(results[0]);
        if (!may_end && foresee(turns, count))
            return call->error->status;
        arguments[CONDITION] = results[0];
    }
    return CGR_OK;
}

static const cgr_tensor *counted_loop(const translation *self)
{
    cgr_call *call = self->call;
    size_t inputs = self->node->message->n_inputs;
    if (inputs < FIRST_CARRIED)
        return CGR_REFUSE(call, "lacks its input %zu", inputs);
    loop turns;
    uint64_t count;
    if (begin(&turns, self, inputs - FIRST_CARRIED, 1, FIRST_CARRIED) || read_count(self, &count))
        return NULL;
    turns.first_carried = FIRST_CARRIED;
    memcpy(turns.arguments, self->inputs, inputs * sizeof *self->inputs);
    turns.arguments[COUNT] = constant_integer(call, 0, CGR_INT64);
    if (!self->inputs[CONDITION])
        turns.arguments[CONDITION] = constant_integer(call, 1, CGR_BOOL);
    if (!turns.arguments[COUNT] || !turns.arguments[CONDITION] || keep_carried(&turns, NULL) ||
        repeat(&turns, count) || (!turns.done && wants_stacks(&turns) && rehearse(&turns)))
        return NULL;
    for (size_t i = 0; i < turns.stacked; i++)
        if (wants_output(self, turns.carried + i) &&
            (self->outputs[turns.carried + i] = stack(&turns, i, 0, false)) == NULL)
            return NULL;
    return control_done(self);
}

/* Scan's attributes with an item for each scanned input, or for each stack. */
typedef struct scan_lists {
    integers axes, directions;
} scan_lists;

static int64_t item_of(integers list, size_t index)
{
    return list.count ? list.items[index] : 0;
}

static cgr_status read_list(const translation *self, const char *name, size_t count, integers *list)
{
    *list = attribute_integers(self, name);
    if (list->count && list->count != count)
        return DAMAGED(self->call->error, "\"%s\" needs %zu items, but has %zu", name, count,
                       list->count);
    for (size_t i = 0; strstr(name, "directions") && i < list->count; i++)
        if (list->items[i] != 0 && list->items[i] != 1)
            return DAMAGED(self->call->error, "\"%s\" may hold only 0 and 1", name);
    return CGR_OK;
}

/* Past the end, it is zeros. */
static const cgr_tensor *element_of(cgr_call *call, const cgr_tensor *x, size_t axis, size_t index)
{
    cgr_shape shape = *cgr_tensor_shape(x);
    if (index < shape.dims[axis])
        return compute_squeeze(call, compute_slice(call, x, axis, index, 1, 1), axis);
    cgr_shape_remove(&shape, axis);
    return compute_expand(call, constant_integer(call, 0, shape.dtype), &shape);
}

/* Gives the body the next element of each sequence, and finds their one length. */
static cgr_status feed(const loop *turns, const cgr_tensor *const *sequences,
                       const scan_lists *lists, size_t *length)
{
    cgr_call *call = turns->self->call;
    for (size_t i = 0; turns->carried + i < turns->body->message->n_inputs; i++) {
        size_t axis;
        if (read_axis(turns->self, item_of(lists->axes, i), tensor_rank(sequences[i]), &axis))
            return call->error->status;
        size_t size = cgr_tensor_shape(sequences[i])->dims[axis];
        if (i && size != *length)
            return DAMAGED(call->error, "scans inputs of lengths %zu and %zu", *length, size);
        *length = size;
        size_t index = item_of(lists->directions, i) ? size - 1 - turns->done : turns->done;
        turns->arguments[turns->carried + i] = element_of(call, sequences[i], axis, index);
        if (!turns->arguments[turns->carried + i])
            return call->error->status;
    }
    return CGR_OK;
}

static cgr_status scan_into(const translation *self, cgr_inputs inputs, const cgr_tensor **outputs)
{
    cgr_error *error = self->call->error;
    int64_t given = attribute_integer(self, "num_scan_inputs", 0);
    if (given < 1 || (uint64_t)given > inputs.count)
        return DAMAGED(error, "cannot scan %" PRId64 " of its %zu inputs", given, inputs.count);
    size_t scanned = (size_t)given, carried = inputs.count - scanned, length = 0;
    const char *directions = self->opset < 9 ? "directions" : "scan_input_directions";
    loop turns;
    scan_lists in, out;
    if (begin(&turns, self, carried, 0, scanned) ||
        read_list(self, "scan_input_axes", scanned, &in.axes) ||
        read_list(self, directions, scanned, &in.directions) ||
        read_list(self, "scan_output_axes", turns.stacked, &out.axes) ||
        read_list(self, "scan_output_directions", turns.stacked, &out.directions))
        return error->status;
    memcpy(turns.arguments, inputs.items, carried * sizeof *inputs.items);
    do {
        if (feed(&turns, inputs.items + carried, &in, &length) ||
            (length ? !take_turn(&turns, NULL) : rehearse(&turns) != CGR_OK) ||
            foresee(&turns, length))
            return error->status;
    } while (turns.done < length);
    for (size_t i = 0; i < self->node->message->n_outputs; i++) {
        if (i < carried)
            outputs[i] = length ? turns.arguments[i] : inputs.items[i];
        else if (wants_output(self, i) &&
                 (outputs[i] = stack(&turns, i - carried, item_of(out.axes, i - carried),
                                     item_of(out.directions, i - carried))) == NULL)
            return error->status;
    }
    return CGR_OK;
}

static const cgr_tensor *scan(const translation *self)
{
    const cgr_inputs inputs = {self->node->message->n_inputs, self->inputs};
    return scan_into(self, inputs, self->outputs) ? NULL : control_done(self);
}

/* Returns the outputs for one row of the inputs after the first. */
static const cgr_tensor **scan_row(const translation *self, size_t row)
{
    cgr_call *call = self->call;
    size_t count = self->node->message->n_inputs - 1;
    const cgr_tensor **tensors = cgr_alloc(call->arena, count + self->node->message->n_outputs,
                                           sizeof *tensors, call->error);
    for (size_t i = 0; tensors && i < count; i++) {
        const cgr_shape *shape = cgr_tensor_shape(self->inputs[i + 1]);
        if (!shape->rank || !shape->dims[0] ||
            shape->dims[0] != cgr_tensor_shape(self->inputs[1])->dims[0])
            return CGR_REFUSE(call, "needs inputs of one batch size above 0, but got %s",
                              cgr_shape_label(shape).text);
        tensors[i] = element_of(call, self->inputs[i + 1], 0, row);
        if (!tensors[i])
            return NULL;
    }
    return tensors && !scan_into(self, (cgr_inputs){count, tensors}, tensors + count)
               ? tensors + count
               : NULL;
}

/* In opset 8 each input and output starts with a batch axis, whose rows are scanned one by one. */
static const cgr_tensor *scan_rows(const translation *self)
{
    cgr_call *call = self->call;
    if (self->inputs[0])
        return CGR_REFUSE(call, "\"sequence_lens\" is not supported");
    loop rows = {.self = self};
    do {
        rows.results =
            cgr_grow(call->arena, rows.results, rows.done, sizeof *rows.results, call->error);
        if (!rows.results || (rows.results[rows.done] = scan_row(self, rows.done)) == NULL)
            return NULL;
    } while (++rows.done < cgr_tensor_shape(self->inputs[1])->dims[0]);
    for (size_t i = 0; i < self->node->message->n_outputs; i++)
        if (wants_output(self, i) && (self->outputs[i] = stack(&rows, i, 0, false)) == NULL)
            return NULL;
    return control_done(self);
}

#define BODY GRAPH_OF("body", .required = true)
#define SCANNED INTEGER("num_scan_inputs", .required = true)

const translator loop_translators[] = {
    TRANSLATOR("Loop", counted_loop, 0, ANY_NUMBER, TAKES(BODY), .further_outputs = ANY_NUMBER,
               .omissible = 2),
    TRANSLATOR("Scan", scan_rows, 2, ANY_NUMBER, TAKES(BODY, SCANNED, INTEGERS("directions")),
               .further_outputs = ANY_NUMBER, .omissible = 1, .until = 8),
    TRANSLATOR("Scan", scan, 1, ANY_NUMBER,
               TAKES(BODY, SCANNED, INTEGERS("scan_input_axes"), INTEGERS("scan_input_directions"),
                     INTEGERS("scan_output_axes"), INTEGERS("scan_output_directions")),
               .further_outputs = ANY_NUMBER, .since = 9),
    {0},
};
