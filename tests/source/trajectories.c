/* Files that TensorFlow wrote, and its answers. */
#include "sources.h"

#define FOLDER SOURCE_DIR "/tests/data/trajectories/"

static const cgr_nest *load(const char *name, const char *ending)
{
    const char *path = cgr_format(arena, &error, FOLDER "%s%s", name, ending);
    const cgr_nest *json = cgr_json_load(arena, path, &error);
    assert_made(json);
    return json;
}

/* The source that NAME.config.json describes, on its own file or another. */
static cgr_source *open_case(const char *name, const char *file)
{
    const cgr_nest *config = load(name, ".config.json");
    const char *keys[16] = {"type"};
    const cgr_nest *items[16] = {parsed("'trajectories'")};
    for (size_t i = 0; i < cgr_nest_size(config); i++) {
        bool is_file = strcmp(cgr_nest_keys(config)[i], "file") == 0;
        keys[i + 1] = is_file ? "files" : cgr_nest_keys(config)[i];
        items[i + 1] =
            is_file && file ? cgr_text_new(arena, file, &error) : cgr_nest_item(config, i);
    }
    const cgr_nest *json = cgr_dict_new(arena, cgr_nest_size(config) + 1, keys, items, &error);
    return kept(cgr_source_new(test_registry(), json, &error));
}

static void check_elements(const cgr_tensor *got, const cgr_nest *expected, size_t axis,
                           size_t *next)
{
    const cgr_shape *shape = cgr_tensor_shape(got);
    const void *data = cgr_tensor_data(got);
    if (axis < shape->rank) {
        ck_assert_uint_eq(shape->dims[axis], cgr_nest_size(expected));
        for (size_t i = 0; i < shape->dims[axis]; i++)
            check_elements(got, cgr_nest_item(expected, i), axis + 1, next);
    } else if (shape->dtype == CGR_STRING) {
        cgr_string string = ((const cgr_string *)data)[(*next)++];
        cgr_text hex = {.arena = arena, .error = &error};
        for (size_t i = 0; i < string.size; i++)
            cgr_text_format(&hex, "%02x", (unsigned char)string.bytes[i]);
        ck_assert_str_eq(cgr_text_finish(&hex), cgr_nest_text(expected));
    } else if (shape->dtype == CGR_INT64) {
        ck_assert_int_eq(((const int64_t *)data)[(*next)++], cgr_nest_integer(expected));
    } else {
        ck_assert_float_eq((float)cgr_tensor_number(got, (*next)++),
                           (float)cgr_nest_number(expected));
    }
}

static void check_batch(const cgr_nest *got, const cgr_nest *expected)
{
    ck_assert(got && expected);
    if (cgr_nest_kind(got) == CGR_KIND_TENSOR) {
        ck_assert_uint_eq(cgr_tensor_shape(got)->outer, 2);
        check_elements(got, expected, 0, &(size_t){0});
        return;
    }
    ck_assert_uint_eq(cgr_nest_size(got), cgr_nest_size(expected));
    for (size_t i = 0; i < cgr_nest_size(got); i++)
        check_batch(cgr_nest_item(got, i), cgr_nest_get(expected, cgr_nest_keys(got)[i]));
}

static const char *const sound[] = {
    "all_filtered", "bc_gzip",        "bc_plain",     "bc_zlib",  "dqn_int_reward",
    "no_records",   "ppo_continuous", "ppo_discrete", "unpacked", "vector_reward"};

PROPERTY(batches_are_tensorflows, CGR_COUNT(sound))
{
    cgr_source *source = open_case(sound[seed], NULL);
    const cgr_nest *expected = load(sound[seed], ".expected.json");
    for (size_t i = 0; i < cgr_nest_size(expected); i++)
        check_batch(next_batch(source), cgr_nest_item(expected, i));
    ck_assert_ptr_null(next_batch(source));
}

