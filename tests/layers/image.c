/* grayscale, image-binary and image-crop. */
#include "fixture.h"

TEST(grayscale_weighs_the_channels)
{
    assert_runs("'grayscale'", "[[100, 0, 0], [0, 100, 10]]", "[29.9, 59.84]");
    assert_runs("{'type': 'grayscale', 'weights': [0.5, 0.5], 'keep_rank': true}",
                TENSOR("int16", "[2, 2]", "[3, 4, -3, -4]"), TENSOR("int16", "[2, 1]", "[3, -3]"));
    assert_refused("'grayscale'", "[[1, 2]]", "3 channels", "float32[1,2]");
    assert_refused("{'type': 'grayscale', 'weights': 1}", NULL, "weights");
}

/* Rows below 256 are gray, where the exact sum is a whole number. */
TEST(grayscale_truncates_bytes_as_exact_arithmetic_does)
{
    cgr_shape shape = {.dtype = CGR_UINT8, .rank = 2, .outer = 1, .dims = {20000, 3}};
    const cgr_tensor *pixels = cgr_tensor_new(arena, &shape, NULL, &error);
    uint8_t *colour = cgr_tensor_data(pixels);
    for (size_t i = 0; i < cgr_shape_count(&shape); i++)
        colour[i] = (uint8_t)(i / 3 < 256 ? i / 3 : cgr_random_bits(0, i));
    const uint8_t *gray =
        cgr_tensor_data(run_on(session_for(load_spec("'grayscale'"), pixels), pixels));
    size_t wrong = 0;
    for (size_t i = 0; i < shape.dims[0]; i++, colour += 3)
        wrong += gray[i] != (299 * colour[0] + 587 * colour[1] + 114 * colour[2]) / 1000;
    ck_assert_uint_eq(wrong, 0);
}

TEST(binary_compares_the_sum_and_keeps_nan)
{
    assert_runs("'image-binary'", TENSOR("float32", "[4, 2]", "[0, 0, 2, -1, 1, -2, 'NaN', 1]"),
                "[0, 1, 0, 'NaN']");
    assert_runs("{'type': 'image-binary', 'threshold': 255, 'keep_rank': true}",
                TENSOR("uint8", "[2, 2]", "[255, 0, 255, 1]"), TENSOR("uint8", "[2, 1]", "[0, 1]"));
}

TEST(crop_takes_rows_and_columns)
{
    const char *image = TENSOR("uint8", "[1, 2, 3, 1]", "[1, 2, 3, 4, 5, 6]");
    assert_runs("{'type': 'image-crop', 'x': 1, 'y': 1, 'width': 2, 'height': 1}", image,
                TENSOR("uint8", "[1, 1, 2, 1]", "[5, 6]"));
    assert_refused("{'type': 'image-crop', 'x': 2, 'width': 2, 'height': 1}", image, "4 columns",
                   "uint8[1,2,3,1]");
    assert_refused("{'type': 'image-crop', 'y': -1, 'width': 2, 'height': 1}", NULL, "y must");
}
