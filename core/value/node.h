/* How a nest lies in memory, and how this folder and the readers of files build one. */
#ifndef CORE_VALUE_NODE_H
#define CORE_VALUE_NODE_H

#include <cgraph/path.h>
#include <cgraph/tensor.h>

typedef struct cgri_container {
    size_t count;
    const cgr_nest **items;
    const char *const *keys; /* of a dict */
    const char *type;        /* of a composite */

    /* What max_depth and max_leaves see. A list or parsed JSON is one leaf of no depth. */
    size_t depth, leaves;

    /* What a walk through lists and parsed JSON too would meet. */
    size_t raw_depth, raw_leaves;
} cgri_container;

typedef struct cgri_bounds {
    bool declared;
    double low, high;
} cgri_bounds;

typedef struct cgri_tensor {
    cgr_shape shape;
    void *data;
    const char *name;
    cgri_bounds bounds;
    void *symbol;
    bool spelled;   /* as a $tensor, whose dtype is meant as it is written */
    bool shapeless; /* it stands for a tensor of which nothing more is known */
} cgri_tensor;

/* Where the topmost node of some parsed JSON stands. */
typedef struct cgri_origin {
    const char *file;
    const char *pointer;
} cgri_origin;

/* Parsed JSON has one of these for each number, so every byte counts. */
struct cgr_nest {
    cgr_kind kind : 8;
    bool parsed : 1;
    uint32_t index; /* among the parent's items */

    /* A parsed node has a parent, and lies in its arena. The chain of parents ends in a node that
     * holds nothing but an origin. */
    union {
        cgr_arena *arena;
        const cgr_nest *parent;
    } owner;

    union {
        bool flag;
        int64_t integer;
        double real;
        const cgr_string *text; /* a NUL follows the bytes */
        cgri_container *container;
        cgri_tensor *tensor;
        const cgri_origin *origin;
    };
};

/* NULL unless the node was parsed. */
static inline const cgr_nest *cgri_parent(const cgr_nest *node)
{
    return node->parsed ? node->owner.parent : NULL;
}

/* NULL for the constants none and unknown. */
static inline cgr_arena *cgri_arena_of(const cgr_nest *node)
{
    while (node->parsed)
        node = node->owner.parent;
    return node->owner.arena;
}

/* Whether the parsed node's parent is its origin. */
static inline bool cgri_is_topmost(const cgr_nest *node)
{
    return !cgri_parent(node)->parsed;
}

static inline const cgri_origin *cgri_origin_above(const cgr_nest *node)
{
    while (cgri_parent(node))
        node = cgri_parent(node);
    return node->origin;
}

/* Makes a node a parsed one, below a parent of its own arena. */
static inline void cgri_node_place(cgr_nest *node, const cgr_nest *parent, size_t index)
{
    node->parsed = true;
    node->owner.parent = parent;
    node->index = (uint32_t)index;
}

static inline bool cgri_is_sequence(const cgr_nest *nest)
{
    return nest->kind == CGR_KIND_TUPLE || nest->kind == CGR_KIND_LIST;
}

static inline bool cgri_has_items(const cgr_nest *nest)
{
    return cgri_is_sequence(nest) || nest->kind == CGR_KIND_DICT ||
           nest->kind == CGR_KIND_COMPOSITE;
}

/* The step from a container to one of its items. */
static inline cgr_path cgri_step(const cgr_path *path, const cgr_nest *nest, size_t index)
{
    const char *const *keys = nest->container->keys;
    return (cgr_path){.parent = path, .key = keys ? keys[index] : NULL, .index = index};
}

/* Blames the path for the error that is already filled, and yields NULL. */
static inline const cgr_nest *cgri_blame_null(const cgr_path *path, cgr_error *error)
{
    cgr_path_blame(path, error);
    return NULL;
}

cgr_nest *cgri_node_new(cgr_arena *arena, cgr_kind kind, cgr_error *error);

/* A copy of the bytes with a NUL after them. */
const char *cgri_bytes_copy(cgr_arena *arena, cgr_string string, cgr_error *error);
cgr_nest *cgri_text_node(cgr_arena *arena, cgr_string string, cgr_error *error);

/* A container is opened, given its items, and closed. Closing copies items of other arenas and
 * applies the limits; a NULL container or item is an earlier failure. */
cgr_nest *cgri_container_open(cgr_arena *arena, cgr_kind kind, size_t count, cgr_error *error);
cgr_nest *cgri_container_like(cgr_arena *arena, const cgr_nest *model, cgr_error *error);
cgr_nest *cgri_container_close(cgr_nest *nest, cgr_error *error);

/* Fills in the counts of a container that has all its items. */
void cgri_container_measure(cgr_nest *nest);

/* Gives an open dict copies of these keys, which it sorts and checks for repeats. order[i] becomes
 * the place in `keys` of the dict's key i; the array lives in the dict's arena. */
const size_t *cgri_dict_set_keys(cgr_nest *dict, const char *const *keys, cgr_error *error);

/* How deep JSON may nest, since one level of a spec or value takes several of JSON. */
size_t cgri_json_depth_limit(const cgr_config *config);
cgr_status cgri_fail_depth(const cgr_config *config, cgr_error *error);
cgr_status cgri_fail_leaves(const cgr_config *config, cgr_error *error);
cgr_status cgri_fail_rank(const cgr_config *config, cgr_error *error);

/* Applies the limits on rank and memory. */
cgr_status cgri_shape_check(const cgr_shape *shape, const cgr_config *config, cgr_error *error);

/* Sets the rank and sizes from a plain list of integers. */
cgr_status cgri_shape_read(cgr_shape *shape, const cgr_nest *sizes, cgr_error *error);

/* A tensor with its own data, or none if `tensor` has none; with its name and bounds. */
cgr_nest *cgri_tensor_copy(cgr_arena *arena, const cgr_tensor *tensor, cgr_error *error);

/* The node that stands above parsed JSON. The strings are copied. */
const cgr_nest *cgri_origin_new(cgr_arena *arena, const char *file, const char *pointer,
                                cgr_error *error);

/* An origin that puts a node of `arena` where the parsed `node` stands. */
const cgr_nest *cgri_origin_of(cgr_arena *arena, const cgr_nest *node, cgr_error *error);

/* Adds to a label, which ends in "..." once it is full. */
void cgri_label_add(cgr_label *label, const char *format, ...) CGR_PRINTF(2, 3);

/* Puts one escaped step of a path, after `separator`, before the message. */
void cgri_prefix_step(const char *separator, const cgr_path *step, cgr_error *error);

#endif
