/* What a spec's program does at each run, after the passes. */
#ifndef TESTS_PASSES_STEPS_H
#define TESTS_PASSES_STEPS_H

#include "support/model.h"

#include <cgraph/graph.h>
#include <cgraph/text.h>

/* The names of the ops, but for reshapes and those on constants, with a space between. */
static inline const char *steps_after_passes(const char *spec, size_t batch)
{
    cgr_model *model = load_spec(spec);
    assert_made(model);
    cgr_program *program = cgr_program_new(model, CGR_SIZED(cgr_trace, .batch = batch), &error);
    assert_made(program);
    cgr_text names = {.arena = arena, .error = &error};
    for (const cgr_node *node = cgr_program_graph(program)->first; node; node = node->next)
        if (node->results[0]->role != CGR_ROLE_CONSTANT && !(node->op->flags & CGR_OP_VIEW))
            cgr_text_format(&names, "%s%s", names.size ? " " : "", node->op->name);
    cgr_program_release(program);
    return cgr_text_finish(&names);
}

#define assert_steps(spec, batch, expected) \
    ck_assert_str_eq(steps_after_passes(spec, batch), expected)

#endif
