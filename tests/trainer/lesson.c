#include "lesson.h"

#include <cgraph/random.h>

static void release_trainer(void *trainer)
{
    cgr_trainer_release(trainer);
}

lesson lesson_with(const char *spec, const char *loss, cgr_training training)
{
    lesson self = {.model = load_spec(spec)};
    assert_made(self.model);
    training.size = sizeof training;
    self.trainer = cgr_trainer_new(self.model, &training, &error);
    assert_made(self.trainer);
    assert_ok(cgr_arena_defer(arena, release_trainer, self.trainer, &error));
    self.task = cgr_trainer_task(self.trainer, NULL, parsed(loss), &error);
    assert_made(self.task);
    return self;
}

lesson lesson_of(const char *spec, const char *loss, const char *optimizer)
{
    return lesson_with(spec, loss, (cgr_training){.optimizer = parsed(optimizer)});
}

const cgr_nest *value_of(const char *json)
{
    const cgr_nest *value = cgr_space_read(arena, NULL, parsed(json), &error);
    assert_made(value);
    return value;
}

const cgr_tensor *drawn(uint64_t key, cgr_shape shape)
{
    const cgr_tensor *tensor = cgr_tensor_new(arena, &shape, NULL, &error);
    assert_made(tensor);
    float *data = cgr_tensor_data(tensor);
    for (size_t i = 0; i < cgr_shape_count(&shape); i++)
        data[i] = (float)cgr_random_normal(key, i);
    return tensor;
}

cgr_status step_on(const lesson *self, const char *inputs, const char *targets, float *loss)
{
    return cgr_task_step(self->task, value_of(inputs), value_of(targets), loss, &error);
}

const cgr_nest *parameters_of(const lesson *self)
{
    const cgr_nest *parameters = cgr_model_parameters(self->model, arena, &error);
    assert_made(parameters);
    return parameters;
}
