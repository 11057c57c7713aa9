#include "fixture.h"

#include <math.h>

size_t random_size(uint64_t seed, uint64_t index, size_t low, size_t high)
{
    return low + cgr_random_bits(seed, index) % (high - low + 1);
}

const cgr_tensor *random_tensor(uint64_t seed, cgr_shape shape, size_t outer)
{
    shape.outer = outer;
    const cgr_tensor *tensor = cgr_tensor_new(arena, &shape, NULL, &error);
    assert_made(tensor);
    float *values = cgr_tensor_data(tensor);
    for (size_t i = 0; i < cgr_shape_count(&shape); i++)
        values[i] = (float)(2 * cgr_random_uniform(cgr_random_key(seed, "tensor"), i) - 1);
    return tensor;
}

cgr_session *session_for(cgr_model *model, const cgr_nest *input)
{
    cgr_session *session = open_session(model, CGR_SIZED(cgr_trace, .input = input));
    assert_made(session);
    return session;
}

cgr_session *session_like(const char *spec, const char *input)
{
    cgr_model *model = load_spec(spec);
    assert_made(model);
    return session_for(model,
                       cgr_space_read(arena, cgr_model_space(model, NULL), parsed(input), &error));
}

const cgr_nest *run_on(cgr_session *session, const cgr_nest *input)
{
    assert_ok(cgr_session_feed(session, input, &error));
    assert_ok(cgr_session_run(session, &error));
    return cgr_nest_copy(arena, cgr_session_outputs(session), &error);
}

const cgr_nest *randomize_parameters(cgr_model *model, uint64_t seed)
{
    const cgr_nest *parameters = cgr_model_parameters(model, arena, &error);
    for (size_t i = 0; i < cgr_nest_size(parameters); i++) {
        const cgr_shape *shape = cgr_tensor_shape(cgr_nest_item(parameters, i));
        memcpy(cgr_tensor_data(cgr_nest_item(parameters, i)),
               cgr_tensor_data(random_tensor(cgr_random_bits(seed, i), *shape, 0)),
               cgr_shape_bytes(shape));
    }
    assert_ok(cgr_model_set_parameters(model, parameters, &error));
    return parameters;
}

cgr_status try_training(cgr_model *model, const cgr_tensor *input, float *loss)
{
    const cgr_shape *shape = cgr_tensor_shape(cgr_session_outputs(session_for(model, input)));
    const cgr_tensor *zeros = cgr_tensor_new(arena, shape, NULL, &error);
    const cgr_nest *optimizer = parsed("{'type': 'gradient-descent', 'learning_rate': 1}");
    cgr_trainer *trainer =
        cgr_trainer_new(model, CGR_SIZED(cgr_training, .optimizer = optimizer), &error);
    assert_made(trainer);
    cgr_task *task = cgr_trainer_task(trainer, NULL, parsed("'mse'"), &error);
    assert_made(task);
    cgr_status status = cgr_task_step(task, input, zeros, loss, &error);
    cgr_trainer_release(trainer);
    return status;
}

float train_once(cgr_model *model, const cgr_tensor *input)
{
    float loss = NAN;
    assert_ok(try_training(model, input, &loss));
    return loss;
}

static double mean_square(cgr_model *model, cgr_session *session, const cgr_nest *parameters,
                          const cgr_tensor *input)
{
    assert_ok(cgr_model_set_parameters(model, parameters, &error));
    cgr_session_reset(session);
    const cgr_tensor *output = run_on(session, input);
    size_t count = cgr_shape_count(cgr_tensor_shape(output));
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pow(cgr_tensor_number(output, i), 2);
    return sum / (double)count;
}

void assert_trains(const char *spec, const cgr_tensor *input)
{
    const float nudge = 1e-3F;
    cgr_model *model = load_spec(spec);
    cgr_session *session = session_for(model, input);
    const cgr_nest *before = randomize_parameters(model, 1);
    double loss = mean_square(model, session, before, input);
    ck_assert_double_eq_tol(train_once(model, input), loss, 1e-5 * (1 + loss));
    const cgr_nest *after = cgr_model_parameters(model, arena, &error);

    double steepest = 0;
    for (size_t which = 0; which < cgr_nest_size(before); which++) {
        float *values = cgr_tensor_data(cgr_nest_item(before, which));
        for (size_t i = 0; i < cgr_shape_count(cgr_tensor_shape(cgr_nest_item(before, which)));
             i++) {
            float value = values[i];
            values[i] = value + nudge;
            double above = mean_square(model, session, before, input);
            values[i] = value - nudge;
            double slope = (above - mean_square(model, session, before, input)) / (2 * nudge);
            values[i] = value;
            double gradient = value - cgr_tensor_number(cgr_nest_item(after, which), i);
            ck_assert_msg(fabs(gradient - slope) < 5e-4 * (1 + loss) + 5e-3 * fabs(slope),
                          "%s[%zu] has the gradient %g, but the slope %g",
                          cgr_nest_keys(before)[which], i, gradient, slope);
            steepest = fmax(steepest, fabs(slope));
        }
    }
    ck_assert_double_gt(steepest, 0.01);
}
