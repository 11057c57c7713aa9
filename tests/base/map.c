#include "support/suite.h"

#include <cgraph/map.h>
#include <cgraph/random.h>
#include <cgraph/text.h>

PROPERTY(a_map_agrees_with_an_array, 8)
{
    enum {
        KEYS = 300
    };
    static char values[1000];
    const char *latest[KEYS] = {0};
    size_t count = 0;
    cgr_map *map = cgr_map_new(arena, &error);
    for (size_t i = 0; i < sizeof values; i++) {
        size_t index = cgr_random_bits(seed, i) % KEYS;
        const char *key = cgr_format(arena, &error, "k%zu", index);
        ck_assert_ptr_eq(cgr_map_get(map, key), latest[index]);
        assert_ok(cgr_map_put(map, key, &values[i], &error));
        if (!latest[index])
            ck_assert_str_eq(cgr_map_keys(map)[count++], key);
        latest[index] = &values[i];
    }
    ck_assert_uint_eq(cgr_map_size(map), count);
}
