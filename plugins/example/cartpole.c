/* A host that trains: it learns to balance a pole on a cart by PPO, saves the policy, and then
 * plays from the saved file. Build and run it with
 *
 *     cc -o cartpole cartpole.c $(pkg-config --cflags --libs cgraph-core) -lm
 *     ./cartpole specs/train/cartpole.json cartpole.safetensors */
#include <cgraph/cgr.h>
#include <cgraph/random.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    CARTS = 32, /* that explore side by side */
    MOVES = 32, /* of each in a round */
    ROUNDS = 100,
    LESSONS = 8, /* steps on each round's experience */
    EPISODES = 100,
    LONGEST_EPISODE = 500
};

typedef struct cart {
    float position, speed, angle, spin;
} cart;

/* Every episode starts near the middle and nearly upright, each in its own way. */
static cart start(uint64_t episode)
{
    float offsets[4];
    for (size_t i = 0; i < 4; i++)
        offsets[i] = (float)(cgr_random_uniform(episode, i) - 0.5) / 10;
    return (cart){offsets[0], offsets[1], offsets[2], offsets[3]};
}

/* Barto, Sutton and Anderson's task, in SI units. Returns whether the episode goes on. */
static bool push(cart *self, int64_t action)
{
    const float gravity = 9.8F, mass = 1.1F, pole_mass = 0.1F, half_length = 0.5F, tick = 0.02F;
    float sine = sinf(self->angle), cosine = cosf(self->angle);
    float force =
        (action ? 10.0F : -10.0F) + pole_mass * half_length * self->spin * self->spin * sine;
    float turn = (gravity * sine - cosine * force / mass) /
                 (half_length * (4.0F / 3 - pole_mass * cosine * cosine / mass));
    self->position += tick * self->speed;
    self->speed += tick * (force - pole_mass * half_length * turn * cosine) / mass;
    self->angle += tick * self->spin;
    self->spin += tick * turn;
    return fabsf(self->position) <= 2.4F && fabsf(self->angle) <= 0.2094F;
}

/* What a round leaves to learn from. */
typedef struct experience {
    cart states[MOVES][CARTS];
    float logits[MOVES][CARTS][2];
    int64_t actions[MOVES][CARTS];
    bool survived[MOVES][CARTS];
    float values[MOVES + 1][CARTS], advantages[MOVES][CARTS], returns[MOVES][CARTS];
} experience;

static cgr_status explore(cgr_session *session, experience *seen, uint64_t *episodes,
                          cgr_error *error)
{
    cart *carts = cgr_session_input(session, "", CGR_FLOAT32, CARTS * 4, error);
    const float *logits = cgr_session_output(session, "logits", CGR_FLOAT32, CARTS * 2, error);
    const float *values = cgr_session_output(session, "value", CGR_FLOAT32, CARTS, error);
    const int64_t *actions = cgr_session_output(session, "action", CGR_INT64, CARTS, error);
    if (!carts || !logits || !values || !actions)
        return error->status;
    for (size_t move = 0; cgr_session_run(session, error) == CGR_OK; move++) {
        memcpy(seen->values[move], values, sizeof seen->values[move]);
        if (move == MOVES)
            return CGR_OK;
        memcpy(seen->states[move], carts, sizeof seen->states[move]);
        memcpy(seen->logits[move], logits, sizeof seen->logits[move]);
        memcpy(seen->actions[move], actions, sizeof seen->actions[move]);
        for (size_t i = 0; i < CARTS; i++) {
            seen->survived[move][i] = push(&carts[i], actions[i]);
            if (!seen->survived[move][i])
                carts[i] = start((*episodes)++);
        }
    }
    return error->status;
}

/* Generalised advantage estimation. A move earns 1 - discount, so values lie between 0 and 1. */
static void estimate(experience *seen)
{
    const float discount = 0.99F, smoothing = 0.95F;
    for (size_t i = 0; i < CARTS; i++) {
        float advantage = 0;
        for (size_t move = MOVES; move-- > 0;) {
            float future = seen->values[move + 1][i] + smoothing * advantage;
            seen->returns[move][i] =
                1 - discount + (seen->survived[move][i] ? discount * future : 0);
            advantage = seen->returns[move][i] - seen->values[move][i];
            seen->advantages[move][i] = advantage;
        }
    }
}

/* A tensor over the host's own memory, a row for each move. A width of 0 gives rank 1. */
static const cgr_tensor *rows(cgr_arena *arena, cgr_dtype dtype, size_t width, void *data,
                              cgr_error *error)
{
    cgr_shape shape = {.dtype = dtype, .rank = width ? 2 : 1, .dims = {MOVES * CARTS, width}};
    return cgr_tensor_wrap(arena, &shape, data, error);
}

static const cgr_nest *under(cgr_arena *arena, const char *key, const cgr_nest *item,
                             cgr_error *error)
{
    return cgr_dict_new(arena, 1, &key, &item, error);
}

