/* Translators turn ONNX's operators into steps. Each file of operators/ has a table of them. */
#ifndef ONNX_TRANSLATOR_H
#define ONNX_TRANSLATOR_H

#include "graph.h"
#include "value.h"

/* Lent to a translator for one node. */
typedef struct translation {
    cgr_call *call;
    const node *node;
    int64_t opset;
    const value *const *wires;  /* by index, as far as they are made */
    const value *const *inputs; /* as many as the operator can take; NULL for an omitted one */
    const value **outputs;      /* results after the first, which is returned */
} translation;

#define ANY_NUMBER SIZE_MAX

typedef struct translator {
    const char *name;
    const value *(*translate)(const translation *self);
    size_t fewest_inputs, most_inputs;
    const char *const *attributes; /* any other is refused */
    size_t further_outputs;
    bool shape_only; /* it reads no element of its input */

    /* For a function that serves several operators. */
    const char *op;
    int kind;
} translator;

/* TRANSLATOR("Clip", clip, 1, 3, CGR_NAMES("min", "max")), then any named fields. */
#define TRANSLATOR(name_, function, fewest, most, ...)                                      \
    {                                                                                       \
        .name = name_, .translate = function, .fewest_inputs = fewest, .most_inputs = most, \
        .attributes = __VA_ARGS__                                                           \
    }

/* Each ends with a row of zeros. */
extern const translator activation_translators[], arithmetic_translators[], constant_translators[],
    index_translators[], normalization_translators[], product_translators[],
    recurrent_translators[], reduction_translators[], shape_translators[], window_translators[];

/* NULL if the operator is not supported. */
const translator *translator_find(const Onnx__Node *message);

/* Checks the counts of a node's inputs and outputs, and the names and kinds of its attributes. */
cgr_status translator_check(const node *self, cgr_error *error);

/* Translates the needed nodes. `wires` comes with the graph's inputs, and gets all the rest. */
cgr_status translate_graph(cgr_call *call, const graph *self, const value **wires);

/* NULL if the node lacks it. */
const Onnx__Attribute *attribute_find(const node *self, const char *name);

int64_t attribute_integer(const translation *self, const char *name, int64_t fallback);
double attribute_real(const translation *self, const char *name, double fallback);

/* The index of the attribute's text among the choices; 0 if the node lacks it. */
cgr_status attribute_choice(const translation *self, const char *name, const char *const *choices,
                            size_t *choice);

typedef struct integers {
    bool given;
    size_t count;
    const int64_t *items;
} integers;

integers attribute_integers(const translation *self, const char *name);

/* A list that decides a shape: this input, which must be a constant, or in older opsets the
 * attribute of this name. */
cgr_status read_integers(const translation *self, size_t input, const char *name, integers *list);

/* Such a list as the sizes of a shape. */
cgr_status read_sizes(const translation *self, integers list, cgr_shape *shape);

/* An axis below `rank`, where a negative one counts from the end. */
cgr_status read_axis(const translation *self, int64_t given, size_t rank, size_t *axis);

/* Marks each of such axes, none of which may come twice. */
cgr_status read_axes(const translation *self, integers list, size_t rank,
                     bool marked[CGR_MAX_RANK]);

/* Whether anything reads this output. */
bool wants_output(const translation *self, size_t output);

#endif
