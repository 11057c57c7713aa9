/* A program's own malloc is the one that its plugins call, so this one counts and hands on to the
 * next. A sanitizer has taken that place already, and offers a hook instead. */
#include "allocations.h"

#include <cgraph/api.h>

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || \
    __has_feature(memory_sanitizer)
#define SANITIZED
#endif
#endif

/* Volatile, as compilers assume that malloc changes none of the program's variables. */
static _Thread_local volatile size_t count;

#ifdef SANITIZED

int __sanitizer_install_malloc_and_free_hooks(void (*allocated)(const volatile void *, size_t),
                                              void (*freed)(const volatile void *));

static void note_allocation(const volatile void *memory, size_t size)
{
    (void)memory, (void)size;
    count++;
}

static void ignore_free(const volatile void *memory)
{
    (void)memory;
}

static void install_hooks(void)
{
    __sanitizer_install_malloc_and_free_hooks(note_allocation, ignore_free);
}

#else

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
} next;

static void find_next(void *function, const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, &address, sizeof address);
}

/* The first allocation comes before there is a second thread. An older dlsym may allocate, and
 * copes with being refused. */
static void install_hooks(void)
{
    static volatile bool begun;
    if (begun)
        return;
    begun = true;
    find_next(&next.malloc, "malloc");
    find_next(&next.calloc, "calloc");
    find_next(&next.realloc, "realloc");
    find_next(&next.aligned_alloc, "aligned_alloc");
    find_next(&next.posix_memalign, "posix_memalign");
}

#define HAND_ON(refusal, function, ...) \
    (install_hooks(), count++, next.function ? next.function(__VA_ARGS__) : (refusal))

CGR_API void *malloc(size_t size)
{
    return HAND_ON(NULL, malloc, size);
}

CGR_API void *calloc(size_t nmemb, size_t size)
{
    return HAND_ON(NULL, calloc, nmemb, size);
}

CGR_API void *realloc(void *ptr, size_t size)
{
    return HAND_ON(NULL, realloc, ptr, size);
}

CGR_API void *aligned_alloc(size_t alignment, size_t size)
{
    return HAND_ON(NULL, aligned_alloc, alignment, size);
}

CGR_API int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    return HAND_ON(ENOMEM, posix_memalign, memptr, alignment, size);
}

#endif

bool allocations_watch(void)
{
    install_hooks();
    void *(*volatile allocate)(size_t) = malloc;
    size_t before = count;
    free(allocate(1));
    return count != before;
}

size_t allocations_count(void)
{
    return count;
}
