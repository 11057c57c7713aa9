#include "lesson.h"

static void release_trainer(void *trainer)
{
    cgr_trainer_release(trainer);
}

lesson open_lesson(const char *model, const char *loss, const cgr_training *training)
{
    lesson self = {.model = load_spec(model)};
    assert_made(self.model);
    self.trainer = cgr_trainer_new(self.model, training, &error);
    if (self.trainer) {
        assert_ok(cgr_arena_defer(arena, release_trainer, self.trainer, &error));
        self.task = cgr_trainer_task(self.trainer, NULL, parsed(loss), &error);
    }
    return self;
}
