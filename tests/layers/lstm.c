/* lstm. */
#include "fixture.h"

#include <math.h>

enum {
    FEATURES = 2,
    UNITS = 3,
    STEPS = 4
};

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

/* Zero for a parameter that the layer lacks. */
static double weight(const cgr_nest *parameters, const char *name, size_t index)
{
    const cgr_tensor *tensor = cgr_nest_get(parameters, name);
    return tensor ? cgr_tensor_number(tensor, index) : 0;
}

/* One step by the textbook, with forget_bias 0.25 and cell_clip 0.5. */
static void advance(const cgr_nest *parameters, const float *x, double *c, double *h)
{
    double z[4][UNITS];
    for (size_t gate = 0; gate < 4; gate++)
        for (size_t unit = 0; unit < UNITS; unit++) {
            z[gate][unit] = weight(parameters, "bias", gate * UNITS + unit);
            for (size_t row = 0; row < FEATURES + UNITS; row++)
                z[gate][unit] += (row < FEATURES ? x[row] : h[row - FEATURES]) *
                                 weight(parameters, "kernel", (row * 4 + gate) * UNITS + unit);
        }
    for (size_t unit = 0; unit < UNITS; unit++) {
        double input = sigmoid(z[0][unit] + weight(parameters, "peephole_i", unit) * c[unit]);
        double forget =
            sigmoid(z[2][unit] + 0.25 + weight(parameters, "peephole_f", unit) * c[unit]);
        c[unit] = fmax(-0.5, fmin(0.5, forget * c[unit] + input * tanh(z[1][unit])));
        h[unit] =
            sigmoid(z[3][unit] + weight(parameters, "peephole_o", unit) * c[unit]) * tanh(c[unit]);
    }
}

PROPERTY(it_follows_the_equations, 6)
{
    cgr_model *model = load_spec(cgr_format(
        arena, &error,
        "{'type': 'lstm', 'units': 3, 'forget_bias': 0.25, 'cell_clip': 0.5, 'use_peepholes': %s}",
        seed % 2 ? "true" : "false"));
    const cgr_tensor *input = random_tensor(seed, CGR_SHAPE(1, STEPS, FEATURES), 2);
    cgr_session *session = session_for(model, input);
    const cgr_nest *parameters = randomize_parameters(model, seed);
    ck_assert_uint_eq(cgr_nest_size(parameters), seed % 2 ? 5 : 2);
    const cgr_nest *result = run_on(session, input);

    double c[UNITS] = {0};
    double h[UNITS] = {0};
    for (size_t time = 0; time < STEPS; time++) {
        advance(parameters, (const float *)cgr_tensor_data(input) + time * FEATURES, c, h);
        for (size_t unit = 0; unit < UNITS; unit++)
            ck_assert_double_eq_tol(
                cgr_tensor_number(cgr_nest_item(result, 0), time * UNITS + unit), h[unit], 1e-5);
    }
    for (size_t unit = 0; unit < UNITS; unit++) {
        ck_assert_double_eq_tol(cgr_tensor_number(cgr_nest_at(result, "1/0", &error), unit),
                                c[unit], 1e-5);
        ck_assert_double_eq_tol(cgr_tensor_number(cgr_nest_at(result, "1/1", &error), unit),
                                h[unit], 1e-5);
    }
}

#define LSTM "{'type': 'lstm', 'units': 1"

TEST(a_short_row_holds_its_state_and_ends_in_zero)
{
    const char *spec = LSTM ", 'return_sequences': false}";
    const cgr_nest *cut = run_spec(
        spec, "{'inputs': [[[1], [2]]], 'sequence_length': " TENSOR("int32", "[1]", "[1]") "}");
    assert_value(cgr_nest_item(cut, 0), "[[0]]");
    assert_close(cgr_nest_item(cut, 1), cgr_nest_item(run_spec(spec, "[[1]]"), 1));
}

TEST(time_major_swaps_inputs_and_outputs)
{
    assert_close(run_spec("['transpose', " LSTM
                          ", 'stateful': true, 'time_major': true}, 'transpose']",
                          "[[[1], [2], [3]], [[4], [5], [6]]]"),
                 run_spec("[" LSTM ", 'stateful': true}]", "[[[1], [2], [3]], [[4], [5], [6]]]"));
}

TEST(bad_arguments_are_refused)
{
    assert_refused(LSTM "}", "{'$tuple': [[[1]], [[0]]]}", "tuple of c and h");
    assert_refused(LSTM "}", "{'$tuple': [[[1]], {'$tuple': [[[0]], [[0, 0]]]}]}", "initial h",
                   "float32[1,1]", "float32[1,2]");
    assert_refused(LSTM "}", "{'$tuple': [[[1]], {'$tuple': [null, [[0]]]}]}", "tuple of c and h");
    assert_refused(LSTM "}", "{'inputs': [[1]], 'sequence_length': [1]}", "sequence_length",
                   "integers");
    assert_refused(LSTM ", 'cell_clip': 0}", NULL, "cell_clip");
    assert_refused(LSTM ", 'static_loop': 'yes'}", NULL, "static_loop");
}
