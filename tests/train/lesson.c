#include "lesson.h"

#define DESCENT "{'type': 'gradient-descent', 'learning_rate': 1}"

static const cgr_nest *convert(const cgr_nest *json)
{
    if (cgr_nest_kind(json) != CGR_KIND_DICT) {
        const cgr_tensor *integers = cgr_tensor_convert(arena, json, CGR_INT64, &error);
        return integers ? integers : cgr_tensor_convert(arena, json, CGR_FLOAT32, &error);
    }
    const cgr_nest **items = cgr_alloc(arena, cgr_nest_size(json), sizeof *items, &error);
    for (size_t i = 0; i < cgr_nest_size(json); i++)
        items[i] = convert(cgr_nest_item(json, i));
    return cgr_dict_new(arena, cgr_nest_size(json), cgr_nest_keys(json), items, &error);
}

const cgr_nest *tensors(const char *json)
{
    const cgr_nest *value = convert(parsed(json));
    assert_made(value);
    return value;
}

const float *weights_of(const lesson *self, const char *path)
{
    const cgr_nest *found = cgr_nest_get(cgr_model_parameters(self->model, arena, &error), path);
    ck_assert_msg(found != NULL, "no parameter %s", path);
    return cgr_tensor_data(found);
}

double metric_of(const char *loss, const char *name, const char *result, const char *targets)
{
    lesson self = open_lesson("[]", loss, CGR_SIZED(cgr_training, .optimizer = parsed(DESCENT)));
    const cgr_nest *metrics =
        self.task ? cgr_task_evaluate(self.task, tensors(result), tensors(targets), &error) : NULL;
    return metrics ? cgr_tensor_number(cgr_nest_get(metrics, name), 0) : NAN;
}

typedef struct trial {
    lesson lesson;
    const cgr_nest *inputs, *targets, *parameters;
} trial;

static double loss_when_moved(const trial *self, float *weight, float distance)
{
    float original = *weight;
    *weight += distance;
    assert_ok(cgr_model_set_parameters(self->lesson.model, self->parameters, &error));
    *weight = original;
    const cgr_nest *metrics =
        cgr_task_evaluate(self->lesson.task, self->inputs, self->targets, &error);
    assert_made(metrics);
    return cgr_tensor_number(cgr_nest_get(metrics, "loss"), 0);
}

void check_gradient(const char *model, const char *loss, const char *inputs, const char *targets,
                    uint64_t seed)
{
    trial self = {open_lesson(model, loss, CGR_SIZED(cgr_training, .optimizer = parsed(DESCENT))),
                  tensors(inputs), tensors(targets), NULL};
    assert_made(self.lesson.task);
    cgr_model_seed(self.lesson.model, seed);
    assert_ok(cgr_task_prepare(self.lesson.task, self.inputs, self.targets, &error));
    self.parameters = cgr_model_parameters(self.lesson.model, arena, &error);
    assert_ok(cgr_task_step(self.lesson.task, self.inputs, self.targets, NULL, &error));
    const cgr_nest *after = cgr_model_parameters(self.lesson.model, arena, &error);

    const float nudge = 1.0F / 1024;
    double largest = 0;
    for (size_t p = 0; p < cgr_nest_size(after); p++) {
        const cgr_tensor *moved = cgr_nest_item(after, p);
        float *weights = cgr_tensor_data(cgr_nest_item(self.parameters, p));
        for (size_t i = 0; i < cgr_shape_count(cgr_tensor_shape(moved)); i++) {
            double rise = loss_when_moved(&self, weights + i, nudge) -
                          loss_when_moved(&self, weights + i, -nudge);
            double slope = weights[i] - cgr_tensor_number(moved, i);
            ck_assert_double_eq_tol(slope, rise / 2 / nudge, 2e-3 * (1 + fabs(slope)));
            largest = fmax(largest, fabs(slope));
        }
    }
    ck_assert_double_gt(largest, 0.01);
}
