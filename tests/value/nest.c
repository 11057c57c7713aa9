/* Making nests, finding things in them, and taking them apart. */
#include "embed/heap.h"
#include "values.h"

#include <cgraph/space.h>
#include <cgraph/structure.h>

#include <stdlib.h>

TEST(a_dict_sorts_its_keys_and_refuses_repeats)
{
    const cgr_nest *items[] = {parsed("1"), parsed("2"), parsed("3")};
    assert_spells(cgr_dict_new(arena, 3, CGR_NAMES("b", "\xc3\xa9", "B"), items, &error),
                  "{'B': 3, 'b': 1, '\xc3\xa9': 2}");
    assert_refused(cgr_dict_new(arena, 3, CGR_NAMES("b", "a", "b"), items, &error), CGR_ERROR_VALUE,
                   "\"b\" is repeated");
}

TEST(an_earlier_failure_passes_through)
{
    const cgr_nest *items[] = {cgr_none(), parsed("oops")};
    assert_refused(cgr_nest_flatten(arena, cgr_tuple_new(arena, 2, items, &error), 0, &error),
                   CGR_ERROR_FORMAT, "oops");
}

TEST(depth_is_limited)
{
    const cgr_nest *nest = cgr_none();
    for (int level = 0; level < 64; level++)
        nest = cgr_tuple_new(arena, 1, &nest, &error);
    assert_made(nest);
    assert_refused(cgr_tuple_new(arena, 1, &nest, &error), CGR_ERROR_LIMIT, "64");
}

TEST(doubling_a_shared_subtree_is_refused)
{
    const cgr_nest *tuple = cgr_tuple_new(arena, 0, NULL, &error);
    const cgr_nest *list = tuple;
    for (int level = 0; level < 40; level++)
        tuple = cgr_tuple_new(arena, 2, (const cgr_nest *[]){tuple, tuple}, &error);
    assert_refused(tuple, CGR_ERROR_LIMIT, "1000000");
    for (int level = 0; level < 40; level++)
        list = cgr_list_new(arena, 2, (const cgr_nest *[]){list, list}, &error);
    assert_refused(list, CGR_ERROR_LIMIT, "max_leaves");
}

TEST(parsed_json_is_one_leaf_until_it_is_a_value)
{
    use_config(CGR_SIZED(cgr_config, .max_leaves = 2, .max_depth = 2));
    const cgr_nest *deep = parsed("{'a': {'b': {'c': 1}}}");
    const cgr_nest *wide = parsed("{'a': 1, 'b': 2, 'c': 3}");
    assert_made(cgr_tuple_new(arena, 2, (const cgr_nest *[]){deep, wide}, &error));
    assert_refused(cgr_space_read(arena, NULL, deep, &error), CGR_ERROR_LIMIT, "max_depth");
    assert_refused(cgr_space_read(arena, NULL, wide, &error), CGR_ERROR_LIMIT, "max_leaves");
}

TEST(paths_are_escaped)
{
    const cgr_nest *nest = decoded("{'a/b': {'$tuple': [1, {'~': 2}]}, 'a': {'': 3}, 'obs': 4}");
    assert_spells(cgr_nest_at(nest, "a~1b/1/~0", &error), "2");
    assert_spells(cgr_nest_at(nest, "a/", &error), "3");
    ck_assert_ptr_eq(cgr_nest_at(nest, "", &error), nest);
    ck_assert_ptr_eq(cgr_nest_at(cgr_unknown(), "x/0", &error), cgr_unknown());
    assert_refused(cgr_nest_at(nest, "a~1b/01", &error), CGR_ERROR_VALUE, "01", "a tuple of 2");
    assert_refused(cgr_nest_at(nest, "a~1b/18446744073709551616", &error), CGR_ERROR_VALUE, "616");
    assert_refused(cgr_nest_at(nest, "a~", &error), CGR_ERROR_VALUE, "a~");
    assert_refused(cgr_nest_at(nest, "obz/x", &error), CGR_ERROR_VALUE, "obz/x", "\"obs\"");
}

