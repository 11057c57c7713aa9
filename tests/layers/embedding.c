/* embedding. */
#include "fixture.h"

#define TABLE                                                                                      \
    "{'type': 'embedding', 'vocab_size': 3, 'embed_dim': 2, 'initializer_spec': [[1, 2], [3, 4], " \
    "[5, 6]]"

TEST(it_gives_a_row_for_each_id)
{
    assert_runs(TABLE "}", TENSOR("uint8", "[2]", "[2, 0]"), "[[5, 6], [1, 2]]");
    assert_runs(TABLE "}", "{'a': " TENSOR("int64", "[1, 2]", "[1, 1]") "}",
                "{'a': [[[3, 4], [3, 4]]]}");
}

TEST(the_result_keeps_its_batch_axis)
{
    assert_runs("[" TABLE "}, {'type': 'reshape', 'flatten': true}]",
                TENSOR("int32", "[2, 2]", "[0, 1, 2, 2]"), "[[1, 2, 3, 4], [5, 6, 5, 6]]");
}

TEST(ids_must_be_integers_in_range)
{
    assert_refused(TABLE "}", "[1]", "integers", "float32[1]");
    assert_refused(TABLE "}", TENSOR("int32", "[1]", "[3]"), "embedding", "3");
    assert_refused(TABLE "}", TENSOR("int32", "[1]", "[-1]"), "embedding", "-1");
}

TEST(pad_empty_gives_one_vector_of_zeros)
{
    assert_runs(TABLE ", 'pad_empty': true}", TENSOR("int32", "[2, 0]", "[]"),
                "[[[0, 0]], [[0, 0]]]");
    assert_runs(TABLE "}", TENSOR("int32", "[2, 0]", "[]"), TENSOR("float32", "[2, 0, 2]", "[]"));
}

static double highest_entry(cgr_model *model)
{
    const cgr_tensor *table = cgr_nest_get(cgr_model_parameters(model, arena, &error), "embedding");
    double highest = 0;
    for (size_t i = 0; i < cgr_shape_count(cgr_tensor_shape(table)); i++)
        highest = cgr_tensor_number(table, i) > highest ? cgr_tensor_number(table, i) : highest;
    return highest;
}

TEST(the_default_table_lies_within_two_deviations)
{
    cgr_model *model = load_spec("{'type': 'embedding-lookup', 'vocab_size': 400, 'embed_dim': 1}");
    assert_made(run_method(model, NULL, TENSOR("int32", "[1]", "[0]")));
    ck_assert_double_eq_tol(highest_entry(model), 0.09, 0.0101);
}

TEST(a_null_initializer_is_glorot_uniform)
{
    cgr_model *model = load_spec(
        "{'type': 'embedding', 'vocab_size': 400, 'embed_dim': 1, 'initializer_spec': null}");
    assert_made(run_method(model, NULL, TENSOR("int32", "[1]", "[0]")));
    ck_assert_double_eq_tol(highest_entry(model), 0.12, 0.0024);
}
