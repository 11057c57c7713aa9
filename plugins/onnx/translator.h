/* Translators turn ONNX's operators into steps. Each file of operators/ has a table of them. */
#ifndef ONNX_TRANSLATOR_H
#define ONNX_TRANSLATOR_H

#include "node.h"

typedef struct frame frame;

/* Lent to a translator for one node. Its tensors have ONNX's axes, none of them outer. */
typedef struct translation {
    cgr_call *call;
    const node *node;
    int64_t opset;
    const cgr_tensor *const *inputs; /* as many as the operator can take; NULL for an omitted one */
    const cgr_tensor **outputs;      /* results after the first, which is returned */
    frame *frame;                    /* see trace.h */
} translation;

/* What an attribute holds, by ONNX's numbers. */
typedef enum attribute_kind {
    ATTRIBUTE_REAL = 1,
    ATTRIBUTE_INTEGER,
    ATTRIBUTE_TEXT,
    ATTRIBUTE_TENSOR,
    ATTRIBUTE_GRAPH,
    ATTRIBUTE_REALS,
    ATTRIBUTE_INTEGERS,
    ATTRIBUTE_TEXTS
} attribute_kind;

typedef struct attribute_rule {
    attribute_kind kind;
    const char *name;
    bool required;
} attribute_rule;

/* TAKES(REAL("alpha"), INTEGER("axis", .required = true)) */
#define TAKES(...) ((const attribute_rule[]){__VA_ARGS__, {0}})
#define REAL(...) RULE(ATTRIBUTE_REAL, __VA_ARGS__)
#define INTEGER(...) RULE(ATTRIBUTE_INTEGER, __VA_ARGS__)
#define TEXT(...) RULE(ATTRIBUTE_TEXT, __VA_ARGS__)
#define TENSOR(...) RULE(ATTRIBUTE_TENSOR, __VA_ARGS__)
#define GRAPH_OF(...) RULE(ATTRIBUTE_GRAPH, __VA_ARGS__)
#define REALS(...) RULE(ATTRIBUTE_REALS, __VA_ARGS__)
#define INTEGERS(...) RULE(ATTRIBUTE_INTEGERS, __VA_ARGS__)
#define TEXTS(...) RULE(ATTRIBUTE_TEXTS, __VA_ARGS__)
#define RULE(kind_, ...)                   \
    {                                      \
        .kind = kind_, .name = __VA_ARGS__ \
    }

#define ANY_NUMBER SIZE_MAX

typedef struct translator {
    const char *name;
    const cgr_tensor *(*translate)(const translation *self);
    size_t fewest_inputs, most_inputs;
    const attribute_rule *attributes; /* any other is refused */
    size_t further_outputs;
    size_t omissible; /* with any number of inputs: how many of the first may be omitted */

    /* The first and last opset that this row serves; 0 is no bound. */
    int64_t since, until;

    /* Optional: work that is done once for the model, on a node that has been checked. It may leave
     * something in the node's `loaded`. */
    cgr_status (*load)(cgr_load *load, onnx_file *file, node *self);

    /* For a function that serves several operators. */
    const char *op;
    int kind;
} translator;

/* TRANSLATOR("Clip", clip, 1, 3, TAKES(REAL("min"), REAL("max"))), then any named fields. */
#define TRANSLATOR(name_, function, fewest, most, ...)                                      \
    {                                                                                       \
        .name = name_, .translate = function, .fewest_inputs = fewest, .most_inputs = most, \
        .attributes = __VA_ARGS__                                                           \
    }

/* Each ends with a row of zeros. */
extern const translator activation_translators[], arithmetic_translators[], constant_translators[],
    index_translators[], normalization_translators[], product_translators[],
    recurrent_translators[], reduction_translators[], shape_translators[], window_translators[];
extern const translator attention_translators[], coordinate_translators[], counting_translators[],
    einsum_translators[], resize_translators[], padding_translators[];
extern const translator logic_translators[], random_translators[], rank_translators[];
extern const translator cast_translators[], quantized_translators[];

extern const translator branch_translators[], loop_translators[];

/* For a node that calls one of the model's functions. */
extern const translator function_translator;

/* One of those tables; NULL after the last. */
const translator *translator_family(size_t index);

/* NULL if the operator is not supported in this opset. */
const translator *translator_find(const Onnx__Node *message, int64_t opset);

/* Checks the counts of a node's inputs and outputs, and the names and kinds of its attributes. */
cgr_status translator_check(const node *self, cgr_error *error);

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

/* The attribute "dtype", as its carrier. `dtype` comes with the default. */
cgr_status attribute_dtype(const translation *self, cgr_dtype *dtype);

/* The number in this input if it is a float32 constant of one element, and else NaN. An omitted
 * input leaves `number` alone. */
cgr_status read_number(const translation *self, size_t input, double *number);

/* A list as the sizes of a shape, which must fit the memory limit. */
cgr_status read_sizes(const translation *self, integers list, cgr_dtype dtype, cgr_shape *shape);

/* This input, which must have one element of this dtype, with rank 0. It need not be constant. */
const cgr_tensor *read_scalar(const translation *self, size_t input, const char *name,
                              cgr_dtype dtype);

/* For a result that may be far larger than the inputs: sets a size that was worked out without
 * overflow, and then checks the whole against the memory limit. */
cgr_status set_size(const translation *self, cgr_shape *shape, size_t axis, double size);
cgr_status check_room(const translation *self, const cgr_shape *shape);

/* An axis below `rank`, where a negative one counts from the end. */
cgr_status read_axis(const translation *self, int64_t given, size_t rank, size_t *axis);

/* Marks each of such axes, none of which may come twice. */
cgr_status read_axes(const translation *self, integers list, size_t rank,
                     bool marked[CGR_MAX_RANK]);

/* Whether anything reads this output. */
bool wants_output(const translation *self, size_t output);

#endif
