/* neural-network: what it does beyond a stack. */
#include "support/model.h"

#define NETWORK(layers) "{'type': 'neural-network', 'layers': [" layers "]}"
#define LSTM "{'type': 'lstm', 'units': 2, 'scope': 'memory'}"
#define OUTPUTS "{'type': 'select', 'inputs': '0'}"
#define HEAD "{'type': 'dense', 'units': 1, 'scope': 'head'}"
#define STEPS "[[[1], [2], [3]]]"

static void assert_alike(const char *spec, const char *other)
{
    assert_close(run_spec(spec, STEPS), run_spec(other, STEPS));
}

TEST(state_is_dropped_before_a_layer_that_takes_none)
{
    assert_alike(NETWORK(LSTM ", " HEAD), "[" LSTM ", " OUTPUTS ", " HEAD "]");
    assert_refused("[" LSTM ", " HEAD "]", NULL, "memory", "head", "neural-network");
}

TEST(state_is_seen_through_containers)
{
    assert_alike(NETWORK("[" LSTM "], [], [" HEAD "]"),
                 "[[" LSTM "], " OUTPUTS ", [], [" HEAD "]]");
    assert_made(run_spec(
        NETWORK("{'type': 'parallel', 'branches': [[]], 'combine': " LSTM "}, " HEAD), STEPS));
}

TEST(state_goes_on_to_a_layer_that_takes_it_and_out_at_the_end)
{
    assert_alike(NETWORK(LSTM ", [], {'type': 'lstm', 'units': 2}"),
                 "[" LSTM ", {'type': 'lstm', 'units': 2}]");
}

TEST(a_fold_does_not_hide_time_from_a_recurrent_layer)
{
    assert_alike("{'type': 'neural-network', 'fold_time_rank': true, 'unfold_time_rank': true, "
                 "'layers': [[" LSTM "], " HEAD "]}",
                 NETWORK("[" LSTM "], " HEAD));
    assert_alike("{'type': 'neural-network', 'fold_time_rank': true, 'layers': "
                 "[{'type': 'lstm', 'units': 2, 'scope': 'memory', 'stateful': true}, " HEAD "]}",
                 NETWORK(LSTM ", " HEAD ", {'fold_time_rank': true}"));
}
