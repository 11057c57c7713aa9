/* lstm and gru. */
#include "oracle.h"

#include <math.h>

enum {
    ROWS = 9,
    STEPS = 3,
    FEATURES = 2,
    MOST_UNITS = 33
};

#define LENGTHS "{'data': [3, 0, 2, 1, 3, 3, 2, 3, 1], 'dtype': 'int64'}"
static const int lengths[ROWS] = {3, 0, 2, 1, 3, 3, 2, 3, 1};
static const int sizes[] = {1, 7, 16, 17, MOST_UNITS};

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

/* A column of x·kernel + h·recurrent, either of which may be NULL. */
static double sum_of(const float *x, const float *kernel, const double *h, const float *recurrent,
                     int units, int width)
{
    double sum = 0;
    for (int i = 0; x && i < FEATURES; i++)
        sum += (double)x[i] * kernel[i * width];
    for (int i = 0; h && i < units; i++)
        sum += h[i] * recurrent[i * width];
    return sum;
}

/* With a forget_bias of 0.5 and a cell_clip of 1.25. */
static void lstm_step(const float *const *inputs, int units, const float *x, const double *h,
                      double *c, double *next)
{
    for (int u = 0; u < units; u++) {
        double z[4];
        for (int gate = 0; gate < 4; gate++) {
            const float *column = inputs[1] + gate * units + u;
            z[gate] = sum_of(x, column, h, column + FEATURES * 4 * units, units, 4 * units) +
                      inputs[2][gate * units + u];
        }
        c[u] = sigmoid(z[2] + 0.5 + inputs[7][u] * c[u]) * c[u] +
               sigmoid(z[0] + inputs[6][u] * c[u]) * tanh(z[1]);
        c[u] = fmax(-1.25, fmin(c[u], 1.25));
        next[u] = sigmoid(z[3] + inputs[8][u] * c[u]) * tanh(c[u]);
    }
}

static void gru_step(const float *const *inputs, int units, const float *x, const double *h,
                     double *next)
{
    for (int u = 0; u < units; u++) {
        double of_x[3], of_h[3];
        for (int gate = 0, at = u; gate < 3; gate++, at += units) {
            of_x[gate] = sum_of(x, inputs[1] + at, NULL, NULL, units, 3 * units) + inputs[3][at];
            of_h[gate] = sum_of(NULL, NULL, h, inputs[2] + at, units, 3 * units) + inputs[4][at];
        }
        double z = sigmoid(of_x[1] + of_h[1]);
        next[u] = (1 - z) * tanh(of_x[2] + sigmoid(of_x[0] + of_h[0]) * of_h[2]) + z * h[u];
    }
}

/* The final states are checked here, the outputs left in the oracle. */
static void expect_row(oracle *test, const cgr_nest *result, int units, bool reverse, int row)
{
    bool lstm = strcmp(test->op, "lstm") == 0;
    double c[MOST_UNITS], h[MOST_UNITS];
    for (int u = 0; u < units; u++) {
        c[u] = lstm ? test->inputs[3][row * units + u] : 0;
        h[u] = test->inputs[lstm ? 4 : 5][row * units + u];
    }
    for (int order = 0; order < lengths[row]; order++) {
        int at = row * STEPS + (reverse ? lengths[row] - 1 - order : order);
        if (lstm)
            lstm_step(test->inputs, units, test->inputs[0] + at * FEATURES, h, c,
                      test->y + at * units);
        else
            gru_step(test->inputs, units, test->inputs[0] + at * FEATURES, h, test->y + at * units);
        memcpy(h, test->y + at * units, (size_t)units * sizeof *h);
    }
    const float *last_c = cgr_tensor_data(cgr_nest_item(result, 1));
    const float *last_h = cgr_tensor_data(cgr_nest_item(result, lstm ? 2 : 1));
    for (int u = 0; u < units; u++) {
        ck_assert_double_eq_tol(last_h[row * units + u], h[u], 1e-4);
        if (lstm)
            ck_assert_double_eq_tol(last_c[row * units + u], c[u], 1e-4);
    }
}

