#include "lesson.h"

#include <cgraph/convert.h>

#include <pthread.h>

#define NETWORK                                                                                \
    "[{'type': 'dense', 'units': 9, 'activation': 'tanh'}, {'type': 'dropout', 'rate': 0.4}, " \
    "{'type': 'dense', 'units': 2}]"

TEST(a_batch_that_does_not_fit_is_refused)
{
    lesson self =
        lesson_of("{'input_space': {'type': 'float-box', 'shape': [1]}, 'layers': [" LINE "]}",
                  "'mse'", DESCENT);
    ck_assert_int_ne(step_on(&self, "[[1, 2]]", "[[0]]", NULL), CGR_OK);
    assert_says("the inputs do not fit", "float32[1,2]");
    ck_assert_int_ne(step_on(&self, "[[1], [2]]", "[[0]]", NULL), CGR_OK);
    assert_says("targets", "expected 2 rows");
    const cgr_tensor *empty = drawn(0, CGR_SHAPE(0, 1));
    ck_assert_int_ne(cgr_task_step(self.task, empty, empty, NULL, &error), CGR_OK);
    assert_says("no rows");
    const cgr_tensor *outline = cgr_tensor_wrap(arena, &CGR_SHAPE(1, 1), NULL, &error);
    assert_ok(cgr_task_prepare(self.task, outline, outline, &error));
    ck_assert_int_ne(cgr_task_step(self.task, outline, outline, NULL, &error), CGR_OK);
    assert_says("no data");
}

TEST(a_float64_batch_trains_under_a_float32_space)
{
    lesson self =
        lesson_of("{'input_space': {'type': 'float-box', 'shape': [1]}, 'layers': [" LINE "]}",
                  "'mse'", DESCENT);
    const cgr_tensor *x = cgr_tensor_convert(arena, parsed("[[1], [3]]"), CGR_FLOAT64, &error);
    const cgr_tensor *vast =
        cgr_tensor_convert(arena, parsed("[[1], [1e39]]"), CGR_FLOAT64, &error);
    ck_assert_int_eq(cgr_task_step(self.task, vast, x, NULL, &error), CGR_ERROR_VALUE);
    assert_says("element 1", "out of range");
    assert_value(cgr_task_evaluate(self.task, x, x, &error), "{'loss': 5}");
    float loss = 0;
    assert_ok(cgr_task_step(self.task, x, x, &loss, &error));
    ck_assert_float_eq(loss, 5);
}

TEST(the_batch_size_may_change_at_every_step)
{
    lesson self = lesson_of(LINE, "'mse'", "{'type': 'gradient-descent', 'learning_rate': 0.1}");
    float loss = 1;
    for (size_t step = 0; step < 200; step++) {
        const cgr_tensor *x = drawn(step, CGR_SHAPE(1 + step % 7, 1));
        assert_ok(cgr_task_step(self.task, x, x, &loss, &error));
    }
    assert_value(parameters_of(&self), "{'kernel': [[1]]}");
}

TEST(evaluating_has_no_dropout_and_changes_nothing)
{
    lesson self = lesson_of("[" LINE ", {'type': 'dropout', 'rate': 0.5}]", "'mse'", DESCENT);
    assert_value(
        cgr_task_evaluate(self.task, value_of("[[1], [2]]"), value_of("[[1], [1]]"), &error),
        "{'loss': 5}");
    assert_value(parameters_of(&self), "{'dense/kernel': [[2]]}");
    ck_assert_uint_eq(cgr_trainer_steps(self.trainer), 0);
}

enum {
    RANKS = 3,
    STEPS = 4
};

typedef struct team {
    pthread_barrier_t barrier;
    const cgr_nest *inputs, *targets;
    const float *offered[RANKS];
} team;

typedef struct member {
    team *all;
    size_t rank;
    lesson own;
    float loss;
    cgr_status status;
    cgr_error failure;
} member;

static cgr_status sum(void *user, float *values, size_t count, cgr_error *failure)
{
    const member *self = user;
    float sums[256] = {0};
    if (count > CGR_COUNT(sums))
        return CGR_FAIL(failure, CGR_ERROR_LIMIT, "too many values");
    self->all->offered[self->rank] = values;
    pthread_barrier_wait(&self->all->barrier);
    for (size_t rank = 0; rank < RANKS; rank++)
        for (size_t i = 0; i < count; i++)
            sums[i] += self->all->offered[rank][i];
    pthread_barrier_wait(&self->all->barrier);
    memcpy(values, sums, count * sizeof *values);
    return CGR_OK;
}

static void *train(void *user)
{
    member *self = user;
    for (size_t step = 0; step < STEPS && !self->status; step++)
        self->status = cgr_task_step(self->own.task, self->all->inputs, self->all->targets,
                                     &self->loss, &self->failure);
    return NULL;
}

PROPERTY(ranks_end_where_one_process_does, 8)
{
    size_t rows = 1 + seed;
    team all = {.inputs = drawn(seed, CGR_SHAPE(rows, 4)),
                .targets = drawn(seed + 100, CGR_SHAPE(rows, 2))};
    member alone = {.all = &all, .own = lesson_of(NETWORK, "'mse'", DESCENT)};
    train(&alone);
    ck_assert_msg(!alone.status, "%s", alone.failure.message);

    member members[RANKS];
    pthread_t threads[RANKS];
    pthread_barrier_init(&all.barrier, NULL, RANKS);
    for (size_t rank = 0; rank < RANKS; rank++) {
        cgr_training training = {.optimizer = parsed(DESCENT),
                                 .rank = rank,
                                 .ranks = RANKS,
                                 .sum = sum,
                                 .user = &members[rank]};
        members[rank] =
            (member){.all = &all, .rank = rank, .own = lesson_with(NETWORK, "'mse'", training)};
    }
    for (size_t rank = 0; rank < RANKS; rank++)
        ck_assert_int_eq(pthread_create(&threads[rank], NULL, train, &members[rank]), 0);
    for (size_t rank = 0; rank < RANKS; rank++) {
        pthread_join(threads[rank], NULL);
        ck_assert_msg(!members[rank].status, "%s", members[rank].failure.message);
        ck_assert_float_eq_tol(members[rank].loss, alone.loss, 1e-4F * (1 + alone.loss));
        assert_close(parameters_of(&members[rank].own), parameters_of(&alone.own));
    }
    pthread_barrier_destroy(&all.barrier);
}
