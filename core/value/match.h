/* The rules by which two nests agree. */
#ifndef CORE_VALUE_MATCH_H
#define CORE_VALUE_MATCH_H

#include "value/node.h"

#include <cgraph/structure.h>

/* Beside cgr_structure_flags. */
enum {
    CGRI_UP_TO = 1 << 16,           /* a leaf of what is expected takes any subtree */
    CGRI_SEQUENCES_ALIKE = 1 << 17, /* lists and tuples interchange */
    CGRI_LISTS_ARE_LEAVES = 1 << 18
};

static inline bool cgri_is_container(const cgr_nest *nest, unsigned flags)
{
    if (nest->kind == CGR_KIND_COMPOSITE)
        return (flags & CGR_EXPAND_COMPOSITES) != 0;
    if (nest->kind == CGR_KIND_LIST)
        return !(flags & CGRI_LISTS_ARE_LEAVES);
    return cgri_has_items(nest);
}

/* An item of a nest that has matched a container. */
static inline const cgr_nest *cgri_matched_item(const cgr_nest *nest, size_t index)
{
    return nest->kind == CGR_KIND_UNKNOWN ? nest : nest->container->items[index];
}

/* Compares kinds, lengths and keys, but not the items. The error names no path. */
cgr_status cgri_match_level(const cgr_nest *expected, const cgr_nest *nest, unsigned flags,
                            cgr_error *error);

#endif
