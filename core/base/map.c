/* Open addressing over arrays that keep the order of arrival. */
#include <cgraph/map.h>
#include <cgraph/random.h>

#include <string.h>

struct cgr_map {
    cgr_arena *arena;
    size_t count, capacity;
    const char **keys;
    uintptr_t *values; /* constness is the caller's affair */
    size_t *slots;     /* 2·capacity of them: an entry's index plus 1, or 0 if free */
};

cgr_map *cgr_map_new(cgr_arena *arena, cgr_error *error)
{
    cgr_map *map = cgr_alloc(arena, 1, sizeof *map, error);
    if (map)
        map->arena = arena;
    return map;
}

static size_t *find_slot(const cgr_map *map, const char *key)
{
    size_t mask = 2 * map->capacity - 1;
    size_t at = (size_t)cgr_random_key(0, key) & mask;
    while (map->slots[at] && strcmp(map->keys[map->slots[at] - 1], key) != 0)
        at = (at + 1) & mask;
    return &map->slots[at];
}

void *cgr_map_get(const cgr_map *map, const char *key)
{
    size_t entry = map->count ? *find_slot(map, key) : 0;
    return entry ? (void *)map->values[entry - 1] : NULL; // NOLINT(performance-no-int-to-ptr)
}

cgr_status cgr_map_reserve(cgr_map *map, size_t count, cgr_error *error)
{
    if (map->count + count <= map->capacity)
        return CGR_OK;
    cgr_map larger = {.arena = map->arena, .count = map->count, .capacity = 4};
    while (larger.capacity < map->count + count)
        larger.capacity *= 2;
    larger.keys = cgr_alloc(map->arena, larger.capacity, sizeof *larger.keys, error);
    larger.values = cgr_alloc(map->arena, larger.capacity, sizeof *larger.values, error);
    larger.slots = cgr_alloc(map->arena, 2 * larger.capacity, sizeof *larger.slots, error);
    if (!larger.keys || !larger.values || !larger.slots)
        return CGR_ERROR_MEMORY;
    for (size_t i = 0; i < map->count; i++) {
        larger.keys[i] = map->keys[i];
        larger.values[i] = map->values[i];
        *find_slot(&larger, map->keys[i]) = i + 1;
    }
    *map = larger;
    return CGR_OK;
}

cgr_status cgr_map_put(cgr_map *map, const char *key, const void *value, cgr_error *error)
{
    if (cgr_map_reserve(map, 1, error))
        return CGR_ERROR_MEMORY;
    size_t *slot = find_slot(map, key);
    if (!*slot) {
        map->keys[map->count] = key;
        *slot = ++map->count;
    }
    map->values[*slot - 1] = (uintptr_t)value;
    return CGR_OK;
}

size_t cgr_map_size(const cgr_map *map)
{
    return map->count;
}

const char *const *cgr_map_keys(const cgr_map *map)
{
    return map->keys;
}