TEST(a_selection_makes_a_value)
{
    const cgr_nest *nest = parsed("{'a': 1, 'b': {'c': 2}}");
    assert_spells(cgr_nest_select(arena, nest, parsed("{'x': ['b/c', 'a']}"), &error),
                  "{'x': {'$tuple': [2, 1]}}");
    assert_refused(cgr_nest_select(arena, nest, parsed("['a', 7]"), &error), CGR_ERROR_SPEC,
                   "test.json#/1", "7");
}

TEST(a_mismatch_names_the_path_and_keys)
{
    ck_assert(cgr_nest_match(parsed("{'o/p': {'a': 1, 'b': 1}}"),
                             parsed("{'o/p': {'a': 1, 'c': 1}}"), 0, &error));
    assert_says("at o~1p: ", "missing key \"b\"", "extra key \"c\"");
}

TEST(lists_and_tuples_interchange_only_when_coerced)
{
    const cgr_nest *shallow = decoded("{'$tuple': [0, [0]]}");
    const cgr_nest *nest = decoded("[[1], {'$tuple': [2]}]");
    assert_spells(cgr_nest_coerce(arena, shallow, nest, &error), "{'$tuple': [[1], [2]]}");
    ck_assert_int_eq(cgr_nest_match_up_to(shallow, nest, 0, &error), CGR_ERROR_VALUE);
}

PROPERTY(pack_undoes_flatten, 30)
{
    unsigned flags = seed % 2 ? CGR_EXPAND_COMPOSITES : 0;
    const cgr_nest *nest = random_nest(seed, 4);
    const cgr_nest *flat = cgr_nest_flatten(arena, nest, flags, &error);
    assert_identical(cgr_nest_pack(arena, nest, flat, flags, &error), nest);
}

static cgr_status find_by_path(void *root, const cgr_path *path, const cgr_nest *const *items,
                               cgr_error *fault)
{
    const char *text = cgr_path_text(arena, path, fault);
    ck_assert_ptr_eq(cgr_nest_at(root, text, fault), items[0]);
    return CGR_OK;
}

PROPERTY(each_leaf_is_at_its_path, 20)
{
    const cgr_nest *nest = random_nest(seed, 4);
    assert_ok(cgr_nest_visit(1, &nest, CGR_EXPAND_COMPOSITES, find_by_path, (void *)nest, &error));
}

PROPERTY(a_copy_outlives_its_source, 20)
{
    cgr_arena *other = cgr_arena_new(NULL, &error);
    const cgr_nest *copy = cgr_nest_retain(cgr_nest_copy(other, random_nest(seed, 3), &error));
    cgr_arena_release(other);
    use_config(NULL);
    assert_identical(copy, random_nest(seed, 3));
    cgr_nest_release(copy);
}

TEST(any_allocation_may_fail)
{
    const cgr_nest *nest = NULL;
    for (uint64_t key = 0; cgr_nest_size(nest) < 4; key++)
        nest = random_nest(key, 5);
    const char *text = spelled(nest, CGR_JSON_TYPED);
    heap memory = {0};
    cgr_config config = heap_config(&memory);
    for (size_t faults = 0; memory.requests >= memory.failing; faults++) {
        memory.failing = memory.requests + faults + 1;
        cgr_arena *frail = cgr_arena_new(&config, &error);
        const cgr_nest *json =
            frail ? cgr_json_parse(frail, text, strlen(text), "a", &error) : NULL;
        const cgr_nest *value = cgr_json_decode(frail, json, &error);
        if (memory.requests >= memory.failing)
            ck_assert(!value && error.status == CGR_ERROR_MEMORY);
        else
            assert_identical(value, nest);
        cgr_arena_release(frail);
    }
}
