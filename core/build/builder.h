/* The state of building one program: a graph of values and steps, and the calls under way. */
#ifndef CORE_BUILD_BUILDER_H
#define CORE_BUILD_BUILDER_H

#include "model/model.h"

#include <cgraph/program.h>

typedef enum cgri_origin {
    CGRI_INPUT,
    CGRI_STATE,
    CGRI_RESULT, /* of a step */
    CGRI_CONSTANT,
    CGRI_PARAMETER
} cgri_origin;

/* The record behind a tensor that methods pass around. */
typedef struct cgri_value {
    const cgr_tensor *tensor;
    cgri_origin origin;
    size_t bytes;
    struct cgri_value *storage; /* whose memory it uses: itself, unless it is a view */
    void *address;              /* unless it lies in a session's memory */
    cgri_parameter *parameter;
    struct cgri_state *state;

    /* The gradient pass. */
    bool varies; /* with a trainable parameter */
    const cgr_tensor *gradient;

    /* The memory plan. */
    bool needed;
    bool kept;       /* read after the last step */
    size_t last_use; /* the index of the last step that touches it */
    struct cgri_block *block;
} cgri_value;

/* Memory in a session, which values whose lives do not overlap share. */
typedef struct cgri_block {
    size_t offset, bytes;
    struct cgri_block *next, *next_free;
} cgri_block;

typedef struct cgri_step {
    cgr_node node;
    const cgr_op *op;
    cgri_value **inputs; /* NULL for an absent one */
    cgri_value **outputs;
    const cgr_component *component;
    uint64_t stream; /* of random numbers */
    bool live;

    /* What `prepare` chose. */
    cgr_run *run, *join;
    const void *plan;
    size_t scratch_size; /* of each part, a multiple of CGR_ALIGNMENT */
    size_t parts;
} cgri_step;

typedef struct cgri_steps {
    cgri_step **items;
    size_t count;
} cgri_steps;

typedef struct cgri_state {
    struct cgri_state *next;
    const char *place, *name;
    size_t batch_axis;
    const char *advice; /* if the batch axis is unknown */
    const cgri_value *value;
    cgri_value *update; /* NULL if it never changes */
} cgri_state;

/* A packed copy that this build hung on a parameter, and must take off again if it fails. */
typedef struct cgri_addition {
    struct cgri_addition *earlier;
    cgri_parameter *parameter;
} cgri_addition;

/* Who returned the latest result, for the message if the next method cannot take it. */
typedef struct cgri_giver {
    const cgr_nest *result;
    const cgr_component *component;
    const cgr_method *method;
} cgri_giver;

/* Where the tensors live whose paths start with "$": they are a trainer's, not the model's. */
typedef struct cgri_annex {
    cgr_arena *arena;
    cgr_map *parameters; /* one that is not `used` is left from a build that failed */
} cgri_annex;

typedef struct cgri_builder {
    cgr_model *model;
    cgr_arena *arena; /* becomes the program's */
    cgr_error *error;
    cgr_trace trace;
    bool training;
    const cgri_annex *annex;
    struct cgri_update *update; /* while an optimizer is called */

    /* Set while wiring is checked: by index, which components have been called. */
    bool *checked;
    const cgr_tensor *placeholder;

    size_t calls;
    const cgr_nest *input;
    cgri_giver giver;
    bool failed;  /* something that a method asked for went wrong */
    bool located; /* the error already says where */

    cgri_steps steps;
    cgri_state *states;
    cgr_map *uses; /* by place and name: how often a state or random stream was asked for */
    size_t bytes;  /* of all that counts toward the memory limit and that the model does not hold */

    /* What the model gets on success. */
    cgr_arena *store;
    size_t stored_bytes;
    cgr_map *parameters; /* by path: the value of each one in use */
    cgri_addition *additions;
} cgri_builder;

/* One call of a method. */
typedef struct cgri_frame {
    cgr_call call; /* first, so that a lent call leads back here */
    cgri_builder *builder;
    struct cgri_frame *parent;
    const cgr_component *component; /* perhaps a ref */
    const cgr_method *method;
    const char *place; /* once someone has asked */
    bool delegated;
    const cgri_step *forward; /* in a call of an op's `gradient`, which has no method */
} cgri_frame;

static inline cgri_frame *cgri_frame_of(cgr_call *call)
{
    return (cgri_frame *)call;
}

static inline size_t cgri_aligned(size_t bytes)
{
    return (bytes + CGR_ALIGNMENT - 1) / CGR_ALIGNMENT * CGR_ALIGNMENT;
}

