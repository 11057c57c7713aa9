/* Built with kept headers, so it uses nothing newer than ABI 1.0. It trains the layer of plugin.c
 * on that plugin's source, and then runs it. */
#include <cgraph/cgr.h>

#include <stdlib.h>
#include <string.h>

static cgr_error error;

#define NEED(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s\n", error.message), exit(1)))

static const cgr_nest *json(cgr_arena *arena, const char *text)
{
    const cgr_nest *nest = cgr_json_parse(arena, text, strlen(text), "host", &error);
    NEED(nest);
    return nest;
}

static void train(cgr_arena *arena, cgr_model *model, cgr_source *source)
{
    const cgr_nest *optimizer =
        json(arena, "{\"type\": \"gradient-descent\", \"learning_rate\": 0.03125}");
    cgr_trainer *trainer =
        cgr_trainer_new(model, CGR_SIZED(cgr_training, .optimizer = optimizer), &error);
    NEED(trainer);
    cgr_task *task = cgr_trainer_task(trainer, NULL, json(arena, "\"mse\""), &error);
    NEED(task);
    for (;;) {
        const cgr_nest *batch = NULL;
        NEED(cgr_source_next(source, &batch, &error) == CGR_OK);
        if (!batch)
            break;
        float loss = 0;
        NEED(cgr_task_step(task, batch, batch, &loss, &error) == CGR_OK);
        printf("loss %g\n", loss);
        cgr_nest_release(batch);
    }
    cgr_trainer_release(trainer);
}

static void run(cgr_model *model)
{
    cgr_program *program = cgr_program_new(model, CGR_SIZED(cgr_trace, .batch = 1), &error);
    NEED(program);
    cgr_session *session = cgr_session_new(program, &error);
    NEED(session);
    float *x = cgr_session_input(session, "", CGR_FLOAT32, 1, &error);
    const float *y = cgr_session_output(session, "", CGR_FLOAT32, 1, &error);
    NEED(x && y);
    *x = 2;
    NEED(cgr_session_run(session, &error) == CGR_OK);
    printf("%g gives %g\n", *x, *y);
    cgr_session_release(session);
    cgr_program_release(program);
}

int main(int argc, char **argv)
{
    const cgr_config *config = CGR_SIZED(cgr_config, .max_depth = 8);
    cgr_arena *arena = cgr_arena_new(NULL, &error);
    cgr_registry *registry = cgr_registry_new(config, &error);
    NEED(arena && registry && argc == 2);
    NEED(cgr_registry_load(registry, argv[1], &error) == CGR_OK);
    NEED(cgr_registry_search(registry, NULL, NULL, NULL, &error) == CGR_OK);

    const char *spec = "{\"type\": \"square\", \"start\": 1, \"input_space\": \"float\"}";
    const char *data = "{\"type\": \"bytes\", \"files\": \"bytes\", \"batch_size\": 2}";
    cgr_model *model = cgr_model_new(registry, json(arena, spec), &error);
    NEED(model);
    cgr_source *source = cgr_source_new(registry, json(arena, data), &error);
    NEED(source);
    train(arena, model, source);
    run(model);

    const char *deep = "[[[[[[[[[[]]]]]]]]]]";
    if (!cgr_model_parse(registry, deep, strlen(deep), "deep", &error) &&
        error.status == CGR_ERROR_LIMIT)
        puts("refused");

    cgr_source_release(source);
    cgr_model_release(model);
    cgr_registry_release(registry);
    cgr_arena_release(arena);
    return 0;
}
