/* Writing Graphviz's language. */
#ifndef TOOLS_DOT_H
#define TOOLS_DOT_H

#include "survey.h"

/* Edges come after all nodes, since a cluster claims every node that is named inside it. */
typedef struct dot {
    cgr_text nodes, edges;
    size_t count;      /* of nodes and clusters, which are numbered from 1 */
    size_t last_input; /* inputs come first */
    int depth;
} dot;

typedef enum dot_style {
    DOT_LAYER,
    DOT_ROUTER, /* a layer that computes nothing */
    DOT_STEP,   /* what a container computes itself */
    DOT_INPUT,
    DOT_OUTPUT
} dot_style;

/* A component is labelled with the last scope of `place`, its type and its parameter count. */
void dot_open_cluster(dot *self, const char *place, const survey_entry *entry);
void dot_close_cluster(dot *self);
size_t dot_add_layer(dot *self, const char *place, const survey_entry *entry, dot_style style);

size_t dot_add_part(dot *self, const survey_part *part);

/* Labelled with a path or a name. Returns the node's number, as dot_add_layer does. */
size_t dot_add_node(dot *self, const char *label, dot_style style);
void dot_add_edge(dot *self, size_t from, size_t to, const cgr_tensor *tensor);

/* Traces the survey's method, and draws where its data flows. */
cgr_status dot_add_flow(dot *self, const survey *model);

#endif
