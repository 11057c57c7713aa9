/* gru. */
#include "fixture.h"

#include <math.h>

static double gate(const cgr_nest *parameters, const char *kernel, const char *bias, size_t index,
                   double x)
{
    return x * cgr_tensor_number(cgr_nest_get(parameters, kernel), index) +
           cgr_tensor_number(cgr_nest_get(parameters, bias), index);
}

PROPERTY(it_follows_the_equations, 4)
{
    cgr_model *model = load_spec("{'type': 'gru', 'units': 1}");
    const cgr_tensor *input = random_tensor(seed, CGR_SHAPE(1, 5, 1), 2);
    cgr_session *session = session_for(model, input);
    const cgr_nest *parameters = randomize_parameters(model, seed);
    const cgr_nest *result = run_on(session, input);

    double h = 0;
    for (size_t time = 0; time < 5; time++) {
        double fed[3];
        double kept[3];
        for (size_t i = 0; i < 3; i++) {
            fed[i] = gate(parameters, "kernel", "bias", i, cgr_tensor_number(input, time));
            kept[i] = gate(parameters, "recurrent_kernel", "recurrent_bias", i, h);
        }
        double reset = 1 / (1 + exp(-fed[0] - kept[0]));
        double update = 1 / (1 + exp(-fed[1] - kept[1]));
        h = (1 - update) * tanh(fed[2] + reset * kept[2]) + update * h;
        ck_assert_double_eq_tol(cgr_tensor_number(cgr_nest_item(result, 0), time), h, 1e-5);
    }
    ck_assert_double_eq_tol(cgr_tensor_number(cgr_nest_item(result, 1), 0), h, 1e-5);
}

TEST(it_follows_a_time_major_space)
{
    assert_close(
        run_spec(TIME_MAJOR("[1]", "{'type': 'gru', 'units': 2, 'return_sequences': false}"),
                 "[[[1], [4]], [[2], [5]], [[3], [6]]]"),
        run_spec("[{'type': 'gru', 'units': 2, 'return_sequences': false}]",
                 "[[[1], [2], [3]], [[4], [5], [6]]]"));
}

TEST(the_initial_state_must_fit)
{
    assert_refused("{'type': 'gru', 'units': 2}", "{'inputs': [[1]], 'initial_state': [[0]]}",
                   "float32[1,2]", "float32[1,1]");
}
