/* A model as a Graphviz picture: its looks, and labels that show users' text as it was written. */
#include "dot.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_LABEL_BYTES = 80
};

static const char preamble[] =
    "digraph model {\n"
    "  graph [fontname=Helvetica, fontsize=10, labeljust=l, style=rounded, color=\"#8a94a0\",\n"
    "         nodesep=0.35, ranksep=0.3];\n"
    "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"rounded,filled\",\n"
    "        color=\"#5b6673\", fillcolor=\"#dce9f7\", height=0.35];\n"
    "  edge [fontname=Helvetica, fontsize=9, color=\"#5b6673\", arrowsize=0.7];\n";

static const char *const styles[] = {
    [DOT_LAYER] = "",
    [DOT_ROUTER] = ", style=\"rounded,dashed\"",
    [DOT_STEP] = ", shape=ellipse, fillcolor=\"#eeeeee\"",
    [DOT_INPUT] = ", shape=ellipse, fillcolor=\"#dff2dc\"",
    [DOT_OUTPUT] = ", shape=ellipse, fillcolor=\"#fbe8cf\"",
};

/* Undoes the escapes of a path, and applies those of a label, where "&" starts an entity. */
static void add_escaped(cgr_text *text, const char *path)
{
    for (const char *next = path; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        if (next - path >= MAX_LABEL_BYTES && (byte & 0xc0) != 0x80) {
            cgr_text_format(text, "...");
            return;
        }
        if (byte == '~' && (next[1] == '0' || next[1] == '1'))
            cgr_text_add(text, *++next == '0' ? "~" : "/", 1);
        else if (byte == '"' || byte == '\\')
            cgr_text_format(text, "\\%c", byte);
        else if (byte == '&')
            cgr_text_format(text, "&amp;");
        else if (byte == '\n')
            cgr_text_format(text, "\\n");
        else if (iscntrl(byte))
            cgr_text_format(text, "\\\\x%02x", byte);
        else
            cgr_text_add(text, next, 1);
    }
}

static void add_title(cgr_text *text, const char *place, const survey_entry *entry)
{
    const char *slash = strrchr(place, '/');
    const char *scope = slash ? slash + 1 : place;
    const char *type = cgr_component_type(entry->component)->name;
    bool named = *scope && strcmp(scope, type) != 0;
    add_escaped(text, named ? scope : type);
    if (named) {
        cgr_text_format(text, " (");
        add_escaped(text, type);
        cgr_text_format(text, ")");
    }
}

static void indent(dot *self)
{
    cgr_text_format(&self->nodes, "%*s", 2 * (self->depth + 1), "");
}

void dot_open_cluster(dot *self, const char *place, const survey_entry *entry)
{
    indent(self);
    cgr_text_format(&self->nodes, "subgraph cluster_%zu { label=\"", ++self->count);
    add_title(&self->nodes, place, entry);
    cgr_text_format(&self->nodes, "\";\n");
    self->depth++;
}

void dot_close_cluster(dot *self)
{
    self->depth--;
    indent(self);
    cgr_text_format(&self->nodes, "}\n");
}

static void begin_node(dot *self)
{
    indent(self);
    cgr_text_format(&self->nodes, "n%zu [label=\"", ++self->count);
}

static size_t end_node(dot *self, dot_style style)
{
    cgr_text_format(&self->nodes, "\"%s];\n", styles[style]);
    return self->count;
}

size_t dot_add_layer(dot *self, const char *place, const survey_entry *entry, dot_style style)
{
    begin_node(self);
    add_title(&self->nodes, place, entry);
    if (entry->parameters)
        cgr_text_format(&self->nodes, "\\n%zu parameter%s", entry->parameters,
                        entry->parameters == 1 ? "" : "s");
    return end_node(self, style);
}

size_t dot_add_node(dot *self, const char *label, dot_style style)
{
    begin_node(self);
    add_escaped(&self->nodes, label);
    return end_node(self, style);
}

void dot_add_edge(dot *self, size_t from, size_t to, const cgr_tensor *tensor)
{
    cgr_text_format(&self->edges, "  n%zu -> n%zu [label=\" ", from, to);
    survey_add_shapes(&self->edges, tensor);
    cgr_text_format(&self->edges, " \"];\n");
}

static void add_tree(dot *self, const survey_entry *entry)
{
    const char *path = cgr_component_path(entry->component);
    if (!entry->first_child) {
        dot_add_layer(self, path, entry, DOT_LAYER);
        return;
    }
    dot_open_cluster(self, path, entry);
    for (const survey_entry *child = entry->first_child; child; child = child->next_sibling)
        add_tree(self, child);
    dot_close_cluster(self);
}

cgr_status survey_print_dot(const survey *self)
{
    cgr_error *error = self->context->error;
    cgr_text empty = {.arena = self->context->arena, .error = error};
    dot picture = {.nodes = empty, .edges = empty};
    if (!self->traced)
        add_tree(&picture, self->entries);
    else if (dot_add_flow(&picture, self))
        return error->status;
    if (!cgr_text_finish(&picture.nodes) || !cgr_text_finish(&picture.edges))
        return error->status;
    printf("%s%s%s}\n", preamble, picture.nodes.bytes, picture.edges.bytes);
    return CGR_OK;
}