static cgr_status learn(cgr_arena *arena, cgr_trainer *trainer, cgr_session *explorer,
                        cgr_error *error)
{
    cgr_task *actor =
        cgr_trainer_task(trainer, "logits", cgr_text_new(arena, "ppo-loss", error), error);
    cgr_task *critic = cgr_trainer_task(trainer, "value", cgr_text_new(arena, "mse", error), error);
    experience *seen = cgr_alloc(arena, 1, sizeof *seen, error);
    if (!actor || !critic || !seen)
        return error->status;
    const cgr_tensor *states = rows(arena, CGR_FLOAT32, 4, seen->states, error);
    const cgr_tensor *returns = rows(arena, CGR_FLOAT32, 1, seen->returns, error);
    const cgr_tensor *logits = rows(arena, CGR_FLOAT32, 2, seen->logits, error);
    const cgr_nest *outcomes = cgr_dict_new(
        arena, 3, CGR_NAMES("action", "advantage", "policy_info"),
        CGR_LIST(cgr_nest, rows(arena, CGR_INT64, 0, seen->actions, error),
                 rows(arena, CGR_FLOAT32, 0, seen->advantages, error),
                 under(arena, "dist_params", under(arena, "logits", logits, error), error)),
        error);

    uint64_t episodes = EPISODES; /* the earlier starts are kept for playing */
    for (int round = 0; round < ROUNDS; round++) {
        if (explore(explorer, seen, &episodes, error))
            return error->status;
        estimate(seen);
        for (int lesson = 0; lesson < LESSONS; lesson++)
            if (cgr_task_step(actor, states, outcomes, NULL, error) ||
                cgr_task_step(critic, states, returns, NULL, error))
                return error->status;
    }
    return CGR_OK;
}

static cgr_session *open_method(cgr_model *model, const char *method, size_t batch,
                                cgr_error *error)
{
    const cgr_trace *trace = CGR_SIZED(cgr_trace, .method = method, .batch = batch);
    cgr_program *program = model ? cgr_program_new(model, trace, error) : NULL;
    cgr_session *session = program ? cgr_session_new(program, error) : NULL;
    cgr_program_release(program);
    return session;
}

/* The explorer shares the trainer's parameters, so it acts on each step's result at once. */
static cgr_status train(cgr_registry *registry, const char *spec, const char *file,
                        cgr_error *error)
{
    static const char adam[] = "{\"type\": \"adam\", \"learning_rate\": [0.005, 0]}";
    cgr_arena *arena = cgr_arena_new(NULL, error);
    const cgr_training *training = CGR_SIZED(
        cgr_training, .length = 2 * LESSONS * ROUNDS,
        .optimizer = arena ? cgr_json_parse(arena, adam, strlen(adam), "adam", error) : NULL);
    cgr_model *model = training->optimizer ? cgr_model_load(registry, spec, error) : NULL;
    cgr_session *explorer = open_method(model, "explore", CARTS, error);
    cgr_trainer *trainer = explorer ? cgr_trainer_new(model, training, error) : NULL;
    cgr_status status = trainer ? learn(arena, trainer, explorer, error) : error->status;
    if (status == CGR_OK)
        status = cgr_model_save(model, file, error);
    cgr_trainer_release(trainer);
    cgr_session_release(explorer);
    cgr_model_release(model);
    cgr_arena_release(arena);
    return status;
}

static cgr_status play(cgr_session *session, const char *file, cgr_error *error)
{
    cart *state = cgr_session_input(session, "", CGR_FLOAT32, 4, error);
    const int64_t *action = cgr_session_output(session, "", CGR_INT64, 1, error);
    if (!state || !action)
        return error->status;
    int total = 0;
    for (uint64_t episode = 0; episode < EPISODES; episode++) {
        *state = start(episode);
        for (int move = 0, going = true; going && move < LONGEST_EPISODE; move++, total++) {
            if (cgr_session_run(session, error))
                return error->status;
            going = push(state, *action);
        }
    }
    printf("%s: mean return %.1f of %d\n", file, (double)total / EPISODES, LONGEST_EPISODE);
    return CGR_OK;
}

static cgr_status judge(cgr_registry *registry, const char *file, cgr_error *error)
{
    cgr_model *model = cgr_model_load(registry, file, error);
    cgr_session *session = open_method(model, "act", 1, error);
    cgr_status status = session ? play(session, file, error) : error->status;
    cgr_session_release(session);
    cgr_model_release(model);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: cartpole SPEC.json FILE.safetensors\n", stderr);
        return 2;
    }
    cgr_error error;
    cgr_registry *registry = cgr_registry_new(NULL, &error);
    bool failed = !registry || cgr_registry_search(registry, NULL, NULL, NULL, &error) ||
                  judge(registry, argv[1], &error) || train(registry, argv[1], argv[2], &error) ||
                  judge(registry, argv[2], &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    cgr_registry_release(registry);
    return failed;
}
