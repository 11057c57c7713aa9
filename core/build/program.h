/* The inside of a program, and the stages of making one. */
#ifndef CORE_BUILD_PROGRAM_H
#define CORE_BUILD_PROGRAM_H

#include "build/builder.h"

struct cgr_program {
    cgr_arena *arena;
    cgr_model *model;
    uint64_t seed;
    cgri_steps steps;

    /* Nests of tensors whose symbols are values. */
    const cgr_nest *inputs, *outputs, *state;
    const cgri_state *states;

    /* A session's memory: the blocks, then the scratch. */
    size_t block_bytes, scratch_bytes;
};

/* Calls methods to fill a builder, and returns what the program is to give. */
typedef const cgr_nest *cgri_tracer(cgri_builder *builder, void *user);

/* New. Traces, runs the passes and plans memory, under the model's lock. */
cgr_program *cgri_program_build(cgr_model *model, const cgr_trace *trace, cgri_tracer *tracer,
                                void *user, cgr_error *error);

/* The nest with new tensors that are shapes alone. */
const cgr_nest *cgri_outline(cgri_builder *builder, const cgr_nest *nest);

/* Makes an outline the program's input: the same nest, of values. */
const cgr_nest *cgri_trace_input(cgri_builder *builder, const cgr_nest *outline);

/* Calls a model's method, and collapses its result. */
const cgr_nest *cgri_trace_model(cgri_builder *builder, const cgr_model *model, const char *method,
                                 const cgr_nest *input);

/* The value, or a copy of it, as a step's own result that outlasts the run. NULL passes through. */
cgri_value *cgri_keep(cgri_builder *builder, cgri_value *value);

/* Does so for the next value of each state in a list. */
cgr_status cgri_keep_updates(cgri_builder *builder, cgri_state *states);

/* open.c: cgr_model_new, with all paths below `scope`. */
cgr_model *cgri_model_scoped(cgr_registry *registry, const cgr_nest *spec, const char *scope,
                             cgr_error *error);

/* Two nests agree in structure, dtypes and sizes. Never allocates. */
cgr_status cgri_match_shapes(const cgr_nest *expected, const cgr_nest *given, cgr_error *error);

#endif
