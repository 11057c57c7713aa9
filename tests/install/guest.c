/* A host that reports what the library does to its process. It changes its folder before it
 * searches for plugins, runs a large step on one thread and on two, and then forks. */
#include <cgraph/cgr.h>

#include <glob.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static cgr_error error;

#define NEED(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s: %s\n", #condition, error.message), exit(1)))

enum {
    ROWS = 64,
    WIDTH = 256,
    COUNT = ROWS * WIDTH
};

static size_t count_threads(void)
{
    glob_t threads;
    NEED(glob("/proc/self/task/*", 0, NULL, &threads) == 0);
    size_t count = threads.gl_pathc;
    globfree(&threads);
    return count;
}

static int count_processors(void)
{
    cpu_set_t allowed;
    NEED(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    return CPU_COUNT(&allowed);
}

static bool has_openmp(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    NEED(maps);
    bool found = false;
    for (char line[4096]; !found && fgets(line, sizeof line, maps);)
        found = strstr(line, "omp.so") || strstr(line, "omp5.so");
    fclose(maps);
    return found;
}

static cgr_model *load_model(void)
{
    const char *spec =
        "{\"type\": \"dense\", \"units\": 256,"
        " \"input_space\": {\"type\": \"float-box\", \"shape\": [256], \"add_batch_rank\": true}}";
    cgr_arena *arena = cgr_arena_new(NULL, &error);
    cgr_registry *registry = cgr_registry_new(NULL, &error);
    NEED(arena && registry && !cgr_registry_search(registry, NULL, NULL, NULL, &error));
    cgr_model *model =
        cgr_model_new(registry, cgr_json_parse(arena, spec, strlen(spec), "spec", &error), &error);
    NEED(model);
    cgr_registry_release(registry);
    cgr_arena_release(arena);
    return model;
}

static cgr_session *open_session(cgr_model *model, size_t threads)
{
    cgr_program *program =
        cgr_program_new(model, CGR_SIZED(cgr_trace, .batch = ROWS, .threads = threads), &error);
    cgr_session *session = program ? cgr_session_new(program, &error) : NULL;
    NEED(session);
    cgr_program_release(program);
    return session;
}

static const float *run(cgr_session *session, float scale)
{
    float *input = cgr_session_input(session, "", CGR_FLOAT32, COUNT, &error);
    const float *output = cgr_session_output(session, "", CGR_FLOAT32, COUNT, &error);
    NEED(input && output);
    for (size_t i = 0; i < COUNT; i++)
        input[i] = scale * (float)(i % 7);
    NEED(cgr_session_run(session, &error) == CGR_OK);
    return output;
}

/* Each caller has a scale of its own, so that no earlier result can pass for a new one. */
static void compare(const char *who, cgr_session *divided, cgr_session *whole, float scale)
{
    const float *got = run(divided, scale), *expected = run(whole, scale);
    for (size_t i = 0; i < COUNT; i++)
        NEED(fabsf(got[i] - expected[i]) < 1e-3f);
    printf("%s: threads %zu\n", who, count_threads());
    fflush(stdout);
}

static void compare_in_child(const char *who, cgr_session *divided, cgr_session *whole, float scale)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(120); /* ends a hang */
        compare(who, divided, whole, scale);
        _exit(0);
    }
    int status = 0;
    NEED(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
    int processors = count_processors();
    NEED(chdir("/") == 0);
    cgr_model *model = load_model();
    cgr_session *whole = open_session(model, 1);
    run(whole, 1);
    printf("alone: threads %zu, %s, %s\n", count_threads(), has_openmp() ? "OpenMP" : "no OpenMP",
           count_processors() == processors ? "not pinned" : "pinned");

    cgr_session *divided = open_session(model, 2);
    compare_in_child("early child", divided, whole, 2);
    compare("parent", divided, whole, 3);
    compare_in_child("late child", divided, whole, 4);
    compare("parent again", divided, whole, 5);

    cgr_session_release(divided);
    cgr_session_release(whole);
    cgr_model_release(model);
    return 0;
}
