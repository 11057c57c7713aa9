/* A model as a Graphviz picture: its looks, and labels that show users' text as it was written. */
#include "dot.h"

#include <ctype.h>
#include <string.h>

enum {
    MAX_LABEL_BYTES = 80
};

/* The clusters' colour is translucent, so each level of nesting is a shade darker. */
static const char preamble[] =
    "digraph model {\n"
    "  graph [fontname=\"Helvetica-Bold\", fontsize=10, fontcolor=\"#4a5666\", labeljust=r,\n"
    "         style=\"rounded,filled\", color=\"#c3ccd8\", fillcolor=\"#64809f12\",\n"
    "         newrank=true, nodesep=0.5, ranksep=0.3, pad=0.2];\n"
    "  node [fontname=Helvetica, fontsize=11, fontcolor=\"#1c2733\", shape=box,\n"
    "        style=\"rounded,filled\", color=\"#8c99a8\", fillcolor=white, height=0.35,\n"
    "        margin=\"0.15,0.06\"];\n"
    "  edge [fontname=Helvetica, fontsize=9, fontcolor=\"#5b6673\", color=\"#7b8898\",\n"
    "        arrowsize=0.6];\n";

static const char trained_style[] = ", color=\"#4a7fbd\", fillcolor=\"#d9e8fb\"";

static const char *const styles[] = {
    [DOT_LAYER] = "",
    [DOT_ROUTER] = ", style=\"rounded,dashed\"",
    [DOT_STEP] = ", shape=ellipse, margin=0.03",
    [DOT_INPUT] = ", shape=ellipse, margin=0.03, color=\"#4f9a5c\", fillcolor=\"#dff2dc\"",
    [DOT_OUTPUT] = ", shape=ellipse, margin=0.03, color=\"#cf8a2e\", fillcolor=\"#fcebd2\"",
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

/* Whether the scope is the type's name, perhaps numbered. */
static bool is_default(const char *scope, const char *type)
{
    size_t length = strlen(type);
    if (strncmp(scope, type, length) != 0)
        return false;
    const char *rest = scope + length;
    return !*rest || (*rest == '-' && rest[1 + strspn(rest + 1, "0123456789")] == '\0');
}

/* A plain row of layers needs no type: the picture shows what it is. */
static void add_title(cgr_text *text, const char *place, const survey_entry *entry)
{
    const char *slash = strrchr(place, '/');
    const char *scope = slash ? slash + 1 : place;
    const cgr_type *type = cgr_component_type(entry->component);
    add_escaped(text, *scope ? scope : type->name);
    if (*scope && !is_default(scope, type->name) && !(type->implicit && entry->container)) {
        cgr_text_format(text, " (");
        add_escaped(text, type->name);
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
    cgr_text_format(&self->nodes, "subgraph cluster_%zu { margin=14; label=\"", ++self->count);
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

static size_t end_node(dot *self, const char *style)
{
    cgr_text_format(&self->nodes, "\"%s];\n", style);
    return self->count;
}

static size_t end_with_count(dot *self, size_t parameters, dot_style style)
{
    if (parameters)
        cgr_text_format(&self->nodes, "\\n%zu parameter%s", parameters, parameters == 1 ? "" : "s");
    return end_node(self, parameters ? trained_style : styles[style]);
}

size_t dot_add_part(dot *self, const survey_part *part)
{
    cgr_text path = {.arena = self->nodes.arena, .error = self->nodes.error};
    cgr_text_add_key(&path, part->label);
    self->nodes.failed |= !cgr_text_finish(&path);
    begin_node(self);
    add_escaped(&self->nodes, self->nodes.failed ? "" : path.bytes);
    return end_with_count(self, part->elements, DOT_LAYER);
}

size_t dot_add_layer(dot *self, const char *place, const survey_entry *entry, dot_style style)
{
    begin_node(self);
    add_title(&self->nodes, place, entry);
    return end_with_count(self, entry->parameters, style);
}

size_t dot_add_node(dot *self, const char *label, dot_style style)
{
    begin_node(self);
    add_escaped(&self->nodes, label);
    if (style == DOT_INPUT) {
        self->last_input = self->count;
        cgr_text_format(&self->edges, "  { rank=source; n%zu }\n", self->count);
    }
    return end_node(self, styles[style]);
}

/* Past the inputs float32 goes without saying. An input's edge is heavy, which keeps a short branch
 * level with the start of a long one. */
void dot_add_edge(dot *self, size_t from, size_t to, const cgr_tensor *tensor)
{
    const cgr_shape *shape = cgr_tensor_shape(tensor);
    bool input = from <= self->last_input;
    cgr_text_format(&self->edges, "  n%zu -> n%zu [label=\" %s", from, to,
                    input || shape->dtype != CGR_FLOAT32 ? cgr_dtype_name(shape->dtype) : "");
    survey_add_sizes(&self->edges, shape);
    cgr_text_format(&self->edges, " \"%s];\n", input ? ", weight=2" : "");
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
