/* Elements as tensor files store them. */
#ifndef CORE_TENSORFILE_STORED_H
#define CORE_TENSORFILE_STORED_H

#include "value/node.h"

#include <stdio.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tensors are stored as they lie");

typedef struct cgri_stored_type {
    const char *name; /* in safetensors */
    const char *code; /* in NumPy, after the byte order */
    size_t width;     /* bytes of one element in the file */
    cgr_dtype dtype;  /* which holds every value of this type */

    /* Turns one stored element into one of the dtype; NULL if they are the same. */
    void (*widen)(uint32_t stored, void *element);
} cgri_stored_type;

/* By its name, or with `numpy` by its code; NULL if there is none. */
const cgri_stored_type *cgri_stored_type_find(const char *name, bool numpy);

/* The type that a dtype is written as; NULL for strings. */
const cgri_stored_type *cgri_stored_type_of(cgr_dtype dtype);

/* Finds the file's size and goes to its start. */
cgr_status cgri_stored_size(FILE *file, uint64_t *size, cgr_error *error);

cgr_status cgri_stored_seek(FILE *file, uint64_t offset, cgr_error *error);
cgr_status cgri_stored_read(FILE *file, void *bytes, size_t size, cgr_error *error);

/* A tensor of the shape, whose dtype is the type's, from where the file stands. */
const cgr_tensor *cgri_stored_tensor(cgr_arena *arena, FILE *file, const cgr_shape *shape,
                                     const cgri_stored_type *type, bool big_endian,
                                     cgr_error *error);

#define CGRI_METADATA_KEY "__metadata__"

/* Safetensors allows a dict of texts, or nothing. */
cgr_status cgri_metadata_check(const cgr_nest *metadata, cgr_error *error);

#endif
