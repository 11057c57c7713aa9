/* The pass that makes one `elements` node of a run of element-wise nodes. It waits for the last
 * node of a run, and from there takes in each producer whose result nothing else reads. */
#include "terms.h"

#include <cgraph/map.h>

#include <stdio.h>
#include <string.h>

enum {
    /* All inputs of a run are held until its end, so a run of large tensors is cut short. */
    FEW_ELEMENTS = 256,

    /* The length at which it is cut. An `elements` node that long is not copied into another, which
     * keeps the time linear. */
    LONG_RUN = 12
};

static const term_kind *term_of(const cgr_node *node)
{
    const term_kind *kind = kind_of_node(node);
    if (kind && kind->form == TERM_CAST && !converter(&scalar_kernels, node->inputs[0]->dtype))
        return NULL;
    return kind;
}

/* NULL unless one node alone reads the value. */
static const cgr_node *only_reader(const cgr_value *value)
{
    size_t count = value->reader_count;
    bool one = count == 1 || (count == 2 && value->readers[0] == value->readers[1]);
    return one && !value->kept ? value->readers[0] : NULL;
}

/* Counts the terms that have waited for this node, and itself, up to `most`. */
static size_t run_length(const cgr_node *node, size_t most)
{
    size_t length = 1;
    for (size_t i = 0; i < node->input_count && length < most; i++) {
        const cgr_value *value = node->operands[i];
        while (only_reader(value) && is_view(value->producer))
            value = value->producer->operands[0];
        if (only_reader(value) && value->producer && term_of(value->producer))
            length += run_length(value->producer, most - length);
    }
    return length;
}

static bool ends_run(const cgr_node *node)
{
    const cgr_node *reader = only_reader(node->results[0]);
    while (is_view(reader))
        reader = only_reader(reader->results[0]);
    size_t count = cgr_shape_count(node->outputs);
    if (!reader || !term_of(reader) || cgr_shape_count(reader->outputs) != count)
        return true;
    return count > FEW_ELEMENTS && run_length(node, LONG_RUN) == LONG_RUN;
}

/* A value that the run reads or gives. */
typedef struct member {
    const cgr_value *value;
    size_t readers; /* within the run */
    bool inside;    /* its producer is in the run */
    size_t index;   /* among the formula's values, or SIZE_MAX before it has one */
    struct member *next;
    char key[2 * sizeof(void *) + 3];
} member;

typedef struct run {
    cgr_call *call;
    cgr_map *members;
    member *first; /* those inside, each before its readers */
    size_t count;  /* of elements */
    size_t node_count, operand_count, term_count;

    const cgr_tensor **inputs;
    double *terms;
    size_t input_count, written;
} run;

static member *member_for(const run *self, const cgr_value *value)
{
    member fresh = {.value = value, .index = SIZE_MAX};
    snprintf(fresh.key, sizeof fresh.key, "%p", (const void *)value);
    member *found = cgr_map_get(self->members, fresh.key);
    if (found)
        return found;
    found = cgr_duplicate(self->call->arena, &fresh, 1, sizeof fresh, self->call->error);
    return found && !cgr_map_put(self->members, found->key, found, self->call->error) ? found
                                                                                      : NULL;
}

static size_t terms_in(const cgr_node *node)
{
    return is_op(node, &elements_op) ? node->attribute_count / TERM_SIZE : !is_view(node);
}

static bool can_join(const run *self, const cgr_value *value)
{
    const cgr_node *node = value->producer;
    if (value->role != CGR_ROLE_RESULT || value->kept || !node || count_of(value) != self->count)
        return false;
    return is_op(node, &elements_op) ? terms_in(node) < LONG_RUN : is_view(node) || term_of(node);
}

