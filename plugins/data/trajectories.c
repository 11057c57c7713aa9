/* trajectories: episodes in TFRecord files, as MLGO's compilers record them. */
#include "data.h"
#include "episode.h"
#include "tfrecord.h"

#include <string.h>

/* MLGO drops an episode whose reward has fewer elements, whatever its number of steps. */
enum {
    FEWEST_REWARDS = 3
};

typedef struct settings {
    episode_spec spec;
    const char *compression; /* NULL to go by each file's ending */
} settings;

typedef struct cursor {
    input *file;
    cgr_text buffer;
    size_t record; /* the next, from 0 */
} cursor;

static cgr_status open_source(cgr_opening *opening)
{
    settings *self = cgr_alloc(opening->arena, 1, sizeof *self, opening->error);
    if (!self)
        return opening->error->status;
    self->compression = cgr_get_text(opening->options, "compression");
    opening->settings = self;
    opening->window = cgr_get_size(opening->options, "train_sequence_length");
    return episode_spec_read(opening->arena, opening->options, &self->spec, opening->error);
}

static compression compression_of(const cgr_reading *reading)
{
    const char *given = ((const settings *)reading->settings)->compression;
    if (given ? strcmp(given, "GZIP") == 0 : cgr_ends_with(reading->name, ".gz"))
        return COMPRESSION_GZIP;
    if (given ? strcmp(given, "ZLIB") == 0 : cgr_ends_with(reading->name, ".zlib"))
        return COMPRESSION_ZLIB;
    return COMPRESSION_NONE;
}

static cgr_status begin(cgr_reading *reading)
{
    cursor *self = reading->cursor = cgr_alloc(reading->arena, 1, sizeof *self, reading->error);
    if (!self)
        return reading->error->status;
    if (!reading->file)
        return CGR_OK;
    self->buffer = (cgr_text){.arena = reading->arena, .error = reading->error};
    self->file = input_new(reading, compression_of(reading));
    return self->file ? CGR_OK : reading->error->status;
}

static const cgr_nest *parse(const void *user, cgr_arena *arena, cgr_arena *scratch,
                             cgr_string record, cgr_error *error)
{
    size_t limit = cgr_arena_config(arena)->max_record;
    if (record.size > limit)
        return CGR_FAIL_NULL(error, CGR_ERROR_LIMIT,
                             "%zu bytes are past the size limit of %zu bytes (max_record)",
                             record.size, limit);
    return episode_parse(&((const settings *)user)->spec, arena, scratch, record, error);
}

/* Passes over empty records. At the end the bytes are NULL. */
static cgr_status next_record(const cgr_reading *reading, cgr_string *record)
{
    for (cursor *self = reading->cursor;; self->record++) {
        *record = (cgr_string){0};
        if (self->file && tfrecord_next(self->file, &self->buffer, record))
            return reading->error->status;
        if (self->record < reading->record_count)
            *record = reading->records[self->record];
        if (!record->bytes || record->size > 0)
            return CGR_OK;
    }
}

static const cgr_nest *no_steps(void *arena, const cgr_path *path, const cgr_nest *const *items,
                                cgr_error *error)
{
    (void)path;
    cgr_shape shape = *cgr_tensor_shape(items[0]);
    shape.dims[0] = 0;
    return cgr_tensor_wrap(arena, &shape, cgr_tensor_data(items[0]), error);
}

static cgr_status read_episode(cgr_reading *reading, cgr_arena *arena, cgr_arena *scratch,
                               const cgr_nest **rows)
{
    cgr_error *error = reading->error;
    cursor *self = reading->cursor;
    cgr_string record;
    if (!next_record(reading, &record)) {
        if (!record.bytes)
            return CGR_OK;
        *rows = parse(reading->settings, arena, scratch, record, error);
    }
    if (*rows && cgr_shape_count(cgr_tensor_shape(cgr_nest_get(*rows, "reward"))) < FEWEST_REWARDS)
        *rows = cgr_nest_map(arena, 1, rows, 0, no_steps, arena, error);
    if (!*rows)
        return cgr_error_prefix(error, "%.500s: record %zu: ", reading->name, self->record);
    self->record++;
    return CGR_OK;
}

const cgr_source_type trajectories_source =
    CGR_SOURCE("trajectories", .help = "Windows of steps from TFRecord files of SequenceExamples.",
               .options = CGR_OPTIONS(
                   CGR_OPTION("observation_spec", CGR_OPTION_ANY, CGR_REQUIRED,
                              "An object of {name, dtype, shape}, one for each feature."),
                   CGR_OPTION("action_spec", CGR_OPTION_ANY, CGR_REQUIRED,
                              "{name, dtype, shape, minimum, maximum}."),
                   CGR_OPTION("reward_spec", CGR_OPTION_ANY, CGR_REQUIRED, "{name, dtype, shape}."),
                   CGR_OPTION("train_sequence_length", CGR_OPTION_SIZE, "1", "Steps in a window."),
                   CGR_OPTION("agent_name", CGR_OPTION_TEXT, "\"BEHAVIORAL_CLONE\"",
                              "PPO and PPO_DISTRIBUTED add the recorded policy; DQN does not."),
                   CGR_OPTION("compression", CGR_OPTION_TEXT, "null",
                              "By default from each file's ending: .gz or .zlib.",
                              .choices = CGR_NAMES("", "GZIP", "ZLIB"))),
               .open = open_source, .begin = begin, .read = read_episode, .parse = parse);
