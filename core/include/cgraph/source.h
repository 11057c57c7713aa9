/* Sources give batches of data. One thread at a time may use a source. */
#ifndef CGRAPH_SOURCE_H
#define CGRAPH_SOURCE_H

#include <cgraph/option.h>
#include <cgraph/registry.h>

CGR_BEGIN_DECLS

typedef struct cgr_source cgr_source;

/* New, from a SOURCE. Its files are relative to the JSON file that it was parsed from. */
CGR_API cgr_source *cgr_source_load(cgr_registry *registry, const char *path, cgr_error *error);
CGR_API cgr_source *cgr_source_new(cgr_registry *registry, const cgr_nest *json, cgr_error *error);

/* The same with serialized records, which are copied, in place of "files". */
CGR_API cgr_source *cgr_source_from_records(cgr_registry *registry, const cgr_nest *json,
                                            size_t count, const cgr_string *records,
                                            cgr_error *error);
CGR_API cgr_source *cgr_source_retain(cgr_source *source);
CGR_API void cgr_source_release(cgr_source *source);

/* Gives a new batch, to release with cgr_nest_release, or NULL at the end. A batch depends on
 * nothing else, the source included. A failure repeats until the source starts again. */
CGR_API cgr_status cgr_source_next(cgr_source *source, const cgr_nest **batch, cgr_error *error);

/* Starts again. The seed and the pass decide the order; a new source stands at pass 0. */
CGR_API cgr_status cgr_source_start(cgr_source *source, uint64_t pass, cgr_error *error);

/* Has a second thread keep up to this many batches ready. They are the same batches. */
CGR_API cgr_status cgr_source_read_ahead(cgr_source *source, size_t batches, cgr_error *error);

/* What one serialized record holds, for a type that has records. */
CGR_API const cgr_nest *cgr_source_parse(cgr_source *source, cgr_arena *arena, cgr_string record,
                                         cgr_error *error);

/* The options of the SOURCE, with every default filled in. */
CGR_API const cgr_nest *cgr_source_options(const cgr_source *source);

/* Lent to `open`, which fails as a component's `create` does. */
typedef struct cgr_opening {
    const cgr_nest *options;  /* the type's own and those of every source, checked */
    size_t count;             /* of files, or of records */
    const char *const *files; /* with patterns expanded; NULL if there are records instead */
    const cgr_string *records;
    cgr_arena *arena; /* the source's; it holds all of the above */
    cgr_error *error;
    void *reader; /* result: what the other functions get */
} cgr_opening;

typedef struct cgr_source_type {
    size_t size;
    const char *name;
    const char *help;

    /* Beside "files", "batch_size", "shuffle", "repeat", "cache" and "seed". */
    const cgr_option *const *options;

    cgr_status (*open)(cgr_opening *opening);

    /* Called before the first batch, and for each cgr_source_start. */
    cgr_status (*start)(void *reader, uint64_t pass, cgr_error *error);

    /* Makes the batch in `arena`, with its outer axes marked. Leaves it NULL at the end. */
    cgr_status (*next)(void *reader, cgr_arena *arena, const cgr_nest **batch, cgr_error *error);

    /* Optional; only a type that has it can be opened on records. */
    const cgr_nest *(*parse)(void *reader, cgr_arena *arena, cgr_string record, cgr_error *error);
} cgr_source_type;

#define CGR_SOURCE(name_, ...)                                      \
    {                                                               \
        .size = sizeof(cgr_source_type), .name = name_, __VA_ARGS__ \
    }
#define CGR_SOURCES(...) CGR_LIST(cgr_source_type, __VA_ARGS__)

CGR_END_DECLS

#endif