/* Walks back from the last node. A producer is taken once all its readers have been. */
static cgr_status gather(run *self, const cgr_node *last)
{
    member *waiting = member_for(self, last->results[0]);
    if (!waiting)
        return self->call->error->status;
    while (waiting) {
        member *taken = waiting;
        waiting = taken->next;
        taken->next = self->first;
        self->first = taken;

        const cgr_node *node = taken->value->producer;
        self->node_count += !is_view(node);
        self->operand_count += node->input_count;
        self->term_count += terms_in(node);
        for (size_t i = 0; i < node->input_count; i++) {
            member *operand = member_for(self, node->operands[i]);
            if (!operand)
                return self->call->error->status;
            operand->inside = ++operand->readers == operand->value->reader_count &&
                              can_join(self, operand->value);
            if (operand->inside) {
                operand->next = waiting;
                waiting = operand;
            }
        }
    }
    return CGR_OK;
}

static void list_inputs(run *self, bool full)
{
    for (const member *at = self->first; at; at = at->next) {
        const cgr_node *node = at->value->producer;
        for (size_t i = 0; i < node->input_count; i++) {
            member *operand = member_for(self, node->operands[i]);
            if (operand->inside || operand->index != SIZE_MAX ||
                (count_of(operand->value) == self->count) != full)
                continue;
            operand->index = self->input_count;
            self->inputs[self->input_count++] = operand->value->tensor;
        }
    }
}

static size_t operand_index(const run *self, const cgr_node *node, size_t operand)
{
    return member_for(self, node->operands[operand])->index;
}

static void write_term(run *self, const cgr_node *node)
{
    const term_kind *kind = term_of(node);
    double *term = self->terms + self->written++ * TERM_SIZE;
    term[TERM_KIND] = (double)(kind - term_kinds);
    for (size_t i = 0; i < node->input_count; i++)
        term[TERM_A + i] = (double)operand_index(self, node, i);
    if (kind->form == TERM_PAIR)
        term[TERM_REPEAT] = (double)operand_repeat(node, smaller_operand(node));
    for (size_t i = 0; kind->form == TERM_MAP && i < smaller(node->attribute_count, 2); i++)
        term[TERM_FIRST + i] = node->attributes[i];
}

static void copy_terms(run *self, const cgr_node *node)
{
    size_t start = self->input_count + self->written;
    double *term = self->terms + self->written * TERM_SIZE;
    memcpy(term, node->attributes, node->attribute_count * sizeof *term);
    for (size_t i = 0; i < terms_in(node); i++, term += TERM_SIZE, self->written++) {
        for (size_t field = TERM_A; field <= TERM_B; field++) {
            size_t old = (size_t)term[field];
            term[field] = (double)(old < node->input_count ? operand_index(self, node, old)
                                                           : start + old - node->input_count);
        }
    }
}

static void write_terms(run *self)
{
    for (member *at = self->first; at; at = at->next) {
        const cgr_node *node = at->value->producer;
        if (is_op(node, &elements_op))
            copy_terms(self, node);
        else if (!is_view(node))
            write_term(self, node);
        at->index =
            is_view(node) ? operand_index(self, node, 0) : self->input_count + self->written - 1;
    }
}

static const cgr_nest *rewrite(cgr_call *call, const cgr_node *node)
{
    if (!term_of(node) || !ends_run(node))
        return cgr_none();
    run self = {call, cgr_map_new(call->arena, call->error), .count = count_of(node->results[0])};
    if (!self.members || gather(&self, node))
        return NULL;
    if (self.node_count == 1)
        return cgr_none();

    size_t attribute_count = self.term_count * TERM_SIZE;
    self.inputs = cgr_alloc(call->arena, self.operand_count, sizeof(cgr_tensor *), call->error);
    self.terms = cgr_alloc(call->arena, attribute_count, sizeof *self.terms, call->error);
    if (!self.inputs || !self.terms)
        return NULL;
    list_inputs(&self, true); /* the first gives the size */
    list_inputs(&self, false);
    write_terms(&self);
    return in_place_of(call, node,
                       cgr_emit(call, "elements", (cgr_inputs){self.input_count, self.inputs},
                                (cgr_attributes){attribute_count, self.terms}));
}

const cgr_pass elements_pass =
    CGR_PASS("elements", .help = "Makes one step of a run of element-wise steps",
             .rewrite = rewrite, .late = true);
