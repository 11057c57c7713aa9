#include "lesson.h"

#define NETWORK                                                                                \
    "[{'type': 'dense', 'units': 5, 'activation': 'tanh'}, {'type': 'dropout', 'rate': 0.3}, " \
    "{'type': 'dense', 'units': 2}]"

/* It learns a layer of its own on top of the result. */
#define LEARNING_LOSS                                                                            \
    "[{'type': 'nest-map', 'layers': {'$tuple': [{'type': 'dense', 'units': 2}, 'identity']}}, " \
    "'mse']"

static lesson fresh(void)
{
    return lesson_with(
        NETWORK, LEARNING_LOSS,
        (cgr_training){.optimizer = parsed("{'type': 'adam', 'learning_rate': [0.1, 0.01]}"),
                       .seed = 7,
                       .length = 6});
}

static void train_until(const lesson *self, uint64_t end)
{
    for (uint64_t step = cgr_trainer_steps(self->trainer); step < end; step++)
        assert_ok(cgr_task_step(self->task, drawn(step, CGR_SHAPE(4, 3)),
                                drawn(~step, CGR_SHAPE(4, 2)), NULL, &error));
}

static const char *checkpoint_of(const lesson *self, const cgr_nest *notes)
{
    const char *path = scratch_path("checkpoint.safetensors");
    assert_ok(cgr_trainer_save(self->trainer, path, notes, &error));
    return path;
}

PROPERTY(a_resumed_run_ends_with_the_same_bits, 5)
{
    lesson whole = fresh();
    train_until(&whole, 1 + seed);
    const char *path = checkpoint_of(&whole, value_of("{'place': [1, 2]}"));
    train_until(&whole, 6);

    lesson resumed = fresh();
    assert_value(cgr_trainer_resume(resumed.trainer, path, &error), "{'place': [1, 2]}");
    ck_assert_uint_eq(cgr_trainer_steps(resumed.trainer), 1 + seed);
    train_until(&resumed, 6);
    ck_assert_str_eq(printed(parameters_of(&resumed), 0), printed(parameters_of(&whole), 0));
}

TEST(a_checkpoint_is_a_model_with_the_same_parameters)
{
    lesson self = fresh();
    train_until(&self, 2);
    cgr_model *model = cgr_model_load(test_registry(), checkpoint_of(&self, NULL), &error);
    assert_made(model);
    assert_close(cgr_model_parameters(model, arena, &error), parameters_of(&self));
    ck_assert_uint_eq(cgr_nest_size(parameters_of(&self)), 4);
    cgr_model_release(model);
}

TEST(only_a_checkpoint_resumes)
{
    lesson self = fresh();
    const char *path = scratch_path("model.safetensors");
    assert_ok(cgr_model_save(self.model, path, &error));
    ck_assert_ptr_null(cgr_trainer_resume(self.trainer, path, &error));
    assert_says("model.safetensors", "not a checkpoint");
}

TEST(resuming_comes_first)
{
    lesson self = fresh();
    train_until(&self, 1);
    ck_assert_ptr_null(cgr_trainer_resume(self.trainer, checkpoint_of(&self, NULL), &error));
    assert_says("before any of its tasks");
}

TEST(another_optimizer_cannot_resume)
{
    lesson first = lesson_of(LINE, "'mse'", DESCENT);
    assert_ok(step_on(&first, "[[1]]", "[[0]]", NULL));
    lesson second = lesson_of(LINE, "'mse'", ADAM);
    assert_made(cgr_trainer_resume(second.trainer, checkpoint_of(&first, NULL), &error));
    ck_assert_int_ne(step_on(&second, "[[1]]", "[[0]]", NULL), CGR_OK);
    assert_says("the checkpoint lacks $optimizer/", "another optimizer");
}

TEST(notes_are_tensors)
{
    lesson self = fresh();
    ck_assert_int_ne(
        cgr_trainer_save(self.trainer, scratch_path("x"), parsed("{'a': 'text'}"), &error), CGR_OK);
    assert_says("note \"a\"", "tensor");
}

TEST(an_update_that_overflows_does_not_replace_the_last_file)
{
    lesson self = lesson_of(LINE, "'mse'", "{'type': 'gradient-descent', 'learning_rate': 1e30}");
    assert_ok(step_on(&self, "[[1]]", "[[2]]", NULL));
    const char *path = checkpoint_of(&self, NULL);
    assert_ok(step_on(&self, "[[1e10]]", "[[0]]", NULL));
    ck_assert_int_eq(cgr_trainer_save(self.trainer, path, NULL, &error), CGR_ERROR_RUN);
    assert_says("kernel is not finite after step 2");

    lesson resumed = lesson_of(LINE, "'mse'", DESCENT);
    assert_made(cgr_trainer_resume(resumed.trainer, path, &error));
    ck_assert_uint_eq(cgr_trainer_steps(resumed.trainer), 1);
}

TEST(a_bias_that_masks_from_the_start_is_saved)
{
    lesson self = lesson_of("[{'type': 'dense', 'units': 2}, 'softmax']", "'mse'", DESCENT);
    assert_ok(cgr_model_set_parameters(self.model,
                                       value_of("{'dense/kernel': {'$tensor': {'dtype': 'float32', "
                                                "'shape': [2, 2], 'data': [1, 2, 3, 4]}},"
                                                " 'dense/bias': {'$tensor': {'dtype': 'float32', "
                                                "'shape': [2], 'data': [0, '-Infinity']}}}"),
                                       &error));
    assert_ok(step_on(&self, "[[1, 1]]", "[[0, 1]]", NULL));
    checkpoint_of(&self, NULL);
}
