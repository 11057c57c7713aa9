/* A short cut for the lists that compiler traces consist of: each step a short, packed run of
 * numbers and nothing else. protobuf-c makes three allocations for each step, and with them the
 * whole reader is five times slower. Whatever is long, unusual or wrong is left to it. */
#ifndef DATA_PACKED_H
#define DATA_PACKED_H

#include <cgraph/plugin.h>

/* The steps of a FeatureList; 0 to decline. There are bytes enough for that many of this shape. */
size_t packed_count(cgr_string list, const cgr_shape *step);

/* Decodes a list that was counted. False if some step does not hold just its values after all. */
bool packed_read(cgr_string list, const cgr_shape *step, void *values);

#endif
