/* The memory of one build: what counts toward the limit, and what the model gets if it succeeds. */
#ifndef CORE_MODEL_STORE_H
#define CORE_MODEL_STORE_H

#include "model/model.h"

#include <stdatomic.h>

/* What a constant holds, as a hash of where it lies or of how it was made. */
typedef struct cgri_key {
    uint64_t words[2];
} cgri_key;

/* A computed or packed constant. The model holds it for all its programs. */
typedef struct cgri_held {
    struct cgri_held *next;
    cgr_arena *arena; /* of this record and the data */
    char key[sizeof(cgri_key) * 2 + 1];
    void *data;
    size_t bytes;
    atomic_size_t users; /* programs */
} cgri_held;

typedef struct cgri_store {
    cgr_model *model;
    cgr_error *error;
    size_t charged; /* bytes that the model does not hold yet, or that sessions will */
    size_t idle;    /* bytes of constants that no program used at the start, which can be freed */

    cgr_arena *arena; /* of new parameters and their packed copies; NULL while there are none */
    size_t bytes;
} cgri_store;

/* Counts bytes toward the memory limit. */
cgr_status cgri_charge(cgri_store *store, size_t bytes);

/* Memory in the store's arena, counted but not yet touched. */
void *cgri_store_reserve(cgri_store *store, size_t bytes);

/* Has the model hold that arena. It is the last thing in a build that may fail. */
cgr_status cgri_store_commit(cgri_store *store);

/* The size of the model's constants that no program uses. */
size_t cgri_model_idle_bytes(const cgr_model *model);

/* Frees the model's constants that no program uses. */
void cgri_model_drop_unused(cgr_model *model);

#endif
