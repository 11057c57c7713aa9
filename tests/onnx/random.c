/* The operators that draw at random. */
#include "operators.h"

#include <math.h>

enum {
    DRAWS = 10000
};

/* The nodes may read `p`, which is 0.25 in the shape of x. */
static void check_moments(const char *nodes, double mean, double deviation)
{
    const char *graph = FORMAT(GRAPH(22, "'float32', 'B', 5000",
                                     "'z': 0.0, 'q': 0.25, 'on': {'$tensor': {'dtype': 'bool', "
                                     "'shape': [], 'data': [true]}}",
                                     "['n', 'Mul', 'x', 'z'], ['p', 'Add', 'n', 'q'], %s"),
                               nodes);
    const cgr_tensor *draws = cgr_nest_item(run_on_noise(graph_spec(graph, ""), 0), 0);
    ck_assert_uint_eq(cgr_shape_count(cgr_tensor_shape(draws)), DRAWS);
    double sum = 0, squares = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        sum += cgr_tensor_number(draws, i);
        squares += pow(cgr_tensor_number(draws, i) - mean, 2);
    }
    ck_assert_double_eq_tol(sum / DRAWS, mean, deviation / 25);
    ck_assert_double_eq_tol(sqrt(squares / DRAWS), deviation, deviation / 25);
}

TEST(draws_have_their_mean_and_deviation)
{
    check_moments("['y', 'RandomNormalLike', 'x', {'mean': 3.0, 'scale': 0.5}]", 3, 0.5);
    check_moments("['y', 'RandomNormal', {'shape': [4, 2500], 'mean': -1.0}]", -1, 1);
    check_moments("['y', 'RandomUniformLike', 'x']", 0.5, sqrt(1 / 12.0));
    check_moments("['y', 'RandomUniform', {'shape': [10000], 'low': -4.0, 'high': 2.0}]", -1,
                  sqrt(3));
    check_moments("['y', 'Bernoulli', 'p', {'dtype': 7}]", 0.25, sqrt(3) / 4);
}

TEST(two_nodes_draw_apart)
{
    check_moments(
        "['a', 'RandomUniformLike', 'x'], ['b', 'RandomUniformLike', 'x'], ['y', 'Sub', 'a', 'b']",
        0, sqrt(1 / 6.0));
}

TEST(certain_chances_are_kept)
{
    assert_gives(GRAPH(15, "'float32', 4", "", "['y', 'Bernoulli', 'x', {'dtype': 9}]"),
                 "[0, 1, 1, 0]", "{'y': [false, true, true, false]}");
}

TEST(dropout_drops_only_in_training_mode)
{
    check_moments("['y', 'Dropout', 'p', 'q', 'on', {'seed': 3}]", 0.25, sqrt(1 / 48.0));
    check_moments("[['d', 'y'], 'Dropout', 'p', 'q', 'on']", 0.75, sqrt(3) / 4);
    assert_gives(GRAPH(7, "'float32', 2", "", "[['d', 'y'], 'Dropout', 'x', {'ratio': 0.9}]"),
                 "[3, 4]", "{'y': [1, 1]}");
    assert_gives(
        GRAPH(13, "'bool'", "'v': [1.5, 2.5, 3.5], 'r': 0.99", "['y', 'Dropout', 'v', 'r', 'x']"),
        "false", "{'y': [1.5, 2.5, 3.5]}");
    assert_graph_refused(
        GRAPH(13, "'bool'", "'v': [1.5], 'r': 1.0", "['y', 'Dropout', 'v', 'r', 'x']"), "true",
        "Dropout", "\"ratio\"");
}

TEST(a_masked_action_is_never_drawn)
{
    assert_gives(GRAPH(9, "'float32', 'B', 3", "",
                       "['l', 'Log', 'x'], ['y', 'Multinomial', 'l', {'sample_size': 2}]"),
                 "[[0, 1, 0], [0, 0, 1]]",
                 "{'y': {'$tensor': {'dtype': 'int32', 'shape': [2, 2], 'data': [1, 1, 2, 2]}}}");
}

static const char *draws_of(const char *operation, const char *attributes)
{
    const char *graph =
        FORMAT(GRAPH(9, "'float32', 40, 3", "", "['y', '%s', 'x', {%s}]"), operation, attributes);
    return printed(run_on_noise(graph_spec(graph, ""), 0), 0);
}

TEST(a_seed_attribute_changes_the_draws)
{
    for (const char *const *each =
             CGR_NAMES("RandomNormalLike", "RandomUniformLike", "Bernoulli", "Multinomial");
         *each; each++) {
        const char *first = draws_of(*each, "'seed': 1.0");
        ck_assert_str_eq(draws_of(*each, "'seed': 1.0"), first);
        ck_assert_str_ne(draws_of(*each, "'seed': 2.0"), first);
        ck_assert_str_ne(draws_of(*each, ""), first);
    }
}
