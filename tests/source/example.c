/* Records in memory, encoded here in each of the ways that protobuf allows. */
#include "sources.h"

#define SPECS                                                                                \
    "'type': 'trajectories', 'batch_size': 1, 'train_sequence_length': 2, "                  \
    "'action_spec': {'name': 'r', 'dtype': 'int64'}, 'reward_spec': {'name': 'r', 'dtype': " \
    "'int64'}"

typedef enum encoding {
    PACKED,
    UNPACKED,
    SPLIT, /* a packed run for each value */
    ENCODINGS
} encoding;

static cgr_text empty(void)
{
    return (cgr_text){.arena = arena, .error = &error, .bytes = NULL};
}

static void add_varint(cgr_text *text, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        cgr_text_add(text, &(char){(char)(value | 0x80)}, 1);
    cgr_text_add(text, &(char){(char)value}, 1);
}

static void add_field(cgr_text *text, unsigned number, cgr_text content)
{
    add_varint(text, (number << 3) | 2);
    add_varint(text, content.size);
    if (content.size > 0)
        cgr_text_add(text, content.bytes, content.size);
}

static cgr_text field(unsigned number, cgr_text content)
{
    cgr_text text = empty();
    add_field(&text, number, content);
    return text;
}

static cgr_text integers(const int64_t *values, size_t count, encoding how)
{
    cgr_text list = empty();
    for (size_t i = 0; i < count; i++) {
        cgr_text value = empty();
        add_varint(&value, (uint64_t)values[i]);
        if (how == UNPACKED)
            add_varint(&list, 1 << 3);
        if (how == SPLIT)
            add_field(&list, 1, value);
        else
            cgr_text_add(&list, value.bytes, value.size);
    }
    return field(3, how == PACKED ? field(1, list) : list);
}

static void add_list(cgr_text *lists, const char *name, const int64_t *values, size_t steps,
                     size_t width, encoding how)
{
    cgr_text list = empty();
    for (size_t i = 0; i < steps; i++)
        add_field(&list, 1, integers(values + (i * width), width, how));
    cgr_text key = empty();
    cgr_text_format(&key, "%s", name);
    cgr_text entry = field(2, list);
    add_field(&entry, 1, key);
    add_field(lists, 1, entry);
}

static cgr_string record_of(cgr_text lists)
{
    cgr_text record = field(2, lists);
    add_field(&record, 9, lists); /* unknown, so skipped */
    return (cgr_string){record.bytes, record.size};
}

static cgr_string episode(int64_t first, size_t steps)
{
    cgr_text lists = empty();
    add_list(&lists, "r", (int64_t[]){first, first + 1, first + 2, first + 3}, steps, 1, PACKED);
    return record_of(lists);
}

static cgr_source *from_records(const char *observations, size_t count, const cgr_string *records)
{
    const cgr_nest *json =
        parsed(cgr_format(arena, &error, "{" SPECS ", 'observation_spec': {%s}}", observations));
    return kept(cgr_source_from_records(test_registry(), json, count, records, &error));
}

static const char *next_part(cgr_source *source, const char *key)
{
    return printed(cgr_nest_get(next_batch(source), key), 0);
}

TEST(records_are_copied_filtered_and_cut_into_windows)
{
    cgr_string records[] = {
        episode(10, 3), {NULL, 0}, episode(20, 2), episode(30, 0), episode(40, 4)};
    cgr_source *source = from_records("", CGR_COUNT(records), records);
    memset((char *)records[0].bytes, 0xff, records[0].size);
    ck_assert_str_eq(next_part(source, "action"), "[[10, 11]]");
    ck_assert_str_eq(batches(source, 1),
                     "{'action':[[12,40]],'discount':[[1.0,1.0]],'next_step_type':[[2,1]],"
                     "'observation':{},'policy_info':{'$tuple':[]},'reward':[[12.0,40.0]],"
                     "'step_type':[[1,0]]}");
    ck_assert_str_eq(next_part(source, "action"), "[[41, 42]]");
    assert_gives(source, "");
    assert_gives(from_records("", 0, NULL), "");
}

TEST(a_bad_record_is_named_by_its_index)
{
    cgr_string records[] = {episode(10, 3), {"", 0}, {"\x12\x05", 2}};
    assert_fails(from_records("", 3, records), "records in memory: record 2", "no SequenceExample");
}

TEST(one_record_parses_without_the_filter)
{
    const cgr_nest *steps =
        cgr_source_parse(from_records("", 0, NULL), arena, episode(5, 1), &error);
    ck_assert_str_eq(printed(cgr_nest_get(steps, "reward"), 0), "[5.0]");
    ck_assert_str_eq(printed(cgr_nest_get(steps, "step_type"), 0), "[0]");
    ck_assert_str_eq(printed(cgr_nest_get(steps, "next_step_type"), 0), "[2]");
}

