/* matmul. */
#include "oracle.h"

#define OPERANDS "'inputs': [{'data': [[1, 2], [3, 4]]}, {'data': [[5, 6], [7, 8]]}]"

TEST(it_multiplies_either_way_round)
{
    assert_step("matmul", "{" OPERANDS "}", "[[19, 22], [43, 50]]");
    assert_step("matmul", "{" OPERANDS ", 'attributes': [1, 0]}", "[[26, 30], [38, 44]]");
    assert_step("matmul", "{" OPERANDS ", 'attributes': [0, 1]}", "[[17, 23], [39, 53]]");
    assert_step("matmul", "{'inputs': [[1, 0], [0, 2]]}", "[[0, 0]]");
}

TEST(the_gradient_of_a_shared_matrix_sums_over_the_batch)
{
    assert_gradient("matmul",
                    "{'inputs': [{'data': [[[1]], [[2]]], 'outer': 1}, {'data': [[[3]]]}], "
                    "'dy': {'data': [10, 100]}}",
                    "{'$tuple': [[[[30]], [[300]]], [[[210]]]]}");
}

TEST(shapes_that_do_not_fit_are_refused)
{
    assert_step_fails("matmul", "{'inputs': [[2, 3], [2, 3]]}", "[2,3]", "inner sizes");
    assert_step_fails("matmul", "{'inputs': [[3], [3]]}", "at least 2");
    assert_step_fails("matmul", "{'inputs': [[1, 2, 3], [3, 2]]}", "ranks");
    assert_step_fails("matmul", "{'inputs': [[2, 1, 1], [3, 1, 1]]}", "leading sizes");
    assert_step_fails("matmul", "{" OPERANDS ", 'attributes': [0, 2]}", "transpose_b");
}

/* Of [2,3] matrices, or fewer that are repeated. */
typedef struct operand {
    int leading[2], rows, columns;
    bool transposed;
} operand;

static operand draw_operand(uint64_t *seed, int rows, int columns, const char **shape)
{
    operand made = {.rows = rows, .columns = columns, .transposed = draw(seed, 0, 1)};
    made.leading[0] = draw(seed, 0, 1) ? 2 : 1;
    made.leading[1] = draw(seed, 0, 1) ? 3 : 1;
    *shape = cgr_format(arena, &error, "[%d, %d, %d, %d]", made.leading[0], made.leading[1],
                        made.transposed ? columns : rows, made.transposed ? rows : columns);
    return made;
}

static int index_in(const operand *of, int first, int second, int row, int column)
{
    int matrix = first % of->leading[0] * of->leading[1] + second % of->leading[1];
    return matrix * of->rows * of->columns +
           (of->transposed ? column * of->rows + row : row * of->columns + column);
}

PROPERTY(it_follows_its_definition, 40)
{
    int rows = draw(&seed, 1, 17), depth = draw(&seed, 1, 34), columns = draw(&seed, 1, 34);
    const char *shapes[2];
    operand a = draw_operand(&seed, rows, depth, &shapes[0]);
    operand b = draw_operand(&seed, depth, columns, &shapes[1]);
    int firsts = a.leading[0] > 1 ? 2 : b.leading[0], seconds = a.leading[1] > 1 ? 3 : b.leading[1];
    int count = firsts * seconds * rows * columns;
    oracle test = oracle_new("matmul", (size_t)count, "'inputs': [%s, %s], 'attributes': [%d, %d]",
                             shapes[0], shapes[1], a.transposed, b.transposed);
    for (int at = 0; at < count; at++) {
        int matrix = at / columns / rows;
        for (int k = 0; k < depth; k++) {
            int left = index_in(&a, matrix / seconds, matrix % seconds, at / columns % rows, k);
            int right = index_in(&b, matrix / seconds, matrix % seconds, k, at % columns);
            test.y[at] += (double)test.inputs[0][left] * test.inputs[1][right];
            test.gradients[0][left] += (double)test.dy[at] * test.inputs[1][right];
            test.gradients[1][right] += (double)test.dy[at] * test.inputs[0][left];
        }
    }
    assert_result(&test);
    assert_gradients(&test);
}
