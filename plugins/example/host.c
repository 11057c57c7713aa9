/* A host: walks to a goal as specs/policy.json directs. Build it with
 *
 *     cc -o host host.c $(pkg-config --cflags --libs cgraph-core) */
#include <cgraph/cgr.h>

#include <stdio.h>

/* The session keeps alive what it needs, so the rest can be released at once. */
static cgr_session *open_policy(const char *path, cgr_error *error)
{
    cgr_registry *registry = cgr_registry_new(NULL, error);
    bool ready = registry && cgr_registry_search(registry, NULL, NULL, NULL, error) == CGR_OK;
    cgr_model *model = ready ? cgr_model_load(registry, path, error) : NULL;
    cgr_program *program =
        model ? cgr_program_new(model, CGR_SIZED(cgr_trace, .batch = 1), error) : NULL;
    cgr_session *session = program ? cgr_session_new(program, error) : NULL;
    cgr_program_release(program);
    cgr_model_release(model);
    cgr_registry_release(registry);
    return session;
}

static cgr_status walk(cgr_session *session, cgr_error *error)
{
    float *position = cgr_session_input(session, "position", CGR_FLOAT32, 2, error);
    float *goal = cgr_session_input(session, "goal", CGR_FLOAT32, 2, error);
    const int64_t *action = cgr_session_output(session, "action", CGR_INT64, 1, error);
    if (!position || !goal || !action)
        return error->status;

    goal[0] = 3;
    goal[1] = -2;
    for (int step = 0; step < 5; step++) { /* nothing here allocates or looks up a name */
        if (cgr_session_run(session, error) != CGR_OK)
            return error->status;
        position[*action % 2] += *action < 2 ? 1.0F : -1.0F; /* right, up, left, down */
        printf("action %d leads to (%g, %g)\n", (int)*action, position[0], position[1]);
    }
    return CGR_OK;
}

int main(int argc, char **argv)
{
    cgr_error error;
    cgr_session *session = open_policy(argc > 1 ? argv[1] : "policy.json", &error);
    bool done = session && walk(session, &error) == CGR_OK;
    if (!done)
        (void)fprintf(stderr, "%s\n", error.message);
    cgr_session_release(session);
    return done ? 0 : 1;
}
