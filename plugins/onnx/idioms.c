/* Functions that exporters spell out in several nodes, and that one step computes. */
#include "fuse.h"

#include <math.h>
#include <string.h>

/* An operator with its operands, or a leaf. */
typedef struct pattern {
    const char *operation;
    const struct pattern *first, *second;
    double number; /* of a leaf: the constant that it must be */
} pattern;

#define NODE(name, ...) (&(const pattern){.operation = name, .first = __VA_ARGS__})
#define PAIR(name, a, b) NODE(name, a, .second = b)
#define NUMBER(n) (&(const pattern){.number = n})

/* Leaves that stand for the function's argument, and for any lone constant. */
static const pattern argument, epsilon;

#define X (&argument)
#define HALF NUMBER(0.5)
#define ERF_PLUS_1 PAIR("Add", NODE("Erf", PAIR("Div", X, NUMBER(M_SQRT2))), NUMBER(1))
#define CENTERED PAIR("Sub", X, NODE("ReduceMean", X))
#define DEVIATION(square) NODE("Sqrt", PAIR("Add", NODE("ReduceMean", square), &epsilon))

static const struct idiom {
    const pattern *pattern;
    cgr_activation activation; /* linear for layer normalisation */
} idioms[] = {
    {PAIR("Mul", X, NODE("Sigmoid", X)), CGR_SWISH},
    {PAIR("Mul", PAIR("Mul", X, ERF_PLUS_1), HALF), CGR_GELU},
    {PAIR("Mul", PAIR("Mul", X, HALF), ERF_PLUS_1), CGR_GELU},
    {PAIR("Mul", PAIR("Mul", HALF, ERF_PLUS_1), X), CGR_GELU},
    {PAIR("Div", CENTERED, DEVIATION(PAIR("Pow", CENTERED, NUMBER(2)))), CGR_LINEAR},
    {PAIR("Div", CENTERED, DEVIATION(PAIR("Mul", CENTERED, CENTERED))), CGR_LINEAR},
};

typedef struct match {
    const value *const *wires;
    const value *x;
    double epsilon;
    size_t rank; /* the highest among the constants, which broadcasting gives to the result */
} match;

static bool node_matches(match *found, const pattern *wanted, const node *candidate);

static bool is_last_axis_reduced(const cgr_shape *before, const cgr_shape *after)
{
    cgr_shape reduced = *before;
    if (!reduced.rank)
        return false;
    reduced.dims[reduced.rank - 1] = 1;
    return cgr_shape_equal(&reduced, after);
}

static bool wire_matches(match *found, const pattern *wanted, const wire *candidate)
{
    const value *given = found->wires[candidate->index];
    if (wanted == &argument) {
        found->x = found->x ? found->x : given;
        return found->x == given;
    }
    if (wanted->operation) {
        const node *source = candidate->source;
        return source && node_matches(found, wanted, source) &&
               (strcmp(wanted->operation, "ReduceMean") != 0 ||
                is_last_axis_reduced(&found->wires[source->inputs[0]->index]->shape,
                                     &given->shape));
    }
    double number = value_number(given);
    found->rank = given->shape.rank > found->rank ? given->shape.rank : found->rank;
    if (wanted != &epsilon)
        return (float)number == (float)wanted->number;
    found->epsilon = number;
    return number > 0 && isfinite(number);
}

static bool node_matches(match *found, const pattern *wanted, const node *candidate)
{
    const char *name = wanted->operation;
    if (strcmp(candidate->translator->name, name) != 0)
        return false;
    size_t ways = strcmp(name, "Add") == 0 || strcmp(name, "Mul") == 0 ? 2 : 1;
    for (size_t first = 0; first < ways; first++) {
        match attempt = *found;
        if (wire_matches(&attempt, wanted->first, candidate->inputs[first]) &&
            (!wanted->second ||
             wire_matches(&attempt, wanted->second, candidate->inputs[1 - first]))) {
            *found = attempt;
            return true;
        }
    }
    return false;
}

bool translate_idiom(const translation *self, const value **result)
{
    for (const struct idiom *each = idioms; each < idioms + CGR_COUNT(idioms); each++) {
        match found = {.wires = self->wires};
        if (!node_matches(&found, each->pattern, self->node) || !found.x ||
            found.rank > found.x->shape.rank)
            continue;
        *result = each->activation == CGR_LINEAR
                      ? fuse_layer_norm(self->call, found.x, found.epsilon)
                      : fuse_activation(self->call, found.x, each->activation, 0, 2);
        return true;
    }
    return false;
}
