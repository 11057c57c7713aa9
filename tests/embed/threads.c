/* Threads that share a model and a program. ThreadSanitizer makes the most of these. */
#include "support/model.h"

#include <pthread.h>

enum {
    THREADS = 6,
    ROUNDS = 8
};

typedef struct worker {
    cgr_model *model;
    cgr_program *shared; /* NULL to build one for each round */
    const cgr_nest *input;
    float last[2];
    cgr_status status;
    cgr_error failure;
} worker;

static cgr_status run_round(worker *self, size_t round)
{
    cgr_error *failure = &self->failure;
    cgr_program *other = cgr_program_new(
        self->model, CGR_SIZED(cgr_trace, .batch = 1 + round * 3, .reference = round % 2), failure);
    cgr_program *program =
        self->shared
            ? cgr_program_retain(self->shared)
            : cgr_program_new(self->model, CGR_SIZED(cgr_trace, .input = self->input), failure);
    cgr_session *session = program && other ? cgr_session_new(program, failure) : NULL;
    cgr_program_release(other);
    cgr_program_release(program);
    const float *output = session ? cgr_session_output(session, "", CGR_FLOAT32, 4, failure) : NULL;
    cgr_status status = output ? cgr_session_feed(session, self->input, failure) : failure->status;
    for (size_t step = 0; output && !status && step < 50; step++)
        status = cgr_session_run(session, failure);
    if (output)
        memcpy(self->last, output + 2, sizeof self->last);
    cgr_session_release(session);
    return status;
}

static void *work(void *user)
{
    worker *self = user;
    for (size_t round = 0; round < ROUNDS && !self->status; round++)
        self->status = run_round(self, round);
    return NULL;
}

static worker hired(bool sharing)
{
    worker self = {
        .model = cgr_model_load(test_registry(), SOURCE_DIR "/tests/embed/learner.json", &error)};
    assert_made(self.model);
    self.input = cgr_space_read(
        arena, cgr_model_space(self.model, NULL),
        cgr_json_load(arena, SOURCE_DIR "/tests/embed/learner.input.json", &error), &error);
    if (sharing)
        assert_made(self.shared = cgr_program_new(
                        self.model, CGR_SIZED(cgr_trace, .input = self.input), &error));
    return self;
}

PROPERTY(threads_get_what_one_alone_does, 2)
{
    worker alone = hired(false);
    work(&alone);
    assert_ok(alone.status);
    cgr_model_release(alone.model);

    worker first = hired(seed);
    worker workers[THREADS];
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = first;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_msg(!workers[i].status, "%s", workers[i].failure.message);
        ck_assert_mem_eq(workers[i].last, alone.last, sizeof alone.last);
    }
    cgr_program_release(first.shared);
    cgr_model_release(first.model);
}
