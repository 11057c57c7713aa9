/* One row for each node of a program's graph that takes time in a run. */
#include "steps.h"
#include "table.h"

#include <cgraph/graph.h>

enum {
    MOST_LISTED = 6
};

static const char *shapes_of(const table *rows, const cgr_value *const *values, size_t count)
{
    cgr_text text = {.arena = rows->arena, .error = rows->error};
    while (count && !values[count - 1])
        count--;
    for (size_t i = 0; i < count && i < MOST_LISTED; i++)
        cgr_text_format(&text, "%s%s", i ? ", " : "",
                        values[i] ? cgr_shape_label(cgr_tensor_shape(values[i]->tensor)).text
                                  : "none");
    if (count > MOST_LISTED)
        cgr_text_format(&text, ", %zu more", count - MOST_LISTED);
    return count ? cgr_text_finish(&text) : "-";
}

static const char *origin_of(const table *rows, const cgr_node *node)
{
    const char *place = node->place[0] || node->label ? node->place : "(root)";
    return cgr_format(rows->arena, rows->error, "%s%s%s", place,
                      place[0] && node->label ? ": " : "", node->label ? node->label : "");
}

cgr_status steps_print(const command_context *context, const cgr_program *program)
{
    table rows = {.arena = context->arena, .error = context->error, .columns = 5};
    TABLE_ADD(&rows, "STEP", "OP", "OPERANDS", "RESULTS", "FROM");
    for (const cgr_node *node = cgr_program_graph(program)->first; node; node = node->next)
        if (node->results[0]->role != CGR_ROLE_CONSTANT && !(node->op->flags & CGR_OP_VIEW))
            TABLE_ADD(&rows, cgr_format(rows.arena, rows.error, "%4zu", rows.count), node->op->name,
                      shapes_of(&rows, node->operands, node->input_count),
                      shapes_of(&rows, node->results, node->output_count), origin_of(&rows, node));
    return table_print(&rows);
}
