/* Convolution and pooling. ONNX has channels first, and the ops have them last. */
#include "../compute.h"

#include "window.h"

#include <inttypes.h>

#define CHANNELS_LAST ORDER(0, 2, 3, 1)
#define CHANNELS_FIRST ORDER(0, 3, 1, 2)

static const cgr_tensor *with_rows(const translation *self, const cgr_tensor *x)
{
    return tensor_rank(self->inputs[0]) == 3 ? compute_unsqueeze(self->call, x, 2) : x;
}

static const cgr_tensor *without_rows(const translation *self, const cgr_tensor *x)
{
    return tensor_rank(self->inputs[0]) == 3 ? compute_squeeze(self->call, x, 2) : x;
}

const cgr_tensor *window_convolve(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *weights = self->inputs[1], *bias = self->inputs[2];
    int64_t groups = attribute_integer(self, "group", 1);
    window moves;
    if (window_read(self, cgr_tensor_shape(weights), &moves))
        return NULL;
    if (groups < 1)
        return CGR_REFUSE(call, "\"group\" must be positive, but is %" PRId64, groups);
    const cgr_tensor *image =
        compute_transpose(call, with_rows(self, self->inputs[0]), CHANNELS_LAST);
    const cgr_tensor *kernel = compute_transpose(call, with_rows(self, weights), ORDER(2, 3, 1, 0));
    const cgr_tensor *result =
        cgr_emit(call, window_is_transposed(self) ? "conv_transpose" : "conv",
                 CGR_INPUTS(image, kernel, bias ? bias : cgr_none()),
                 CGR_ATTRIBUTES(CGR_LINEAR, 0, WINDOW_ATTRIBUTES(moves), (double)groups));
    return without_rows(self, compute_transpose(call, result, CHANNELS_FIRST));
}

static const cgr_tensor *without_skipped(cgr_call *call, const cgr_tensor *image,
                                         const sweep *along, size_t axis)
{
    return compute_slice(call, image, axis, (size_t)along->skipped,
                         (size_t)(along->length - along->skipped), 1);
}

/* As the ops take it, for an image [N,C,H,W]. */
static const cgr_tensor *pool_input(cgr_call *call, const cgr_tensor *image, const window *moves)
{
    image = without_skipped(call, image, &moves->rows, 2);
    return compute_transpose(call, without_skipped(call, image, &moves->columns, 3), CHANNELS_LAST);
}

static const cgr_tensor *max_pool(const translation *self)
{
    cgr_call *call = self->call;
    window moves;
    const cgr_tensor *image =
        window_read(self, NULL, &moves) ? NULL : with_rows(self, self->inputs[0]);
    if (!image)
        return NULL;
    cgr_dtype dtype = tensor_dtype(image);
    const cgr_tensor *reals =
        dtype == CGR_UINT8 || dtype == CGR_INT16 ? cgr_cast(call, image, CGR_FLOAT32) : image;
    const cgr_tensor *pooled =
        cgr_emit(call, "max_pool", CGR_INPUTS(pool_input(call, reals, &moves)),
                 CGR_ATTRIBUTES((double)moves.rows.size, (double)moves.columns.size,
                                WINDOW_ATTRIBUTES(moves)));
    if (pooled && wants_output(self, 1))
        self->outputs[1] = without_rows(self, window_argmax(self, image, &moves));
    return without_rows(self,
                        cgr_cast(call, compute_transpose(call, pooled, CHANNELS_FIRST), dtype));
}

/* The op counts the overhang as padding, and ONNX does not: the last stop along this axis of the
 * result is scaled to make up for it. */
static const cgr_tensor *without_overhang(cgr_call *call, const cgr_tensor *means,
                                          const sweep *along, size_t axis)
{
    if (!means || !along->overhang)
        return means;
    cgr_shape shape = CGR_SHAPE(1, 1, 1, 1);
    shape.dims[axis] = (size_t)along->stops;
    const cgr_tensor *table = cgr_tensor_new(call->arena, &shape, NULL, call->error);
    if (!table)
        return NULL;
    float *factors = cgr_tensor_data(table);
    int64_t counted = along->size - (along->overhang + along->dilation - 1) / along->dilation;
    for (int64_t stop = 0; stop < along->stops; stop++)
        factors[stop] = stop + 1 < along->stops ? 1 : (float)along->size / (float)counted;
    return compute_binary(call, "multiply", means, table);
}

static const cgr_tensor *average_pool(const translation *self)
{
    cgr_call *call = self->call;
    bool counts_padding = attribute_integer(self, "count_include_pad", 0) != 0;
    window moves;
    if (window_read(self, NULL, &moves))
        return NULL;
    const cgr_tensor *image = pool_input(call, with_rows(self, self->inputs[0]), &moves);
    const cgr_tensor *pooled =
        cgr_emit(call, "average_pool", CGR_INPUTS(image),
                 CGR_ATTRIBUTES((double)moves.rows.size, (double)moves.columns.size,
                                WINDOW_ATTRIBUTES(moves), counts_padding));
    const cgr_tensor *means = compute_transpose(call, pooled, CHANNELS_FIRST);
    if (counts_padding)
        means = without_overhang(call, without_overhang(call, means, &moves.rows, 2),
                                 &moves.columns, 3);
    return without_rows(self, means);
}

const translator window_translators[] = {
    TRANSLATOR("AveragePool", average_pool, 1, 1,
               TAKES(WINDOW_RULES, INTEGER("ceil_mode"), INTEGER("count_include_pad"))),
    TRANSLATOR("Conv", window_convolve, 2, 3, TAKES(WINDOW_RULES, INTEGER("group"))),
    TRANSLATOR(
        "ConvTranspose", window_convolve, 2, 3,
        TAKES(WINDOW_RULES, INTEGER("group"), INTEGERS("output_padding"), INTEGERS("output_shape")),
        .kind = TRANSPOSED_WINDOW),
    TRANSLATOR("MaxPool", max_pool, 1, 1,
               TAKES(WINDOW_RULES, INTEGER("ceil_mode"), INTEGER("storage_order")),
               .further_outputs = 1),
    {0},
};
