/* A model as a table with a row for each component, and one more for each that has parts. */
#include "survey.h"
#include "table.h"

static table table_of(const survey *self, size_t columns)
{
    return (table){self->context->arena, self->context->error, columns, NULL, 0, false};
}

static const char *path_of(const survey_entry *entry)
{
    return entry->parent ? cgr_component_path(entry->component) : "(root)";
}

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static cgr_status print_components(const survey *self, bool counted)
{
    table rows = table_of(self, self->traced ? 5U : counted ? 3U : 2U);
    TABLE_ADD(&rows, "PATH", "TYPE", self->traced ? "INPUT" : "PARAMETERS", "OUTPUT", "PARAMETERS");
    for (const survey_entry *entry = self->entries; entry < self->entries + self->count; entry++) {
        const char *count = entry->parameters || entry->input
                                ? cgr_format(rows.arena, rows.error, "%10zu", entry->parameters)
                                : "         -";
        TABLE_ADD(&rows, path_of(entry), cgr_component_type(entry->component)->name,
                  self->traced ? or_dash(entry->input) : count, or_dash(entry->output), count);
    }
    return table_print(&rows);
}

static cgr_status print_parts(const survey *self, const survey_entry *entry)
{
    table rows = table_of(self, 4);
    putchar('\n');
    TABLE_ADD(&rows, cgr_format(rows.arena, rows.error, "INSIDE %s", path_of(entry)), "INPUT",
              "OUTPUT", "WEIGHTS");
    for (size_t i = 0; i < cgr_map_size(entry->parts); i++) {
        survey_part *part = cgr_map_get(entry->parts, cgr_map_keys(entry->parts)[i]);
        TABLE_ADD(&rows, part->label, part->input.size ? cgr_text_finish(&part->input) : "-",
                  part->output, cgr_text_finish(&part->weights));
    }
    return table_print(&rows);
}

cgr_status survey_print_table(const survey *self)
{
    bool counted = self->traced || self->entries->parameters > 0;
    if (print_components(self, counted))
        return self->context->error->status;
    for (const survey_entry *entry = self->entries; entry < self->entries + self->count; entry++)
        if (entry->parts && print_parts(self, entry))
            return self->context->error->status;
    if (!self->traced)
        printf("\nShapes%s need an input space: see --input-space.\n",
               counted ? "" : " and parameter counts");
    return CGR_OK;
}
