/* The bytes of a file that may be compressed as a whole. */
#ifndef DATA_INPUT_H
#define DATA_INPUT_H

#include <cgraph/plugin.h>

typedef enum compression {
    COMPRESSION_NONE,
    COMPRESSION_GZIP,
    COMPRESSION_ZLIB
} compression;

typedef struct input input;

/* Lives in the reading's arena. */
input *input_new(cgr_reading *reading, compression kind);

/* Adds this many bytes to `text`, or fewer at the end of the file. The text grows only as they
 * come. Messages do not name the file. */
cgr_status input_read(input *self, size_t size, cgr_text *text);

#endif
