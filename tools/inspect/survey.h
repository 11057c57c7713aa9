/* What is known of each component of a model, and the two ways to show it. */
#ifndef TOOLS_SURVEY_H
#define TOOLS_SURVEY_H

#include "common/model.h"

#include <cgraph/component.h>
#include <cgraph/graph.h>
#include <cgraph/map.h>

/* The steps of a component that have one label. */
typedef struct survey_part {
    const char *label, *output;
    cgr_text input, weights;
    size_t elements; /* in those weights */
} survey_part;

typedef struct survey_entry {
    const cgr_component *component;
    struct survey_entry *parent, *first_child, *next_sibling;
    const char *input, *output; /* shapes at its first call; NULL if it had none */
    size_t parameters;          /* elements, with its named constants' and its children's */
    bool container;             /* it has children, calls a shared component or has parts */

    cgr_map *parts; /* by label; NULL if it has none */
    cgr_map *seen;  /* the constants that they have read */
    survey_part *open_part;
} survey_entry;

typedef struct survey {
    const command_context *context;
    cgr_model *model;
    const char *method;
    size_t time; /* of the trace that suits it */
    bool traced; /* the method has an input space */
    size_t count;
    survey_entry *entries; /* each before its children */
    cgr_map *by_path;
} survey;

/* Fills a survey that has its first three fields. */
cgr_status survey_take(survey *self);

survey_entry *survey_find(const survey *self, const cgr_component *component);

/* "[B,16]", and "float32[B,16]" */
void survey_add_sizes(cgr_text *text, const cgr_shape *shape);
void survey_add_shape(cgr_text *text, const cgr_shape *shape);

/* parts.c: the node that a step's event tells of. */
const cgr_node *survey_node(const cgr_event *step);

/* Adds a labelled step to its component's parts. */
cgr_status survey_note_step(const survey *self, const cgr_event *step, cgr_error *error);

cgr_status survey_print_table(const survey *self);
cgr_status survey_print_dot(const survey *self);

#endif
