/* slice, split and reduce. */
#include "fixture.h"

TEST(slice_keeps_part_of_the_last_axis)
{
    assert_runs("{'type': 'slice', 'stop': 2}", "[[1, 2, 3], [4, 5, 6]]", "[[1, 2], [4, 5]]");
    assert_runs("{'type': 'slice', 'start': 1, 'stop': -1}", "[['a', 'b', 'c']]", "[['b']]");
    assert_runs("{'type': 'slice', 'start': -1}", TENSOR("uint8", "[1, 2]", "[1, 2]"),
                TENSOR("uint8", "[1, 1]", "[2]"));
}

TEST(slice_must_lie_inside)
{
    assert_refused("{'type': 'slice', 'stop': 4}", "[[1, 2, 3]]", "stop", "4", "float32[1,3]");
    assert_refused("{'type': 'slice', 'start': -4}", "[[1, 2, 3]]", "start");
    assert_refused("{'type': 'slice', 'start': 2, 'stop': 2}", "[[1, 2, 3]]", "no part");
    assert_refused("{'type': 'slice', 'stop': 1}", "[1, 2, 3]", "float32[3]");
}

TEST(split_gives_consecutive_parts)
{
    assert_runs("{'type': 'split', 'sizes': [1, 2]}", "[[1, 2, 3]]",
                "{'$tuple': [[[1]], [[2, 3]]]}");
    assert_refused("{'type': 'split', 'sizes': [1, 1]}", "[[1, 2, 3]]", "last axis of 2",
                   "float32[1,3]");
    assert_refused("{'type': 'split', 'sizes': []}", NULL, "sizes");
}

TEST(split_declares_its_parts)
{
    assert_made(load_spec("[{'type': 'split', 'sizes': [1, 1]}, 'subtract']"));
    assert_refused("[{'type': 'split', 'sizes': [1, 1, 1]}, 'subtract']", NULL, "takes 2",
                   "returns 3");
}

TEST(reduce_has_four_ops)
{
    const char *input = "[[1, 2, 6], [0, -3, 0]]";
    assert_runs("{'type': 'reduce', 'op': 'sum'}", input, "[9, -3]");
    assert_runs("{'type': 'reduce', 'op': 'mean'}", input, "[3, -1]");
    assert_runs("{'type': 'reduce', 'op': 'max'}", input, "[6, 0]");
    assert_runs("{'type': 'reduce', 'op': 'min', 'keep_rank': true}", input, "[[1], [-3]]");
    assert_refused("{'type': 'reduce', 'op': 'sum'}", "[1, 2]", "float32[2]");
    assert_refused("{'type': 'reduce', 'op': 'median'}", NULL, "median");
}

TEST(reduce_keeps_the_dtype_of_an_integer_that_it_picks)
{
    const char *input = TENSOR("int32", "[1, 2]", "[2147483647, -3]");
    assert_runs("{'type': 'reduce', 'op': 'max'}", input, TENSOR("int32", "[1]", "[2147483647]"));
    assert_runs("{'type': 'reduce', 'op': 'min'}", input, TENSOR("int32", "[1]", "[-3]"));
    assert_runs("{'type': 'reduce', 'op': 'sum'}", TENSOR("uint8", "[1, 2]", "[200, 200]"),
                TENSOR("float32", "[1]", "[400]"));
}
