#include "lesson.h"

lesson lesson_with(const char *spec, const char *loss, cgr_training training)
{
    training.size = sizeof training;
    lesson self = open_lesson(spec, loss, &training);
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
