/* The types of the "data" plugin. */
#ifndef DATA_DATA_H
#define DATA_DATA_H

#include <cgraph/plugin.h>

extern const cgr_source_type json_lines_source;
extern const cgr_source_type table_source;
extern const cgr_source_type tensors_source;
extern const cgr_source_type trajectories_source;

/* The `free` of a library whose memory comes from an arena. */
static inline void leave_to_arena(void *user, void *memory)
{
    (void)user;
    (void)memory;
}

#endif
