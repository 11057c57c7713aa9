/* Threads for divided steps, from OpenMP. None starts until a program asks for more than one. */
#include <cgraph/plugin.h>

/* A part stays on one thread from step to step, and so finds its rows in that core's cache. */
static void spread(size_t parts, void (*work)(void *context, size_t part), void *context)
{
#pragma omp parallel for num_threads((int)parts) schedule(static)
    for (size_t part = 0; part < parts; part++)
        work(context, part);
}

CGR_PLUGIN(openmp, .help = "Threads for large steps", .spread = spread);
