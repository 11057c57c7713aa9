/* What a host counts on: a loop that never allocates, and any order of release. */
#include "heap.h"
#include "support/model.h"

#include <cgraph/random.h>
#include <cgraph/trainer.h>

typedef struct objects {
    cgr_registry *registry;
    cgr_model *model;
    cgr_program *program;
    cgr_session *session;
    cgr_trainer *trainer;
    cgr_task *task;
    const cgr_nest *input, *classes;
} objects;

static objects make_all(heap *memory)
{
    cgr_config config = heap_config(memory);
    objects all = {.registry = cgr_registry_new(&config, &error)};
    assert_made(all.registry);
    assert_ok(cgr_registry_search(all.registry, NULL, NULL, NULL, &error));
    assert_made(all.model =
                    cgr_model_load(all.registry, SOURCE_DIR "/tests/embed/learner.json", &error));
    all.input = cgr_space_read(
        arena, cgr_model_space(all.model, NULL),
        cgr_json_load(arena, SOURCE_DIR "/tests/embed/learner.input.json", &error), &error);
    all.classes =
        cgr_tensor_new(arena, &(cgr_shape){CGR_INT64, .rank = 2, .outer = 2, .dims = {1, 2}},
                       (int64_t[]){1, 0}, &error);
    assert_made(all.program =
                    cgr_program_new(all.model, CGR_SIZED(cgr_trace, .input = all.input), &error));
    assert_made(all.session = cgr_session_new(all.program, &error));
    const cgr_nest *optimizer = parsed("{'type': 'adam', 'learning_rate': 0.01}");
    assert_made(all.trainer = cgr_trainer_new(
                    all.model, CGR_SIZED(cgr_training, .optimizer = optimizer), &error));
    assert_made(all.task = cgr_trainer_task(all.trainer, NULL, parsed("'cross-entropy'"), &error));
    assert_ok(cgr_task_prepare(all.task, all.input, all.classes, &error));
    return all;
}

static bool use(const objects *all)
{
    if (all->session && (cgr_session_feed(all->session, all->input, &error) ||
                         cgr_session_run(all->session, &error)))
        return false;
    return !all->trainer || !cgr_task_step(all->task, all->input, all->classes, NULL, &error);
}

enum {
    OBJECTS = 5
};

static void release(objects *all, size_t which)
{
    cgr_registry_release(which == 0 ? all->registry : NULL);
    cgr_model_release(which == 1 ? all->model : NULL);
    cgr_program_release(which == 2 ? all->program : NULL);
    cgr_session_release(which == 3 ? all->session : NULL);
    cgr_trainer_release(which == 4 ? all->trainer : NULL);
    all->session = which == 3 ? NULL : all->session;
    all->trainer = which == 4 ? NULL : all->trainer;
}

TEST(ten_thousand_runs_resets_and_training_steps_allocate_nothing)
{
    heap memory = {0};
    objects all = make_all(&memory);
    size_t before = memory.requests;
    bool fine = true;
    for (size_t step = 0; fine && step < 10000; step++) {
        if (step % 100 == 0)
            cgr_session_reset(all.session);
        fine = use(&all) &&
               (step % 7 || !cgr_session_reset_rows(all.session, 1, &(size_t){0}, &error));
    }
    ck_assert_msg(fine, "%s", error.message);
    ck_assert_uint_eq(memory.requests, before);
    for (size_t i = 0; i < OBJECTS; i++)
        release(&all, i);
}

TEST(a_crowd_of_prepared_sizes_and_its_rollbacks_allocate_nothing)
{
    enum {
        SIZES = 64
    };
    heap memory = {0};
    objects all = make_all(&memory);
    cgr_cache *cache = cgr_cache_new(all.model, NULL, SIZES, &error);
    cgr_config config = heap_config(&memory);
    cgr_arena *scratch = cgr_arena_new(&config, &error);
    const cgr_nest *snapshots[SIZES + 1];
    cgr_session *earlier = NULL;
    for (size_t size = 1; size <= SIZES; size++) {
        assert_made(earlier = cgr_cache_batch(cache, size, &error));
        assert_made(snapshots[size] = cgr_session_snapshot(earlier, scratch, &error));
    }
    size_t before = memory.requests;
    for (size_t tick = 0, earlier_size = SIZES; tick < 500; tick++) {
        size_t size = 1 + cgr_random_bits(0, tick / 2) % SIZES, rows[SIZES];
        for (size_t row = 0; row < size; row++)
            rows[row] = row < earlier_size ? earlier_size - 1 - row : CGR_NEW_ROW;
        cgr_session *session = cgr_cache_batch(cache, size, &error);
        bool fine = session &&
                    session == cgr_cache_session(cache, cgr_session_inputs(session), &error) &&
                    !cgr_session_copy_rows(session, earlier, size, NULL, rows, &error) &&
                    !cgr_session_snapshot_into(session, snapshots[size], &error) &&
                    !cgr_session_run(session, &error) &&
                    (tick % 3 || !cgr_session_restore(session, snapshots[size], &error));
        ck_assert_msg(fine, "%s", error.message);
        earlier = session;
        earlier_size = size;
    }
    ck_assert_uint_eq(memory.requests, before);
    for (size_t i = 0; i < OBJECTS; i++)
        release(&all, i);
    cgr_cache_release(cache);
    cgr_arena_release(scratch);
    ck_assert_uint_eq(memory.live, 0);
}

PROPERTY(what_is_left_works_in_every_order_of_release, 120)
{
    heap memory = {0};
    objects all = make_all(&memory);
    size_t left[OBJECTS] = {0, 1, 2, 3, 4};
    for (size_t count = OBJECTS; count > 0; seed /= count--) {
        ck_assert_uint_gt(memory.live, 0);
        release(&all, left[seed % count]);
        left[seed % count] = left[count - 1];
        ck_assert_msg(use(&all), "%s", error.message);
    }
    ck_assert_uint_eq(memory.live, 0);
}
