/* How the window of a convolution or a pool moves over an image. */
#ifndef ONNX_OPERATORS_WINDOW_H
#define ONNX_OPERATORS_WINDOW_H

#include "../translator.h"

/* Along one axis. */
typedef struct sweep {
    int64_t length; /* of the image */
    int64_t size, stride, dilation;
    int64_t before, after; /* the padding */
    int64_t skipped;       /* elements before a pool's first window, under "auto_pad" */
    int64_t overhang;      /* of the last window beyond the padding, under "ceil_mode" */
    int64_t stops;         /* the length of the result */
} sweep;

/* An image of one dimension counts as a single row. */
typedef struct window {
    sweep rows, columns;
} window;

/* The kind of ConvTranspose's translator. Its sweeps do not count their stops. */
enum {
    TRANSPOSED_WINDOW = 1
};

static inline bool window_is_transposed(const translation *self)
{
    return self->node->translator->kind == TRANSPOSED_WINDOW;
}

/* For the first input. `kernel` is the shape of a convolution's weights, or NULL for a pool. */
cgr_status window_read(const translation *self, const cgr_shape *kernel, window *result);

/* The WINDOW of <cgraph/ops.h>, as eight attributes. */
#define WINDOW_ATTRIBUTES(w)                                                           \
    (double)(w).rows.stride, (double)(w).columns.stride, (double)(w).rows.before,      \
        (double)(w).columns.before, (double)((w).rows.after + (w).rows.overhang),      \
        (double)((w).columns.after + (w).columns.overhang), (double)(w).rows.dilation, \
        (double)(w).columns.dilation

/* Where in the image this element of the window lies at this stop; outside it for padding. */
static inline int64_t sweep_place(const sweep *along, int64_t stop, int64_t element)
{
    return along->skipped + stop * along->stride - along->before + element * along->dilation;
}

#define WINDOW_RULES                                                                     \
    TEXT("auto_pad"), INTEGERS("dilations"), INTEGERS("kernel_shape"), INTEGERS("pads"), \
        INTEGERS("strides")

/* The translator of Conv. */
const cgr_tensor *window_convolve(const translation *self);

/* MaxPool's second output, for an image [N,C,H,W]. */
const cgr_tensor *window_argmax(const translation *self, const cgr_tensor *image,
                                const window *moves);

#endif
