/* The pass that does like steps on the operands of a concat once. */
#include "steps.h"

#define SCALED(factor, limit)                                                        \
    "[{'type': 'multiply', 'factor': " #factor "}, {'type': 'clip', 'min': -" #limit \
    ", 'max': " #limit "}]"
#define STANDARD(mean, variance) \
    "{'type': 'standardize', 'epsilon': 0, 'mean': " mean ", 'variance': " variance "}"
#define COUNT "{'type': 'int-box', 'dtype': 'int64', 'low': -100, 'high': 100}"
#define FLOATS(shape) "{'type': 'float-box', 'shape': [" shape "]}"

/* The keys of a dict are a, b and so on. Each has a space and then a layer in the list. */
static const char *joined(int axis, const char *const *keys)
{
    cgr_text spaces = {.arena = arena, .error = &error}, layers = spaces;
    for (int i = 0; keys[0]; i++, keys += 2) {
        cgr_text_format(&spaces, ", '%c': %s", 'a' + i, keys[0]);
        cgr_text_format(&layers, "%s'%c': %s", i ? ", " : "", 'a' + i, keys[1]);
    }
    return cgr_format(arena, &error,
                      "{'input_space': {'type': 'dict'%s}, 'layers': [{'type': 'nest-map', "
                      "'layers': {%s}}, {'type': 'concat', 'axis': %d}]}",
                      cgr_text_finish(&spaces), cgr_text_finish(&layers), axis);
}

TEST(like_chains_are_done_once_unless_the_batch_is_large)
{
    const char *spec = joined(-1, CGR_NAMES(COUNT, SCALED(2, 5), COUNT, SCALED(-3, 7)));
    assert_steps(spec, 2, "concat elements");
    assert_runs(spec, "{'a': [1, 9], 'b': [2, 9]}", "[[2, -6], [5, -7]]");
    assert_steps(spec, 256, "elements elements concat");
}

TEST(pieces_may_be_wide_and_their_constants_of_any_size)
{
    const char *spec = joined(-1, CGR_NAMES(FLOATS("2"), STANDARD("[1, 2]", "[4, 16]"), FLOATS("3"),
                                            STANDARD("10", "[4, 4, 25]")));
    assert_steps(spec, 2, "concat elements");
    assert_runs(spec, "{'a': [[3, 10], [1, 2]], 'b': [[12, 14, 'NaN'], [10, 8, 20]]}",
                "[[1, 2, 1, 2, 'NaN'], [0, 0, 0, -1, 2]]");
}

TEST(a_constant_that_differs_from_row_to_row_stays)
{
    const char *const *keys = CGR_NAMES(FLOATS("2, 1"), "{'type': 'affine', 'scale': [[2], [3]]}",
                                        FLOATS("2, 1"), "{'type': 'affine', 'scale': [[4], [5]]}");
    const char *input = "{'a': [[[1], [1]]], 'b': [[[1], [1]]]}";
    assert_steps(joined(2, keys), 1, "multiply multiply concat");
    assert_steps(joined(1, keys), 1, "concat multiply");
    assert_runs(joined(1, keys), input, "[[[2], [3], [4], [5]]]");
}

TEST(an_adjacent_subset_is_joined_apart)
{
    const char *spec =
        joined(-1, CGR_NAMES(FLOATS(""), "'identity'", COUNT, SCALED(1, 9), COUNT, SCALED(2, 9),
                             COUNT, SCALED(3, 9), FLOATS(""), "'exp'"));
    assert_steps(spec, 1, "exp concat elements concat");
    assert_runs(spec, "{'a': [7], 'b': [4], 'c': [4], 'd': [4], 'e': [0]}", "[[7, 4, 8, 9, 1]]");
}

TEST(unlike_dtypes_are_cast_before_they_meet)
{
    const char *spec = joined(-1, CGR_NAMES(COUNT, SCALED(1, 9), COUNT, SCALED(2, 9), COUNT,
                                            SCALED(3, 9), FLOATS(""), SCALED(4, 9)));
    assert_steps(spec, 1, "concat cast concat elements");
    assert_runs(spec, "{'a': [1], 'b': [1], 'c': [4], 'd': [0.5]}", "[[1, 2, 9, 2]]");
}

TEST(nothing_moves_where_that_saves_no_step)
{
    const char *spec =
        joined(-1, CGR_NAMES(FLOATS("2"), "['exp', 'abs']", FLOATS("2"), "['log', 'abs']"));
    assert_steps(spec, 1, "elements elements concat");
}

TEST(a_step_that_can_fail_keeps_its_name)
{
#define WHOLE(scope) "{'type': 'convert-type', 'to_dtype': 'uint8', 'scope': '" scope "'}"
    const char *spec = joined(-1, CGR_NAMES(FLOATS(""), "[" WHOLE("left") ", 'exp']", FLOATS(""),
                                            "[" WHOLE("right") ", 'exp']"));
    assert_steps(spec, 1, "cast cast concat elements");
    assert_refused(spec, "{'a': [1], 'b': [300]}", "right", "element 0 is 300");
}
