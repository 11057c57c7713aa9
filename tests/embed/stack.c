/* Deep specs on a stack of the size that musl gives a thread. An overflow ends the test. */
#include "support/model.h"

#include <pthread.h>

/* Sanitizers make each frame several times as large. */
#ifndef __has_feature
#define __has_feature(name) 0 // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define STACK_BYTES (2048 << 10)
#else
#define STACK_BYTES (128 << 10)
#endif

typedef struct errand {
    cgr_registry *registry;
    const char *spec;
    cgr_status status;
} errand;

static void *load_and_run(void *user)
{
    errand *self = user;
    cgr_model *model =
        cgr_model_parse(self->registry, self->spec, strlen(self->spec), "deep.json", &error);
    const cgr_tensor *input = cgr_tensor_wrap(arena, &CGR_SHAPE(1, 2), NULL, &error);
    cgr_program *program =
        model ? cgr_program_new(model, CGR_SIZED(cgr_trace, .input = input), &error) : NULL;
    cgr_session *session = program ? cgr_session_new(program, &error) : NULL;
    self->status = session ? cgr_session_run(session, &error) : error.status;
    cgr_session_release(session);
    cgr_program_release(program);
    cgr_model_release(model);
    return NULL;
}

static cgr_status on_a_small_stack(const char *opener, const char *closer, size_t depth)
{
    cgr_text spec = {.arena = arena, .error = &error};
    for (size_t i = 0; i < depth; i++)
        cgr_text_format(&spec, "%s", opener);
    cgr_text_format(&spec, "{'type': 'dense', 'units': 2}");
    for (size_t i = 0; i < depth; i++)
        cgr_text_format(&spec, "%s", closer);
    errand self = {test_registry(), quoted(cgr_text_finish(&spec)), CGR_OK};

    pthread_attr_t attributes;
    pthread_t thread;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, load_and_run, &self), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return self.status;
}

TEST(nesting_past_the_limit_is_refused_before_the_stack_ends)
{
    ck_assert_int_eq(on_a_small_stack("[", "]", 2000), CGR_ERROR_LIMIT);
    ck_assert_int_eq(on_a_small_stack("[", "]", 250), CGR_ERROR_LIMIT);
    ck_assert_int_eq(on_a_small_stack("{'layers': ", "}", 2000), CGR_ERROR_LIMIT);
    assert_says("max_depth");
}

TEST(the_deepest_spec_loads_and_runs)
{
    assert_ok(on_a_small_stack("{'layers': [", "]}", 63));
}
