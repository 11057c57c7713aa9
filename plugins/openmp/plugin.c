/* Threads for divided steps, from OpenMP. Its library acts on the process as soon as it is loaded,
 * so it is not linked, but opened when a program asks for threads. */
#include <cgraph/plugin.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* GOMP_parallel is what gcc makes of "omp parallel"; LLVM's library has it too. These are NULL
 * unless the host has linked one of the two. */
__attribute__((weak)) void GOMP_parallel(void (*body)(void *), void *data, unsigned threads,
                                         unsigned flags);
__attribute__((weak)) int omp_get_thread_num(void);
__attribute__((weak)) int omp_get_num_threads(void);

/* Written once. `parallel` stays NULL after a failure. */
static struct {
    void (*parallel)(void (*body)(void *), void *data, unsigned threads, unsigned flags);
    int (*thread)(void), (*threads)(void);
    cgr_error failure;
} openmp;

/* A forked child has none of its parent's threads, but OpenMP would wait for them. */
static atomic_bool started, lost;

static void after_fork(void)
{
    lost = started;
}

/* ISO C has no cast from dlsym's result to a function. */
static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address;
}

static void open_library(void)
{
    if (pthread_atfork(NULL, NULL, after_fork)) {
        cgr_error_set(&openmp.failure, CGR_ERROR_MEMORY, "out of memory");
        return;
    }
    if (GOMP_parallel && omp_get_thread_num && omp_get_num_threads) {
        openmp.parallel = GOMP_parallel;
        openmp.thread = omp_get_thread_num;
        openmp.threads = omp_get_num_threads;
        return;
    }
    void *library = dlopen(OPENMP_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library || !find(library, "omp_get_thread_num", &openmp.thread) ||
        !find(library, "omp_get_num_threads", &openmp.threads) ||
        !find(library, "GOMP_parallel", &openmp.parallel))
        cgr_error_set(&openmp.failure, CGR_ERROR_PLUGIN, "cannot load OpenMP: %s", dlerror());
}

static bool is_ready(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return openmp.parallel;
}

static cgr_status prepare_spread(cgr_error *error)
{
    if (is_ready())
        return CGR_OK;
    *error = openmp.failure;
    return error->status;
}

typedef struct job {
    size_t parts;
    void (*work)(void *context, size_t part);
    void *context;
} job;

/* A part stays on one thread from step to step, and so finds its rows in that core's cache. The
 * team may be smaller than was asked. */
static void take_parts(void *data)
{
    const job *self = data;
    size_t team = (size_t)openmp.threads();
    for (size_t part = (size_t)openmp.thread(); part < self->parts; part += team)
        self->work(self->context, part);
}

static void spread(size_t parts, void (*work)(void *context, size_t part), void *context)
{
    if (lost || !is_ready()) {
        for (size_t part = 0; part < parts; part++)
            work(context, part);
        return;
    }
    if (!started)
        started = true;
    openmp.parallel(take_parts, &(job){parts, work, context}, (unsigned)parts, 0);
}

CGR_PLUGIN(openmp, .help = "Threads for large steps", .spread = spread,
           .prepare_spread = prepare_spread);
