/* Balances a pole on a cart with a recurrent policy from an ONNX file. */
#include <cgraph/cgr.h>

#include <math.h>
#include <stdio.h>

enum {
    POSITION,
    SPEED,
    ANGLE,
    SPIN,
    SENSORS
};

/* Stands in for the robot: a push, then 20 ms. False once the pole or the cart is lost. */
static bool push(float *sensors, bool right)
{
    float sine = sinf(sensors[ANGLE]), cosine = cosf(sensors[ANGLE]);
    float pull = ((right ? 10.0f : -10.0f) + 0.05f * sensors[SPIN] * sensors[SPIN] * sine) / 1.1f;
    float turn = (9.8f * sine - cosine * pull) / (2.0f / 3 - 0.05f * cosine * cosine / 1.1f);
    sensors[POSITION] += 0.02f * sensors[SPEED];
    sensors[SPEED] += 0.02f * (pull - 0.05f * turn * cosine / 1.1f);
    sensors[ANGLE] += 0.02f * sensors[SPIN];
    sensors[SPIN] += 0.02f * turn;
    return fabsf(sensors[POSITION]) < 2.4f && fabsf(sensors[ANGLE]) < 0.21f;
}

static cgr_status control(cgr_session *session, cgr_error *error)
{
    float *sensors = cgr_session_input(session, "obs", CGR_FLOAT32, SENSORS, error);
    const int64_t *action = cgr_session_output(session, "action", CGR_INT64, 1, error);
    if (!sensors || !action)
        return error->status;

    for (int lean = -1; lean <= 1; lean += 2) {
        cgr_session_reset(session); /* the policy forgets the episode before */
        sensors[POSITION] = sensors[SPEED] = sensors[SPIN] = 0;
        sensors[ANGLE] = 0.04f * (float)lean;
        int steps = 0;
        do {
            if (cgr_session_run(session, error) != CGR_OK)
                return error->status;
        } while (push(sensors, *action == 1) && ++steps < 100);
        printf("balanced for %d of 100 steps\n", steps);
    }
    return CGR_OK;
}

int main(int argc, char **argv)
{
    cgr_error error;
    cgr_registry *registry = cgr_registry_new(NULL, &error);
    bool ready = registry && cgr_registry_search(registry, NULL, NULL, NULL, &error) == CGR_OK;
    const char *path = argc > 1 ? argv[1] : "policy.safetensors";
    cgr_model *model = ready ? cgr_model_load(registry, path, &error) : NULL;
    cgr_program *program =
        model ? cgr_program_new(model, CGR_SIZED(cgr_trace, .batch = 1), &error) : NULL;
    cgr_session *session = program ? cgr_session_new(program, &error) : NULL;
    bool done = session && control(session, &error) == CGR_OK;
    if (!done)
        (void)fprintf(stderr, "%s\n", error.message);
    cgr_session_release(session);
    cgr_program_release(program);
    cgr_model_release(model);
    cgr_registry_release(registry);
    return done ? 0 : 1;
}
