/* Arenas: the only place where the library asks for memory. */
#include "base/arena.h"
#include "base/sized.h"

#include <cgraph/shape.h>

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Under AddressSanitizer a poisoned gap follows each allocation, so overruns still show. */
#ifndef __has_feature
#define __has_feature(name) 0 // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum {
    GAP = 16
};
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
enum {
    GAP = 0
};
#endif

enum {
    FIRST_CHUNK = 2048
};

typedef struct chunk {
    struct chunk *next;
    size_t size;
} chunk;

typedef struct deferred {
    struct deferred *next;
    void (*finish)(void *object);
    void *object;
} deferred;

struct cgr_arena {
    atomic_size_t references;
    cgr_config config;
    chunk *chunks;
    char *free; /* the unused end of the current chunk */
    size_t free_size;
    size_t chunk_size; /* of the next one */
    size_t used;
    deferred *deferred;
};

static void *default_allocate(void *user, size_t bytes)
{
    (void)user;
    return malloc(bytes);
}

static void default_deallocate(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static size_t or_default(size_t value, uint64_t fallback)
{
    if (value)
        return value;
    return fallback < SIZE_MAX ? (size_t)fallback : SIZE_MAX;
}

static cgr_config complete(const cgr_config *given)
{
    cgr_config config;
    CGRI_READ_SIZED(&config, given);
    if (!config.allocate || !config.deallocate) {
        config.allocate = default_allocate;
        config.deallocate = default_deallocate;
    }
    config.block_size = or_default(config.block_size, UINT64_C(256) << 10);
    config.max_depth = or_default(config.max_depth, 64);
    config.max_rank = or_default(config.max_rank, 8);
    config.max_components = or_default(config.max_components, 100000);
    config.max_leaves = or_default(config.max_leaves, 1000000);
    config.max_steps = or_default(config.max_steps, 1000000);
    config.max_calls = or_default(config.max_calls, 10000000);
    config.max_record = or_default(config.max_record, UINT64_C(256) << 20);
    config.max_memory = or_default(config.max_memory, UINT64_C(4) << 30);
    if (config.max_rank > CGR_MAX_RANK)
        config.max_rank = CGR_MAX_RANK;
    if (config.max_memory > SIZE_MAX / 4) /* so that sums of a few sizes cannot overflow */
        config.max_memory = SIZE_MAX / 4;
    return config;
}

static void *out_of_memory(size_t bytes, cgr_error *error)
{
    return CGR_FAIL_NULL(error, CGR_ERROR_MEMORY, "out of memory: no room for %zu bytes", bytes);
}

cgr_arena *cgr_arena_new(const cgr_config *config, cgr_error *error)
{
    cgr_config full = complete(config);
    cgr_arena *arena = full.allocate(full.user, sizeof *arena);
    if (!arena)
        return out_of_memory(sizeof *arena, error);
    *arena =
        (cgr_arena){.references = 1,
                    .config = full,
                    .chunk_size = full.block_size < FIRST_CHUNK ? full.block_size : FIRST_CHUNK};
    return arena;
}

cgr_arena *cgri_arena_tight(const cgr_arena *other, cgr_error *error)
{
    cgr_arena *arena = cgr_arena_new(&other->config, error);
    if (arena)
        arena->chunk_size = 0;
    return arena;
}

cgr_arena *cgr_arena_retain(cgr_arena *arena)
{
    if (arena)
        atomic_fetch_add(&arena->references, 1);
    return arena;
}

void cgr_arena_release(cgr_arena *arena)
{
    if (!arena || atomic_fetch_sub(&arena->references, 1) > 1)
        return;
    for (const deferred *each = arena->deferred; each; each = each->next)
        each->finish(each->object);
    while (arena->chunks) {
        chunk *first = arena->chunks;
        arena->chunks = first->next;
        ASAN_UNPOISON_MEMORY_REGION(first, first->size);
        arena->config.deallocate(arena->config.user, first);
    }
    arena->config.deallocate(arena->config.user, arena);
}

const cgr_config *cgr_arena_config(const cgr_arena *arena)
{
    return &arena->config;
}

size_t cgri_arena_used(const cgr_arena *arena)
{
    return arena->used;
}

static char *add_chunk(cgr_arena *arena, size_t room)
{
    chunk *added = arena->config.allocate(arena->config.user, sizeof *added + room);
    if (!added)
        return NULL;
    *added = (chunk){.next = arena->chunks, .size = sizeof *added + room};
    arena->chunks = added;
    ASAN_POISON_MEMORY_REGION(added + 1, room);
    return (char *)(added + 1);
}

static size_t padding(const char *address, size_t alignment)
{
    return -(uintptr_t)address & (alignment - 1);
}

static void *take_untouched(cgr_arena *arena, size_t bytes, size_t alignment, cgr_error *error)
{
    if (bytes > SIZE_MAX / 2)
        return out_of_memory(bytes, error);
    size_t worst = bytes + alignment + GAP;
    char *start = arena->free;
    if (worst > arena->free_size) {
        bool alone = worst > arena->chunk_size / 4; /* leaves the current chunk in use */
        start = add_chunk(arena, alone ? worst : arena->chunk_size);
        if (!start)
            return out_of_memory(bytes, error);
        if (!alone) {
            arena->free = start;
            arena->free_size = arena->chunk_size;
        }
        if (arena->chunk_size <= arena->config.block_size / 2)
            arena->chunk_size *= 2;
    }
    char *memory = start + padding(start, alignment);
    if (start == arena->free) {
        size_t used = (size_t)(memory - start) + bytes + GAP;
        arena->free += used;
        arena->free_size -= used;
    }
    arena->used += (bytes + 7) / 8 * 8;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

static void *take(cgr_arena *arena, size_t bytes, size_t alignment, cgr_error *error)
{
    void *memory = take_untouched(arena, bytes, alignment, error);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void *cgri_alloc_untouched(cgr_arena *arena, size_t bytes, cgr_error *error)
{
    return take_untouched(arena, bytes, CGR_ALIGNMENT, error);
}

void *cgr_alloc(cgr_arena *arena, size_t count, size_t size, cgr_error *error)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = SIZE_MAX;
    /* An object's size is a multiple of its alignment. */
    return take(arena, bytes, size % alignof(max_align_t) ? 8 : alignof(max_align_t), error);
}

void *cgr_alloc_aligned(cgr_arena *arena, size_t bytes, cgr_error *error)
{
    return take(arena, bytes, CGR_ALIGNMENT, error);
}

void *cgr_duplicate(cgr_arena *arena, const void *items, size_t count, size_t size,
                    cgr_error *error)
{
    void *copy = cgr_alloc(arena, count, size, error);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

/* The capacity is never stored: it is the count, rounded up to a power of two and at least 4. */
void *cgr_grow(cgr_arena *arena, void *items, size_t count, size_t size, cgr_error *error)
{
    if (items && (count < 4 || (count & (count - 1)) != 0))
        return items;
    void *larger = cgr_alloc(arena, count < 4 ? 4 : 2 * count, size, error);
    return larger && items ? memcpy(larger, items, count * size) : larger;
}

cgr_status cgr_arena_defer(cgr_arena *arena, void (*finish)(void *object), void *object,
                           cgr_error *error)
{
    deferred *added = cgr_alloc(arena, 1, sizeof *added, error);
    if (!added) {
        finish(object);
        return CGR_ERROR_MEMORY;
    }
    *added = (deferred){.next = arena->deferred, .finish = finish, .object = object};
    arena->deferred = added;
    return CGR_OK;
}

static void let_go(void *arena)
{
    cgr_arena_release(arena);
}

cgr_status cgr_arena_hold(cgr_arena *arena, cgr_arena *other, cgr_error *error)
{
    return cgr_arena_defer(arena, let_go, cgr_arena_retain(other), error);
}
