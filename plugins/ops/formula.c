/* Runs a formula, block by block. A stage is one pass over a block: the kernel that a term's own op
 * would call, or several cheap terms as a chain of links. Stages name their arrays by an index of
 * `places`, a table in the scratch: the inputs, then the output, then buffers of one block. */
#include "formula.h"
#include "map.h"

#include <math.h>
#include <string.h>

enum {
    BLOCK = 1024,             /* elements; eight such arrays fit the first cache */
    LONGEST_LINE = 4 * BLOCK, /* two such arrays do */
    ALIGNED_FLOATS = CGR_ALIGNMENT / sizeof(float),
    MOST_PATTERNS = 16
};

/* A pair whose operand `other` has `size` elements, each for `repeat` of the result's. */
typedef struct rows_stage {
    combine_kernel *kernel;
    size_t other, size, repeat;
    bool swapped;
} rows_stage;

typedef struct stage {
    enum {
        STAGE_LINKS,
        STAGE_MAP,
        STAGE_CAST,
        STAGE_ROWS
    } kind;
    size_t to, from;
    const chain_link *links; /* a map has one too, if further links could follow it */
    union {
        map_plan map;
        convert_kernel *convert;
        rows_stage rows;
    };
} stage;

/* A short row, written out to fill a buffer once for all blocks. */
typedef struct pattern {
    size_t to, from, size;
} pattern;

typedef struct formula_plan {
    follow_kernel *follow;
    size_t input_count, place_count, stage_count, pattern_count;
    size_t block;    /* a multiple of each pattern's size, unless there is only one */
    uint8_t *widths; /* of each input's elements in bytes; 0 for a smaller input */
    stage *stages;
    pattern *patterns;
} formula_plan;

static size_t aligned(size_t bytes)
{
    return round_up(bytes, CGR_ALIGNMENT);
}

static void run_rows(const stage *at, void *const *places, size_t first, size_t count)
{
    const rows_stage *rows = &at->rows;
    const float *x = places[at->from], *other = places[rows->other];
    float *y = places[at->to];
    size_t step = rows->repeat == 1, length = step ? rows->size : rows->repeat;
    size_t skipped = first % length, index = step ? 0 : first / length % rows->size;
    for (size_t done = 0, part; done < count; done += part, skipped = 0) {
        part = smaller(length - skipped, count - done);
        const float *row = other + (step ? skipped : index);
        if (rows->swapped)
            rows->kernel(y + done, row, step, x + done, 1, part);
        else
            rows->kernel(y + done, x + done, 1, row, step, part);
        index = index + 1 < rows->size ? index + 1 : 0;
    }
}

/* Any but one of rows. */
static inline void run_stage(const formula_plan *plan, const stage *at, float *y, const void *x,
                             const void *const *places, size_t count)
{
    if (at->kind == STAGE_LINKS)
        plan->follow(y, x, count, at->links, places);
    else if (at->kind == STAGE_MAP)
        at->map.kernel(y, x, count, at->map.first, at->map.second);
    else
        at->convert(y, x, count);
}

static void run_block(const cgr_step *step, void **places, size_t first, size_t count)
{
    const formula_plan *plan = step->plan;
    for (size_t i = 0; i < plan->input_count; i++)
        memcpy(places + i, &(const void *){(const char *)step->inputs[i] + first * plan->widths[i]},
               sizeof *places);
    places[plan->input_count] = (float *)step->outputs[0] + first;

    for (const stage *at = plan->stages; at < plan->stages + plan->stage_count; at++) {
        if (at->kind == STAGE_ROWS)
            run_rows(at, places, at->rows.size == step->count ? 0 : first, count);
        else
            run_stage(plan, at, places[at->to], places[at->from], (const void *const *)places,
                      count);
    }
}

static void write_pattern(float *y, const float *row, size_t size, size_t count)
{
    memcpy(y, row, size * sizeof *y);
    for (; size < count; size *= 2)
        memcpy(y + size, y, smaller(size, count - size) * sizeof *y);
}

cgr_status run_formula(const cgr_step *step)
{
    const formula_plan *plan = step->plan;
    void **places = step->scratch;
    char *buffer = (char *)step->scratch + aligned(plan->place_count * sizeof *places);
    for (size_t i = plan->input_count + 1; i < plan->place_count; i++) {
        places[i] = buffer;
        buffer += aligned(plan->block * sizeof(float));
    }
    for (const pattern *at = plan->patterns; at < plan->patterns + plan->pattern_count; at++)
        write_pattern(places[at->to], step->inputs[at->from], at->size, plan->block);

    cgr_range own = cgr_step_share(step, step->count, plan->block);
    for (size_t first = own.first; first < own.end; first += plan->block)
        run_block(step, places, first, smaller(plan->block, own.end - first));
    return CGR_OK;
}

