/* Routing: giving each of several children its part of a value. */
#ifndef CONTAINERS_ROUTE_H
#define CONTAINERS_ROUTE_H

#include <cgraph/plugin.h>

typedef struct route {
    const cgr_nest *inputs; /* a selection; NULL for the whole */
    const cgr_component *layer;
    const cgr_path *place; /* in the container's spec, for messages */
} route;

extern const cgr_option route_layer_option;

/* The place of an option's item: by its key, or with NULL by its index. */
const cgr_path *route_place(cgr_load *load, const cgr_path *option, const char *key, size_t index);

/* The route's part of the value, and its layer's result for that part. */
const cgr_nest *route_select(cgr_call *call, const route *self, const cgr_nest *value);
const cgr_nest *route_call(cgr_call *call, const route *self, const cgr_nest *value);

typedef enum routing {
    ROUTING_SELECTED, /* the items are ROUTEs */
    ROUTING_MATCHED,  /* they are SPECs, each for the item in its place; there may be no other */
    ROUTING_LISTED    /* the same, but a dict may have further keys */
} routing;

/* The routes of one option, which is a list, a $tuple or an object. */
typedef struct router {
    route *routes;
    size_t count;
    const cgr_nest *outline; /* of the results */
    routing kind;
} router;

/* Makes an item's child. The scope is NULL in a list. */
typedef const cgr_component *child_loader(cgr_load *load, const cgr_nest *spec, const char *scope);

cgr_status router_load(cgr_load *load, router *self, const char *option, routing kind,
                       child_loader *load_child);

/* Every route's result, in the outline. */
const cgr_nest *router_call(cgr_call *call, const router *self, const cgr_nest *value);

#endif