static const struct {
    const char *name, *words;
} damaged[] = {
    {"bad_data_crc", "record 1: the payload has a wrong checksum"},
    {"bad_length_crc", "record 1: the header has a wrong checksum"},
    {"gzip_read_as_plain", "\"GZIP\""},
    {"missing_feature", "record 1: the feature \"pair\" is missing"},
    {"missing_logits", "\"CategoricalProjectionNetwork_logits\" is missing"},
    {"not_a_proto", "record 1: the bytes are no SequenceExample"},
    {"step_without_kind", "expected 2 float32 values, got 0"},
    {"too_few_values", "expected 2 float32 values, got 1"},
    {"too_many_values", "expected 2 float32 values, got 4"},
    {"truncated_data", "record 1: the file is cut short: the payload"},
    {"truncated_header", "record 1: the file is cut short: the header"},
    {"uneven_lengths", "steps, but \"reward\" has"},
    {"wrong_kind", "feature \"step_id\": step 0: expected 1 int64 value, got 1 of float32"},
};

PROPERTY(damage_is_named_after_as_many_batches_as_tensorflow_gives, CGR_COUNT(damaged))
{
    const char *name = cgr_format(arena, &error, "errors/%s", damaged[seed].name);
    cgr_source *source = open_case(name, NULL);
    const cgr_nest *answer = load(name, ".expected.json");
    size_t before = cgr_nest_size(answer);
    if (cgr_has(answer, "error"))
        before = cgr_get_size(answer, "batches_before_error");
    for (size_t i = 0; i < before; i++)
        ck_assert_ptr_nonnull(next_batch(source));
    assert_gives(source, "!");
    assert_says(name, damaged[seed].words);
}

TEST(only_tensorflows_dtypes_can_be_asked_for)
{
    assert_fails(open_case("errors/int32_spec", NULL), "step_id/dtype", "int32");
}

static cgr_string content(const char *path)
{
    cgr_string bytes;
    assert_ok(cgr_file_read(arena, path, 1 << 20, &bytes, &error));
    return bytes;
}

TEST(gzip_members_are_joined_and_nothing_else_may_follow)
{
    cgr_string member = content(FOLDER "bc_gzip.tfrecord.gz");
    cgr_text twice = {.arena = arena, .error = &error};
    cgr_text_add(&twice, member.bytes, member.size);
    cgr_text_add(&twice, member.bytes, member.size);
    cgr_source *repeating = open_case("bc_gzip", NULL);
    assert_ok(cgr_source_repeat(repeating, true, &error));
    assert_gives(open_case("bc_gzip", scratch_bytes("twice", twice.bytes, twice.size)),
                 batches(repeating, 7));

    cgr_text_add(&twice, "more", 4);
    assert_fails(open_case("bc_gzip", scratch_bytes("more", twice.bytes, twice.size)),
                 "damaged GZIP");
}

static const char *const files[][2] = {{"bc_plain", FOLDER "bc_plain.tfrecord"},
                                       {"bc_gzip", FOLDER "bc_gzip.tfrecord.gz"},
                                       {"bc_zlib", FOLDER "bc_zlib.tfrecord.zlib"}};

PROPERTY(no_cut_or_flipped_bit_goes_unnoticed, 30)
{
    const char *name = files[seed % 3][0];
    cgr_string whole = content(files[seed % 3][1]);
    size_t cut = seed < 15 ? 1 + (seed / 3 * 2) : 1 + (cgr_random_bits(seed, 0) % 300);
    assert_fails(open_case(name, scratch_bytes("cut", whole.bytes, whole.size - cut)),
                 "/cut: record");

    /* Behind gzip's header, whose date has no checksum, and ahead of the last unused bits. */
    char *bytes = cgr_duplicate(arena, whole.bytes, whole.size, 1, &error);
    bytes[10 + (cgr_random_bits(seed, 1) % (whole.size - 20))] ^= (char)(1 << (seed % 7));
    assert_fails(open_case(name, scratch_bytes("flip", bytes, whole.size)), "/flip: record");
}