/* Without blocks or buffers: each stage after the first works on the output, in place. */
static cgr_status run_line(const cgr_step *step)
{
    const formula_plan *plan = step->plan;
    const void *x = step->inputs[plan->stages->from];
    float *y = step->outputs[0];
    for (const stage *at = plan->stages; at < plan->stages + plan->stage_count; at++, x = y)
        run_stage(plan, at, y, x, step->inputs, step->count);
    return CGR_OK;
}

/* The output may be the first input, so only the first stage may read that. */
static bool is_line(const formula_plan *plan)
{
    for (size_t i = 0; i < plan->stage_count; i++) {
        const stage *at = &plan->stages[i];
        if (at->kind == STAGE_ROWS || (i && at->from != at[-1].to))
            return false;
        for (const chain_link *link = at->links; link && link->kind; link++)
            if ((link->kind & LINK_PAIRS) &&
                (link->operand >= plan->input_count || (i && link->operand == 0)))
                return false;
    }
    return true;
}

typedef struct planned_value {
    size_t place, readers; /* that are still to come */
    size_t next_free;      /* the value whose buffer was freed before this one's, or 0 */
} planned_value;

typedef struct planner {
    cgr_setup *setup;
    formula_plan plan;
    planned_value *values;
    size_t value;  /* that is being planned */
    size_t free;   /* the last value whose buffer is free, or 0 */
    size_t period; /* of all patterns together */
    chain_link *next_link;
} planner;

static size_t common_multiple(size_t a, size_t b)
{
    size_t multiple = a;
    while (multiple % b && multiple <= BLOCK)
        multiple += a;
    return multiple;
}

static stage *add_stage(planner *self, stage next, size_t operand)
{
    next.from = self->values[operand].place;
    self->plan.stages[self->plan.stage_count] = next;
    return &self->plan.stages[self->plan.stage_count++];
}

/* Whether a link on this value can go at the end of the last stage. */
static bool extends(const planner *self, size_t operand)
{
    const formula_plan *plan = &self->plan;
    return plan->stage_count && plan->stages[plan->stage_count - 1].links &&
           operand + 1 == self->value && self->values[operand].readers == 1;
}

/* A zeroed link is left after each chain, to end it. `alone` is the stage if it starts one. */
static void add_link(planner *self, chain_link link, size_t operand, stage alone)
{
    if (extends(self, operand))
        self->plan.stages[self->plan.stage_count - 1].kind = STAGE_LINKS;
    else
        add_stage(self, alone, operand)->links = ++self->next_link;
    *self->next_link++ = link;
}

static cgr_status plan_map(planner *self, const double *term)
{
    const term_kind *kind = kind_of_term(term);
    const cgr_shape *input = self->setup->node->outputs;
    const cgr_node map = node_of_map(term, self->setup->node->outputs, &input);
    cgr_setup own = *self->setup;
    own.node = &map;
    if (kind->op->prepare(&own))
        return own.error->status;

    const stage alone = {.kind = STAGE_MAP, .map = *(const map_plan *)own.plan};
    chain_link link = {kind->link, .first = alone.map.first, alone.map.second};
    if (alone.map.kernel == choose_kernels(false)->activate[CGR_RELU])
        link = (chain_link){LINK_CLIP, .first = 0, INFINITY};
    if (link.kind)
        add_link(self, link, (size_t)term[TERM_A], alone);
    else
        add_stage(self, alone, (size_t)term[TERM_A]);
    return CGR_OK;
}

/* The place of a pattern for this input, or 0 if there is no room. */
static size_t add_pattern(planner *self, size_t input, size_t size)
{
    formula_plan *plan = &self->plan;
    size_t period = common_multiple(self->period, size);
    if (period > BLOCK / 2 || plan->pattern_count == MOST_PATTERNS)
        return 0;
    self->period = period;
    plan->patterns[plan->pattern_count++] = (pattern){plan->place_count, input, size};
    return plan->place_count++;
}

static void plan_pair(planner *self, const double *term)
{
    const cgr_node *node = self->setup->node;
    size_t a = (size_t)term[TERM_A], b = (size_t)term[TERM_B], count = value_count(node, 0);
    bool swapped = value_count(node, a) != count || extends(self, b);
    size_t operand = swapped ? b : a, other = swapped ? a : b, size = value_count(node, other);
    size_t repeat = size == count ? 1 : size == 1 ? count : (size_t)term[TERM_REPEAT];
    size_t place = self->values[other].place;

    arithmetic kind = *(const arithmetic *)kind_of_term(term)->op->data;
    bool links = (1U << kind) & LINK_PAIRS;
    if (links && size != count && size != 1) {
        size_t written = repeat == 1 ? add_pattern(self, other, size) : 0;
        links = written != 0;
        place = written ? written : place;
    }
    if (links) {
        unsigned flags = (swapped ? LINK_SWAPPED : 0) | (size == 1 ? LINK_LONE : 0);
        add_link(self, (chain_link){1U << kind | flags, .operand = place}, operand,
                 (stage){.kind = STAGE_LINKS});
        return;
    }
    rows_stage rows = {choose_kernels(self->setup->reference)->combine[kind], place, size, repeat,
                       swapped};
    add_stage(self, (stage){.kind = STAGE_ROWS, .rows = rows}, operand);
}