/* dispatch.c: calls a method from outside any other. */
const cgr_nest *cgri_dispatch(cgri_builder *builder, const cgr_component *component,
                              const char *method, const cgr_nest *value);

/* The path of this use of the component, which differs from its own below a ref. */
const char *cgri_frame_place(cgri_frame *frame);

/* Tells the observer, if there is one. */
cgr_status cgri_observe(cgri_frame *frame, enum cgr_event_kind kind, const char *name,
                        const cgr_nest *input, const cgr_nest *output);

/* bind.c: spreads two groups over the method's parameters; `room` spares most an allocation.
 * `value` is what the groups came from. A failure is located. */
enum {
    CGRI_FEW_ARGUMENTS = 8
};
typedef struct cgri_groups {
    const cgr_nest *value;
    const cgr_nest *const *positional;
    size_t count;
    const cgr_nest *keywords; /* a dict, or NULL */
} cgri_groups;
cgr_status cgri_bind(cgri_frame *frame, const cgri_groups *groups,
                     const cgr_nest *room[static CGRI_FEW_ARGUMENTS]);

/* check.c: checks the wiring of a model that has no input yet. */
cgr_status cgri_check_wiring(cgr_model *model, cgr_error *error);

/* The result that a method's declarations promise. */
const cgr_nest *cgri_declared_result(const cgri_builder *builder, const cgr_method *method);

/* value.c: a value for a tensor that is new and a shape alone; NULL passes through. */
cgri_value *cgri_value_new(cgri_builder *builder, const cgr_tensor *tensor, cgri_origin origin);
cgri_value *cgri_value_shaped(cgri_builder *builder, const cgr_shape *shape, cgri_origin origin);

/* A constant of zeros, whose address may be written before anyone reads it. */
cgri_value *cgri_constant_new(cgri_builder *builder, const cgr_shape *shape);

/* The value behind any tensor that a method holds. */
cgri_value *cgri_value_of(cgri_builder *builder, const cgr_nest *tensor);

/* Counts bytes toward the memory limit. */
cgr_status cgri_charge(cgri_builder *builder, size_t bytes);

/* Notes that a request of a method failed, and passes its result on. */
const cgr_nest *cgri_outcome(cgri_builder *builder, const cgr_nest *result);

/* emit.c: cgr_emit, for an op that may be in no registry. */
const cgr_nest *cgri_emit(cgri_frame *frame, const cgr_op *op, cgr_inputs inputs,
                          cgr_attributes attributes);

/* step.c */
cgr_status cgri_steps_add(cgri_builder *builder, cgri_steps *steps, cgri_step *step);

/* A step of the core's own, from one value to another. */
cgri_step *cgri_step_between(cgri_builder *builder, const cgr_op *op, cgri_value *input,
                             cgri_value *output, const cgr_component *component);

/* Both copy bytes. The first becomes a view unless passes are off. */
extern const cgr_op cgri_reshape_op, cgri_copy_op;

/* prepare.c: has the op choose its code. Steps that must run before it are added to `before`, which
 * is NULL for one that runs now. */
cgr_status cgri_prepare(cgri_builder *builder, cgri_step *step, cgri_steps *before);

/* Runs a step on constants now. */
cgr_status cgri_fold(cgri_builder *builder, cgri_step *step);

/* store.c: memory that will be the model's. */
void *cgri_store(cgri_builder *builder, size_t bytes);

/* The parameter at a path that lives as long as the build, made if there is none yet. */
cgri_value *cgri_parameter_value(cgri_builder *builder, const char *path, const cgr_shape *shape,
                                 const cgr_initializer *initializer);

/* Hands the model all that the build made for it, or takes all back. */
cgr_status cgri_store_commit(cgri_builder *builder);
void cgri_store_abandon(cgri_builder *builder);

/* state.c: how many times this place has asked for this name before, or SIZE_MAX on failure. */
size_t cgri_count_use(cgri_frame *frame, const char *name);

/* The state's tensors, as a dict by place of dicts by name. */
const cgr_nest *cgri_state_nest(cgri_builder *builder);

/* passes.c: drops what no kept value needs, turns reshapes into views, and prepares the rest. */
cgr_status cgri_run_passes(cgri_builder *builder);

/* plan.c: gives each value in a session its block, and tells how many bytes they take. */
cgr_status cgri_plan_memory(cgri_builder *builder, const cgr_nest *inputs, const cgr_nest *state,
                            size_t *bytes);

#endif
