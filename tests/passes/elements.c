/* The pass that makes one step of a run of element-wise steps. */
#include "steps.h"

#include <cgraph/random.h>

#define TIMES(factor) "{'type': 'multiply', 'factor': " #factor "}"
#define SIGMOID "{'type': 'nn-layer', 'activation': 'sigmoid'}"
#define GATE "{'type': 'parallel', 'branches': ['identity', " SIGMOID "], 'combine': 'product'}"
#define FLOATS(shape, layers) \
    "{'input_space': {'type': 'float-box', 'shape': [" shape "]}, 'layers': [" layers "]}"

TEST(a_run_is_one_step_and_a_lone_step_stays)
{
    const char *run = FLOATS("3", "'negate', " TIMES(2) ", {'type': 'clip', 'min': -3, 'max': 3}");
    assert_steps(run, 1, "elements");
    assert_runs(run, "[[1, -2, 'NaN']]", "[[-2, 3, 'NaN']]");
    assert_steps(FLOATS("3", "'negate'"), 1, "negate");
    assert_steps(FLOATS("3", "'negate', 'abs', 'softmax', 'log'"), 1, "elements softmax log");
}

TEST(constants_are_not_regrouped)
{
    assert_runs("[" TIMES(1e30) ", " TIMES(1e-30) "]", "[1e20, 1]", "['Infinity', 1]");
}

TEST(a_run_crosses_reshapes)
{
    const char *spec = FLOATS("2, 2", "{'type': 'affine', 'scale': [[1], [10]]}, "
                                      "{'type': 'reshape', 'flatten': true}, "
                                      "{'type': 'affine', 'offset': [1, 2, 3, 4]}");
    assert_steps(spec, 2, "elements");
    assert_runs(spec, "[[[1, 2], [3, 4]], [[0, 0], [1, 1]]]", "[[2, 4, 33, 44], [1, 2, 13, 14]]");
}

TEST(a_value_read_twice_within_a_run_is_part_of_it)
{
    const char *spec = FLOATS("2", "'negate', " TIMES(2) ", " GATE ", " GATE);
    assert_steps(spec, 1, "elements");
    assert_runs(spec, "[[0, -50]]", "[[0, 100]]");
}

TEST(a_value_read_elsewhere_ends_a_run)
{
#define FORK(branches) \
    FLOATS("2", "'negate', 'exp', {'type': 'parallel', 'branches': [" branches "]}")
    assert_steps(FORK("'identity', ['log', 'abs']"), 1, "elements elements");
    assert_steps(FORK("'softmax', 'log'"), 1, "elements softmax log");
    assert_runs(FORK("'identity', ['log', 'abs']"), "[[0, 1]]",
                "{'$tuple': [[[1, 0.3678794]], [[0, 1]]]}");
}

TEST(a_cast_joins_only_if_it_cannot_fail)
{
    const char *bytes = "{'input_space': {'type': 'int-box', 'dtype': 'uint8', 'low': 0, 'high': "
                        "256}, 'layers': [{'type': 'divide', 'divisor': 255}]}";
    assert_steps(bytes, 2, "elements");
    assert_runs(bytes, "[51, 255]", "[0.2, 1]");
    assert_steps(FLOATS("2", "'abs', {'type': 'convert-type', 'to_dtype': 'int32'}, 'exp'"), 1,
                 "abs cast elements");
}

TEST(an_operand_repeated_between_its_own_axes_is_left_out)
{
    assert_steps(FLOATS("2, 3, 2", "{'type': 'affine', 'scale': [[[1, 2]], [[3, 4]]]}, 'abs'"), 1,
                 "multiply abs");
}

static const char *repeated(const char *layer, size_t count)
{
    cgr_text layers = {.arena = arena, .error = &error};
    for (size_t i = 0; i < count; i++)
        cgr_text_format(&layers, "%s%s", i ? ", " : "", layer);
    return cgr_format(arena, &error, FLOATS("12", "%s"), cgr_text_finish(&layers));
}

TEST(only_a_run_of_large_tensors_is_cut_short)
{
    assert_steps(repeated("'negate'", 3000), 1, "elements");
    assert_steps(repeated("'negate'", 25), 64, "elements elements negate");
}

/* Numbers in JSON, of these sizes. */
static void add_numbers(cgr_text *text, uint64_t key, const size_t *sizes, size_t rank)
{
    if (rank == 0) {
        cgr_text_format(text, "%de-2", 50 + (int)(cgr_random_bits(key, 0) % 100));
        return;
    }
    for (size_t i = 0; i < *sizes; i++) {
        cgr_text_format(text, i ? ", " : "[");
        add_numbers(text, cgr_random_bits(key, i + 1), sizes + 1, rank - 1);
    }
    cgr_text_format(text, "]");
}

/* Rows and channels of any length must meet the ends of blocks, and of threads' parts, rightly. */
PROPERTY(broadcasts_hold_across_blocks, 40)
{
    static const size_t widths[] = {1, 3, 12, 34, 67, 600, 1500};
    static const char *const others[] = {"'abs'", "'negate'", SIGMOID, GATE};
    size_t height = 1 + seed % 5, width = widths[seed % CGR_COUNT(widths)];
    cgr_text layers = {.arena = arena, .error = &error};
    for (size_t i = 0; i < 6; i++) {
        uint64_t bits = cgr_random_bits(seed, i);
        cgr_text_format(&layers, "%s{'type': 'affine', '%s': ", i ? ", " : "",
                        bits & 1 ? "scale" : "offset");
        add_numbers(&layers, bits, (size_t[]){bits & 2 ? height : 1, bits & 4 ? width : 1}, 2);
        cgr_text_format(&layers, "}, %s", others[bits >> 3 & 3]);
    }
    const char *spec = cgr_format(arena, &error, "[%s]", cgr_text_finish(&layers));
    cgr_shape shape = CGR_SHAPE(1 + 9000 / height / width, height, width);
    shape.outer = 1;
    const cgr_tensor *x = drawn(seed, shape);

    const cgr_nest *results[2];
    for (size_t tuned = 0; tuned < 2; tuned++) {
        const cgr_trace *trace =
            CGR_SIZED(cgr_trace, .input = x, .reference = !tuned, .threads = 1 + seed % 3);
        cgr_session *session = open_session(load_spec(spec), trace);
        assert_made(session);
        assert_ok(cgr_session_feed(session, x, &error));
        assert_ok(cgr_session_run(session, &error));
        results[tuned] = cgr_session_outputs(session);
    }
    assert_close(results[1], results[0]);
}