static size_t operand_count(const double *term)
{
    return kind_of_term(term)->form == TERM_PAIR ? 2 : 1;
}

/* Any stage may write over an array that it is the last to read. */
static void place_result(planner *self, const double *term, bool last)
{
    formula_plan *plan = &self->plan;
    for (size_t i = 0; i < operand_count(term); i++) {
        size_t operand = (size_t)term[TERM_A + i];
        if (--self->values[operand].readers == 0 && operand >= plan->input_count) {
            self->values[operand].next_free = self->free;
            self->free = operand;
        }
    }
    const planned_value *freed = &self->values[self->free];
    size_t place = last ? plan->input_count : self->free ? freed->place : plan->place_count++;
    self->free = freed->next_free;
    plan->stages[plan->stage_count - 1].to = self->values[self->value++].place = place;
}

static cgr_status plan_terms(planner *self, const cgr_node *node)
{
    const double *end = node->attributes + node->attribute_count;
    for (const double *term = node->attributes; term < end; term += TERM_SIZE)
        for (size_t i = 0; i < operand_count(term); i++)
            self->values[(size_t)term[TERM_A + i]].readers++;

    const kernel_table *kernels = choose_kernels(self->setup->reference);
    for (const double *term = node->attributes; term < end; term += TERM_SIZE) {
        size_t a = (size_t)term[TERM_A];
        if (kind_of_term(term)->form == TERM_PAIR)
            plan_pair(self, term);
        else if (kind_of_term(term)->form == TERM_CAST)
            add_stage(self, (stage){.kind = STAGE_CAST}, a)->convert =
                converter(kernels, node->inputs[a]->dtype);
        else if (plan_map(self, term))
            return self->setup->error->status;
        place_result(self, term, term + TERM_SIZE == end);
    }
    return CGR_OK;
}

static cgr_status start_plan(planner *self, const cgr_node *node)
{
    cgr_arena *arena = self->setup->arena;
    cgr_error *error = self->setup->error;
    formula_plan *plan = &self->plan;
    size_t terms = node->attribute_count / TERM_SIZE;
    plan->input_count = self->value = node->input_count;
    plan->place_count = node->input_count + 1;
    plan->widths = cgr_alloc(arena, node->input_count, sizeof *plan->widths, error);
    plan->stages = cgr_alloc(arena, terms, sizeof *plan->stages, error);
    plan->patterns = cgr_alloc(arena, smaller(terms, MOST_PATTERNS), sizeof(pattern), error);
    self->next_link = cgr_alloc(arena, 2 * terms + 1, sizeof *self->next_link, error);
    self->values = cgr_alloc(arena, node->input_count + terms, sizeof *self->values, error);
    if (!plan->widths || !plan->stages || !plan->patterns || !self->next_link || !self->values)
        return CGR_ERROR_MEMORY;
    for (size_t i = 0; i < node->input_count; i++) {
        self->values[i].place = i;
        if (value_count(node, i) == value_count(node, 0))
            plan->widths[i] = (uint8_t)cgr_dtype_size(node->inputs[i]->dtype);
    }
    return CGR_OK;
}

cgr_status prepare_formula(cgr_setup *setup)
{
    size_t count = value_count(setup->node, 0);
    if (count == 0)
        return CGR_OK;
    planner self = {setup, {.follow = choose_kernels(setup->reference)->follow}, .period = 1};
    formula_plan *plan = &self.plan;
    if (start_plan(&self, setup->node) || plan_terms(&self, setup->node))
        return setup->error->status;

    size_t whole = common_multiple(self.period, ALIGNED_FLOATS),
           unit = whole <= BLOCK ? whole : self.period;
    plan->block = count <= BLOCK ? count : BLOCK / unit * unit;
    cgr_setup_divide(setup, count / plan->block,
                     (double)count * (double)plan->stage_count * ELEMENT_WORK);
    if (setup->parts == 1 && (plan->stage_count == 1 || count <= LONGEST_LINE) && is_line(plan))
        setup->run = run_line;
    else
        setup->scratch_size =
            aligned(plan->place_count * sizeof(void *)) +
            (plan->place_count - plan->input_count - 1) * aligned(plan->block * sizeof(float));
    return keep_plan(setup, plan, sizeof *plan);
}
