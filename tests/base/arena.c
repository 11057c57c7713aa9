#include "support/suite.h"

#include <cgraph/random.h>
#include <cgraph/text.h>

PROPERTY(allocations_are_zeroed_aligned_and_apart, 8)
{
    enum {
        COUNT = 200
    };
    unsigned char *blocks[COUNT];
    size_t sizes[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        sizes[i] = cgr_random_bits(seed, i) % (i % 10 ? 100 : 100000);
        blocks[i] = i % 2 ? cgr_alloc_aligned(arena, sizes[i], &error)
                          : cgr_alloc(arena, sizes[i], 1, &error);
        assert_made(blocks[i]);
        ck_assert_uint_eq((uintptr_t)blocks[i] % (i % 2 ? CGR_ALIGNMENT : 8), 0);
        ck_assert(!sizes[i] || (!blocks[i][0] && !blocks[i][sizes[i] - 1]));
        memset(blocks[i], (int)i + 1, sizes[i]);
    }
    for (size_t i = 0; i < COUNT; i++)
        ck_assert(!sizes[i] || (blocks[i][0] == i + 1 && blocks[i][sizes[i] - 1] == i + 1));
}

TEST(a_size_that_overflows_is_refused)
{
    ck_assert_ptr_null(cgr_alloc(arena, SIZE_MAX / 2 + 2, 2, &error));
    ck_assert_int_eq(error.status, CGR_ERROR_MEMORY);
}

TEST(an_array_keeps_its_items_as_it_grows)
{
    size_t *items = NULL;
    for (size_t count = 0; count < 100; count++) {
        items = cgr_grow(arena, items, count, sizeof *items, &error);
        assert_made(items);
        items[count] = count;
    }
    for (size_t i = 0; i < 100; i++)
        ck_assert_uint_eq(items[i], i);
}

static void mark(void *flag)
{
    *(bool *)flag = true;
}

TEST(a_held_arena_goes_with_its_holder)
{
    bool gone = false;
    cgr_arena *holder = cgr_arena_new(NULL, &error);
    cgr_arena *held = cgr_arena_new(NULL, &error);
    assert_ok(cgr_arena_defer(held, mark, &gone, &error));
    assert_ok(cgr_arena_hold(holder, held, &error));
    cgr_arena_release(held);
    ck_assert(!gone);
    cgr_arena_release(holder);
    ck_assert(gone);
}

TEST(a_config_from_an_older_header_gets_defaults)
{
    cgr_config old = {.size = offsetof(cgr_config, max_rank), .max_depth = 5, .max_rank = 3};
    cgr_arena *made = cgr_arena_new(&old, &error);
    ck_assert_uint_eq(cgr_arena_config(made)->max_depth, 5);
    ck_assert_uint_eq(cgr_arena_config(made)->max_rank, 8);
    cgr_arena_release(made);
}

TEST(keys_are_escaped_as_in_json_pointer)
{
    cgr_text text = {.arena = arena, .error = &error};
    cgr_text_add_key(&text, "a/b~1");
    cgr_text_format(&text, "/%d", 7);
    ck_assert_str_eq(cgr_text_finish(&text), "a~1b~01/7");
}
