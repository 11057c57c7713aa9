#include "support/model.h"

#include <cgraph/plugin.h>
#include <cgraph/trainer.h>

#include <pthread.h>

enum {
    THREADS = 3
};

typedef struct errand {
    void (*work)(void *context, size_t part);
    void *context;
    size_t part;
} errand;

static size_t spreads, preparations;
static bool closed;

static void *run_errand(void *user)
{
    const errand *self = user;
    self->work(self->context, self->part);
    return NULL;
}

/* A host's own threads, which ThreadSanitizer understands as it does not OpenMP's. */
static void spread(size_t parts, void (*work)(void *context, size_t part), void *context)
{
    pthread_t threads[THREADS];
    errand errands[THREADS];
    ck_assert_uint_le(parts, THREADS);
    spreads++;
    for (size_t i = 0; i < parts; i++) {
        errands[i] = (errand){work, context, i};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_errand, &errands[i]), 0);
    }
    for (size_t i = 0; i < parts; i++)
        pthread_join(threads[i], NULL);
}

/* Sums the elements, and refuses a negative one. */
static cgr_status add_share(const cgr_step *step)
{
    const float *x = step->inputs[0];
    cgr_range own = cgr_step_share(step, cgr_shape_count(step->node->inputs[0]), 2);
    float *sum = step->parts > 1 ? step->scratch : step->outputs[0];
    *sum = 0;
    for (size_t i = own.first; i < own.end; i++) {
        if (x[i] < 0)
            return CGR_FAIL(step->error, CGR_ERROR_RUN, "element %zu is negative", i);
        *sum += x[i];
    }
    return CGR_OK;
}

static cgr_status add_sums(const cgr_step *step)
{
    float *total = step->outputs[0];
    *total = 0;
    for (size_t part = 0; part < step->parts; part++)
        *total += ((const float *)step->scratch)[part * step->scratch_size / sizeof(float)];
    return CGR_OK;
}

static cgr_status infer(const cgr_node *node, cgr_error *failure)
{
    (void)failure;
    node->outputs[0] = (cgr_shape){0};
    return CGR_OK;
}

static cgr_status prepare(cgr_setup *setup)
{
    setup->parts = setup->threads;
    setup->scratch_size = sizeof(float);
    setup->join = add_sums;
    return CGR_OK;
}

static const cgr_nest *apply(cgr_call *call)
{
    return cgr_unary(call, "total", call->arguments[0]);
}

static const cgr_op total_op =
    CGR_OP("total", .infer = infer, .prepare = prepare, .run = add_share);
static const cgr_type total_type = CGR_TYPE("total", .methods = CGR_LAYER(apply));

static cgr_status prepare_spread(cgr_error *failure)
{
    preparations++;
    return closed ? CGR_FAIL(failure, CGR_ERROR_PLUGIN, "the pool is closed") : CGR_OK;
}

CGR_PLUGIN(pool, .types = CGR_TYPES(&total_type), .ops = CGR_OPS(&total_op), .spread = spread,
           .prepare_spread = prepare_spread);

static void release_model(void *model)
{
    cgr_model_release(model);
}

static cgr_model *load_with_pool(const char *spec)
{
    cgr_registry *registry = cgr_registry_new(cgr_arena_config(arena), &error);
    assert_ok(cgr_registry_add(registry, &cgr_plugin_pool, &error));
    assert_ok(cgr_registry_search(registry, NULL, NULL, NULL, &error));
    cgr_model *model = cgr_model_new(registry, parsed(spec), &error);
    cgr_registry_release(registry);
    assert_made(model);
    assert_ok(cgr_arena_defer(arena, release_model, model, &error));
    spreads = preparations = 0;
    closed = false;
    return model;
}

PROPERTY(parts_join_or_report_the_first_failure, THREADS)
{
    cgr_session *session =
        open_session(load_with_pool("'total'"),
                     CGR_SIZED(cgr_trace, .input = drawn(0, CGR_SHAPE(7)), .threads = 1 + seed));
    assert_value(run_session(session, "[1, 2, 3, 4, 5, 6, 7]"), "28");
    ck_assert_uint_eq(spreads, seed > 0);
    ck_assert_uint_eq(preparations, seed > 0);
    ck_assert_ptr_null(run_session(session, "[1, 2, 3, -4, 5, 6, -7]"));
    assert_says("total", "element 3 is negative");
}

TEST(a_small_step_stays_on_the_calling_thread)
{
    cgr_session *session = open_session(
        load_with_pool("{'type': 'dense', 'units': 64}"),
        CGR_SIZED(cgr_trace, .input = drawn(0, CGR_SHAPE(16, 64)), .threads = THREADS));
    assert_ok(cgr_session_run(session, &error));
    ck_assert_uint_eq(spreads, 0);
}

TEST(without_the_threads_that_it_asks_for_a_program_warns_and_uses_one)
{
    cgr_model *model = load_with_pool("'total'");
    closed = true;
    cgr_session *session =
        open_session(model, CGR_SIZED(cgr_trace, .input = drawn(0, CGR_SHAPE(3)), .threads = 2));
    assert_warned("plugin pool", "the pool is closed");
    assert_value(run_session(session, "[1, 2, 3]"), "6");
    ck_assert_uint_eq(spreads, 0);
}

TEST(too_many_threads_are_refused)
{
    ck_assert_ptr_null(
        open_session(load_with_pool("'total'"),
                     CGR_SIZED(cgr_trace, .input = drawn(0, CGR_SHAPE(7)), .threads = 257)));
    assert_says("limit of 256");
}

static const cgr_nest *trained(size_t threads, size_t rows)
{
    cgr_model *model = load_with_pool(
        "[{'type': 'conv2d', 'filters': 24, 'kernel_size': 3, 'strides': 1, 'activation': 'tanh'},"
        " {'type': 'avgpool2d', 'pool_size': 2, 'strides': 2}, {'type': 'reshape', 'flatten': "
        "true},"
        " {'type': 'dense', 'units': 150, 'activation': 'tanh'}, {'type': 'lstm', 'units': 70, "
        "'stateful': true},"
        " {'type': 'gru', 'units': 90, 'stateful': true}, {'type': 'dense', 'units': 3}]");
    const cgr_nest *optimizer =
        parsed("{'type': 'sgd', 'learning_rate': 0.1, 'momentum': 0.5, 'clip_grad_norm': 0.5}");
    cgr_trainer *trainer = cgr_trainer_new(
        model, CGR_SIZED(cgr_training, .optimizer = optimizer, .threads = threads), &error);
    assert_made(trainer);
    cgr_task *task = cgr_trainer_task(trainer, NULL, parsed("'mse'"), &error);
    assert_made(task);
    for (uint64_t step = 0; step < 2; step++)
        assert_ok(cgr_task_step(task, drawn(step, CGR_SHAPE(rows, 12, 12, 3)),
                                drawn(~step, CGR_SHAPE(rows, 3)), NULL, &error));
    cgr_trainer_release(trainer);
    return cgr_model_parameters(model, arena, &error);
}

PROPERTY(threads_train_as_one_does, 3)
{
    size_t rows = 5 + 17 * seed;
    const cgr_nest *alone = trained(1, rows);
    assert_close(trained(2 + seed % 2, rows), alone);
    ck_assert_uint_gt(spreads, 0);
}
