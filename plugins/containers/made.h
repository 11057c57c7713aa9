/* Layers that a container makes itself. They are found by name, like any in a spec. */
#ifndef CONTAINERS_MADE_H
#define CONTAINERS_MADE_H

#include <cgraph/plugin.h>

typedef struct setting {
    const char *option;
    const cgr_nest *value; /* NULL is an earlier failure */
} setting;

/* SETTINGS({"units", units}, {"activation", activation}) */
#define SETTINGS(...) ((const setting[]){__VA_ARGS__, {NULL, NULL}})

/* The SPEC of a type; `settings` may be NULL. A value from the container's own spec keeps its
 * place there, so the layer's checks of it point to the right spot. */
const cgr_nest *made_spec(cgr_load *load, const char *type, const setting *settings);

/* A child of that SPEC, named as in a list. */
const cgr_component *made_child(cgr_load *load, const char *type, const setting *settings);

#endif
