/* What holds for lstm and gru alike: each test runs once with either. */
#include "fixture.h"

static const char *cell(uint64_t which, const char *options)
{
    return cgr_format(arena, &error, "{'type': '%s', 'units': 2%s}", which ? "gru" : "lstm",
                      options);
}

PROPERTY(a_returned_state_continues_the_sequence, 2)
{
    const cgr_nest *first = run_spec(cell(seed, ""), "[[[1], [2]]]");
    const char *rest =
        cgr_format(arena, &error, "{'$tuple': [[[3]], %s]}", printed(cgr_nest_item(first, 1), 0));
    assert_close(run_spec(cell(seed, ""), rest),
                 run_spec(cell(seed, ", 'return_sequences': false"), "[[[1], [2], [3]]]"));
}

PROPERTY(a_stateful_cell_returns_its_outputs_alone, 2)
{
    assert_close(run_spec(cell(seed, ", 'stateful': true"), "[[[1], [2]]]"),
                 cgr_nest_item(run_spec(cell(seed, ""), "[[[1], [2]]]"), 0));
}

PROPERTY(the_error_before_a_plain_layer_gives_advice, 2)
{
    const char *format = "[%s, {'type': 'dense', 'units': 1}]";
    assert_refused(cgr_format(arena, &error, format, cell(seed, "")), NULL, "stateful",
                   "neural-network");
    assert_made(load_spec(cgr_format(arena, &error, format, cell(seed, ", 'stateful': true"))));
}

PROPERTY(other_ranks_are_refused, 2)
{
    assert_refused(cell(seed, ""), "[1]", "[batch, time, features]", "float32[1]");
    assert_refused(cell(seed, ""), "[[[[1]]]]", "float32[1,1,1,1]");
    assert_refused(cell(seed, ", 'input_space': 'float'"), "[[1, 2]]", "beyond batch and time");
    assert_refused(cell(seed, ", 'return_sequences': false"), TENSOR("float32", "[1, 0, 1]", "[]"),
                   "last step");
}

PROPERTY(they_train_from_fresh_state, 2)
{
    assert_trains(cell(seed, ", 'stateful': true"), random_tensor(0, CGR_SHAPE(2, 3, 2), 2));
    assert_trains(cell(seed, ", 'stateful': true, 'return_sequences': false"),
                  random_tensor(0, CGR_SHAPE(2, 3, 2), 2));
}
