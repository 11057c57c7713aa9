/* image-resize. */
#include "fixture.h"

#define ROW "[[[[0], [3], [12]]]]"

TEST(area_weighs_by_coverage)
{
    assert_runs("{'type': 'image-resize', 'width': 2, 'height': 1}", ROW, "[[[[1], [9]]]]");
    assert_runs("{'type': 'image-resize', 'width': 4, 'height': 2}", ROW,
                "[[[[0], [2], [6], [12]], [[0], [2], [6], [12]]]]");
}

TEST(bilinear_has_no_offset_and_clamps)
{
    assert_runs("{'type': 'image-resize', 'width': 6, 'height': 1, 'interpolation': 'bilinear'}",
                ROW, "[[[[0], [1.5], [3], [7.5], [12], [12]]]]");
}

TEST(nan_reaches_only_what_it_covers)
{
    assert_runs("{'type': 'image-resize', 'width': 2, 'height': 1}",
                TENSOR("float32", "[1, 1, 4, 1]", "[1, 3, 'NaN', 0]"), "[[[[2], ['NaN']]]]");
}

TEST(it_needs_an_image_with_pixels)
{
    const char *spec = "{'type': 'image-resize', 'width': 2, 'height': 2}";
    assert_refused(spec, "[[[1]]]", "height, width and channels");
    assert_refused(spec, TENSOR("float32", "[1, 0, 2, 1]", "[]"), "float32[1,0,2,1]");
}

static double mean(const cgr_tensor *tensor)
{
    size_t count = cgr_shape_count(cgr_tensor_shape(tensor));
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += cgr_tensor_number(tensor, i);
    return sum / (double)count;
}

PROPERTY(area_keeps_the_mean, 16)
{
    const cgr_tensor *image = random_tensor(
        seed, CGR_SHAPE(2, random_size(seed, 0, 1, 9), random_size(seed, 1, 1, 9), 3), 1);
    const char *spec =
        cgr_format(arena, &error, "{'type': 'image-resize', 'width': %zu, 'height': %zu}",
                   random_size(seed, 2, 1, 9), random_size(seed, 3, 1, 9));
    ck_assert_double_eq_tol(mean(run_on(session_for(load_spec(spec), image), image)), mean(image),
                            1e-6);
}

TEST(it_trains)
{
    assert_trains("[{'type': 'parameter', 'shape': [3, 2, 2]}, {'type': 'image-resize', 'width': "
                  "3, 'height': 2}, "
                  "{'type': 'image-resize', 'width': 2, 'height': 3, 'interpolation': 'bilinear'}]",
                  random_tensor(0, CGR_SHAPE(2), 1));
}