static void check_definition(oracle test, int units, bool reverse)
{
    const cgr_nest *result = run_step(test.op, test.use, false);
    assert_made(result);
    for (int row = 0; row < ROWS; row++)
        expect_row(&test, result, units, reverse, row);
    assert_result(&test);
    expect_reference_gradients(&test);
    assert_gradients(&test);
}

PROPERTY(lstm_follows_its_definition, 2 * CGR_COUNT(sizes))
{
    int u = sizes[seed / 2], reverse = seed % 2;
    check_definition(oracle_new("lstm", (size_t)u * ROWS * STEPS,
                                "'inputs': [[9, 3, 2], [%d, %d], [%d], [9, %d], [9, %d], " LENGTHS
                                ", [%d], [%d], [%d]], 'attributes': [0.5, 1.25, %d]",
                                FEATURES + u, 4 * u, 4 * u, u, u, u, u, u, reverse),
                     u, reverse);
}

PROPERTY(gru_follows_its_definition, 2 * CGR_COUNT(sizes))
{
    int u = sizes[seed / 2], reverse = seed % 2;
    check_definition(
        oracle_new("gru", (size_t)u * ROWS * STEPS,
                   "'inputs': [[9, 3, 2], [2, %d], [%d, %d], [%d], [%d], [9, %d], " LENGTHS
                   "], 'attributes': [%d]",
                   3 * u, u, 3 * u, 3 * u, 3 * u, u, reverse),
        u, reverse);
}

#define LSTM(more) "{'inputs': [[1, 2, 3], [5, 8], [8]" more "]}"
#define GRU(more) "{'inputs': [[1, 2, 3], [3, 6], [2, 6], [6], [6]" more "]}"
#define ZEROS ", {'data': [[0, 0]]}"

TEST(an_absent_state_is_zero)
{
    assert_close(run_step("lstm", LSTM(""), false), run_step("lstm", LSTM(ZEROS ZEROS), true));
    assert_close(run_step("gru", GRU(""), false), run_step("gru", GRU(ZEROS), true));
}

TEST(with_no_steps_the_state_is_held)
{
    const cgr_nest *result = run_step(
        "lstm", "{'inputs': [[1, 0, 3], [5, 8], [8], {'data': [[1, 2]]}, {'data': [[3, 4]]}]}",
        false);
    assert_made(result);
    assert_value(cgr_nest_item(result, 1), "[[1, 2]]");
    assert_value(cgr_nest_item(result, 2), "[[3, 4]]");
}

TEST(lengths_must_fit_the_sequence)
{
    assert_step_fails("lstm", LSTM(", null, null, {'data': [3], 'dtype': 'int32'}"), "0 to 2",
                      "has 3");
    assert_step_fails("gru", GRU(", null, {'data': [-1], 'dtype': 'int16'}"), "row 0 has -1");
    assert_step_fails("gru", GRU(", null, {'data': [1]}"), "integer lengths", "float32");
    assert_step_fails("gru", GRU(", null, {'data': [1, 1], 'dtype': 'int32'}"), "[1]", "[2]");
}

TEST(operands_that_do_not_fit_are_refused)
{
    assert_step_fails("lstm", "{'inputs': [[2, 3], [5, 8], [8]]}", "sequence", "[2,3]");
    assert_step_fails("lstm", "{'inputs': [[1, 2, 3], [5, 9], [8]]}", "kernel", "[5,8]", "[5,9]");
    assert_step_fails("lstm", LSTM(", [2, 2]"), "state c", "[1,2]", "[2,2]");
    assert_step_fails("lstm", LSTM(", null, null, null, [3]"), "peepholes", "[2]", "[3]");
    assert_step_fails("lstm", "{'inputs': [[1, 2, 3], [5, 8], [8]], 'attributes': [0, -1]}",
                      "cell_clip");
    assert_step_fails("gru", "{'inputs': [[1, 2, 3], [3, 6], [3, 6], [6], [6]]}",
                      "recurrent kernel");
    assert_step_fails("gru", GRU(", {'data': [[0, 0]], 'dtype': 'int32'}"), "state", "int32");
}
