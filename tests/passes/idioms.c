/* The idioms pass, on the spellings of normalisation and of GELU's tanh form. */
#include "steps.h"

#include <cgraph/plugin.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 3, /* of each axis, so that a wrong broadcast fits too */
    DEEPEST = 8
};

/* Words in postfix order. "mean" keeps the last axis, "sum" drops it, and "column" restores it. */
static const cgr_tensor *apply_word(cgr_call *call, const char *word, const cgr_tensor **stack,
                                    size_t *count)
{
    const cgr_shape rows = CGR_SHAPE(SIDE, SIDE);
    char *end;
    float number = strtof(word, &end);
    if (!*end)
        return cgr_scalar(call, number);
    if (!strcmp(word, "x"))
        return cgr_reshape(call, call->arguments[0], &CGR_SHAPE(SIDE, SIDE, SIDE));
    if (!strcmp(word, "scale") || !strcmp(word, "offset"))
        return cgr_parameter(call, word, &CGR_SHAPE(SIDE),
                             CGR_SIZED(cgr_initializer, .fill = CGR_FILL_UNIFORM, .scale = 1));
    const cgr_tensor *top = stack[--*count];
    if (!strcmp(word, "mean"))
        return cgr_emit(call, "reduce", CGR_INPUTS(top), CGR_ATTRIBUTES(CGR_MEAN, 2, 3));
    if (!strcmp(word, "sum"))
        return cgr_reshape(
            call, cgr_emit(call, "reduce", CGR_INPUTS(top), CGR_ATTRIBUTES(CGR_SUM, 2, 3)), &rows);
    if (!strcmp(word, "column"))
        return cgr_reshape(call, top, &CGR_SHAPE(SIDE, SIDE, 1));
    if (!strcmp(word, "tanh"))
        return cgr_emit(call, "activation", CGR_INPUTS(top), CGR_ATTRIBUTES(CGR_TANH));
    if (!strcmp(word, "sqrt") || !strcmp(word, "negate"))
        return cgr_unary(call, word, top);
    return cgr_binary(call, word, stack[--*count], top);
}

static const cgr_nest *calculate(cgr_call *call)
{
    const cgr_tensor *stack[DEEPEST] = {0};
    size_t count = 0;
    char word[16];
    const char *rest = cgr_get_text(call->options, "words");
    for (int length; sscanf(rest, "%15s%n", word, &length) == 1; rest += length) {
        const cgr_tensor *result = apply_word(call, word, stack, &count);
        stack[count++] = result;
    }
    return stack[0];
}

static const cgr_type postfix_type =
    CGR_TYPE("postfix", .options = CGR_OPTIONS(CGR_OPTION("words", CGR_OPTION_TEXT, NULL, "")),
             .methods = CGR_METHODS(
                 CGR_METHOD("apply", .call = calculate, .parameters = CGR_NAMES("inputs"))));
CGR_PLUGIN(postfix, .types = CGR_TYPES(&postfix_type));

/* Holds the result to the reference on the way. */
static const char *steps_for(const char *words)
{
    const char *spec = cgr_format(
        arena, &error,
        "{'type': 'postfix', 'words': '%s', 'input_space': {'type': 'float', 'shape': [%d, %d]}}",
        words, SIDE, SIDE);
    const cgr_nest *results[2];
    for (int reference = 0; reference < 2; reference++) {
        cgr_session *session = open_session(
            load_spec(spec), CGR_SIZED(cgr_trace, .batch = SIDE, .reference = reference));
        assert_made(session);
        assert_ok(cgr_session_feed(session, drawn(1, CGR_SHAPE(SIDE, SIDE, SIDE)), &error));
        assert_ok(cgr_session_run(session, &error));
        results[reference] = cgr_session_outputs(session);
    }
    assert_close(results[0], results[1]);
    return steps_after_passes(spec, SIDE);
}

#define SQUARES "x 2 power mean 0.1 add "
#define CENTERED "x x mean subtract "
#define GAIN CENTERED CENTERED "multiply mean 0.1 add -0.5 power scale multiply "
#define AVERAGE "sum 3 divide "
#define GATE "0.044715 multiply x add 0.7978845608 multiply tanh 1 add "

TEST(each_spelling_is_one_step)
{
    static const char *const norms[] = {
        "x " SQUARES "sqrt divide scale multiply",
        "scale x 1 " SQUARES "sqrt divide multiply multiply",
        "x " SQUARES "-0.5 power multiply",
        "x " SQUARES "-0.5 power scale multiply multiply",
        CENTERED GAIN "multiply offset add",
        "x " GAIN "multiply offset x mean " GAIN "multiply subtract add",
        "x " GAIN "multiply x mean negate " GAIN "multiply offset add add",
        "x x " AVERAGE "column subtract 1 0 x 2 power " AVERAGE "x " AVERAGE
        "2 power subtract maximum column 0.1 add sqrt divide scale multiply multiply"};
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_postfix, &error));
    for (size_t i = 0; i < CGR_COUNT(norms); i++)
        ck_assert_str_eq(steps_for(norms[i]), "layer_norm");
    ck_assert_str_eq(steps_for("0.5 x multiply x 3 power " GATE "multiply"), "activation");
    ck_assert_str_eq(steps_for("x x x multiply multiply " GATE "x multiply 0.5 multiply"),
                     "activation");
}

TEST(what_only_looks_like_normalisation_stays)
{
    static const char *const others[] = {"x x 2 power " AVERAGE "0.1 add sqrt divide",
                                         "x x 2 power sum 2 divide column 0.1 add sqrt divide",
                                         "x x 2 power " AVERAGE
                                         "0.1 add -0.5 power scale multiply multiply"};
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_postfix, &error));
    for (size_t i = 0; i < CGR_COUNT(others); i++)
        ck_assert_ptr_null(strstr(steps_for(others[i]), "layer_norm"));
}