static cgr_source *with_width(size_t width)
{
    return from_records(
        cgr_format(arena, &error, "'_': {'name': 'o', 'dtype': 'int64', 'shape': [%zu]}", width), 0,
        NULL);
}

/* Widths run past what the short cut for packed steps takes. */
PROPERTY(every_encoding_gives_the_same_values_and_the_later_list_wins, 24)
{
    enum {
        STEPS = 5
    };
    size_t width = 1 + (seed * seed / 8);
    int64_t *values = cgr_alloc(arena, STEPS * width, sizeof *values, &error);
    for (size_t i = 0; i < STEPS * width; i++)
        values[i] = (int64_t)cgr_random_bits(seed, i) >> (cgr_random_bits(i, seed) % 64);
    cgr_source *source = with_width(width);
    for (encoding how = PACKED; how < ENCODINGS; how++) {
        cgr_text lists = empty();
        add_list(&lists, "o", values, 1, 1, how);
        add_list(&lists, "r", values, STEPS, 1, how);
        add_list(&lists, "o", values, STEPS, width, how);
        const cgr_nest *steps = cgr_source_parse(source, arena, record_of(lists), &error);
        assert_made(steps);
        ck_assert_mem_eq(cgr_tensor_data(cgr_nest_at(steps, "observation/o", &error)), values,
                         STEPS * width * sizeof *values);
        ck_assert_ptr_null(
            cgr_source_parse(with_width(width + 1), arena, record_of(lists), &error));
        assert_says("feature \"o\": step 0", cgr_format(arena, &error, "got %zu", width));
    }
}

PROPERTY(a_changed_byte_gives_whole_steps_or_an_error, 4)
{
    cgr_text lists = empty();
    add_list(&lists, "r", (int64_t[]){1, -2, 300}, 3, 1, PACKED);
    add_list(&lists, "o", (int64_t[]){1, 2, -3, 4, 500, 6}, 3, 2, (encoding)(seed % ENCODINGS));
    cgr_text record = field(2, lists);
    cgr_source *source = with_width(2);
    for (size_t i = 0; i < record.size; i++) {
        char *bytes = cgr_duplicate(arena, record.bytes, record.size, 1, &error);
        bytes[i] = (char)(seed < 3 ? cgr_random_bits(seed, i) : (uint64_t)bytes[i] + 1);
        const cgr_nest *steps =
            cgr_source_parse(source, arena, (cgr_string){bytes, record.size}, &error);
        if (steps)
            ck_assert_uint_eq(
                cgr_shape_count(cgr_tensor_shape(cgr_nest_at(steps, "observation/o", &error))), 6);
        else
            ck_assert_int_eq(error.status, CGR_ERROR_FORMAT);
    }
}

TEST(mistakes_in_the_specs_name_their_place)
{
    assert_fails(
        from_records("'a': {'name': 'o', 'dtype': 'int64'}, 'b': {'name': 'o', 'dtype': 'int64'}",
                     0, NULL),
        "#/observation_spec/b", "repeated");
    assert_fails(
        from_records("'a': {'name': 'o', 'dtype': 'int64', 'shape': [99999, 99999]}", 0, NULL),
        "#/observation_spec/a/shape", "max_memory");
    const cgr_nest *ppo = parsed("{" SPECS ", 'observation_spec': {}, 'agent_name': 'PPO'}");
    assert_fails(cgr_source_from_records(test_registry(), ppo, 0, NULL, &error), "#/action_spec",
                 "minimum");
}

/* Whether the agent asks for a recorded policy, which these specs lack the bounds for. */
static bool asks_for_policy(const char *agent)
{
    const cgr_nest *options = parsed(cgr_format(
        arena, &error, "{" SPECS ", 'observation_spec': {}, 'agent_name': '%s'}", agent));
    return !kept(cgr_source_from_records(test_registry(), options, 0, NULL, &error)) &&
           says(error.message, CGR_NAMES("PPO needs"));
}

TEST(an_agent_is_known_in_any_spelling_or_warned_of)
{
    ck_assert(asks_for_policy("ppo"));
    ck_assert(asks_for_policy("PPO_DISTRIBUTED"));
    ck_assert(!asks_for_policy("dqn"));
    ck_assert_str_eq(warnings, "");
    ck_assert(!asks_for_policy("PP0"));
    assert_warned("#/agent_name", "\"PP0\"", "no recorded policy");
}
