/* Padding by TensorFlow's rules. */
#include "window.h"

#include <math.h>
#include <string.h>

const cgr_option strides_option = {
    .size = sizeof(cgr_option),
    .name = "strides",
    .kind = CGR_OPTION_PAIR,
    .help = "How far the window moves: one size, or [down, across].",
};

static const char *const paddings[] = {"valid", "same", NULL};

const cgr_option padding_option = {
    .size = sizeof(cgr_option),
    .name = "padding",
    .kind = CGR_OPTION_TEXT,
    .fallback = "\"valid\"",
    .help = "valid pads nothing; same pads so that only the strides change the image's size.",
    .choices = paddings,
};

static bool pads(const cgr_call *call)
{
    return strcmp(cgr_get_text(call->options, "padding"), "same") == 0;
}

static window unpadded(const cgr_call *call, const char *size_option)
{
    window self = {0};
    for (size_t i = 0; i < 2; i++) {
        self.size[i] = (double)cgr_get_pair(call->options, size_option, i);
        self.stride[i] = (double)cgr_get_pair(call->options, "strides", i);
        bool dilated = cgr_has(call->options, "dilation_rate");
        self.dilation[i] = dilated ? (double)cgr_get_pair(call->options, "dilation_rate", i) : 1;
    }
    return self;
}

cgr_status window_fit(cgr_call *call, const char *size_option, const cgr_shape *image,
                      window *result)
{
    window self = unpadded(call, size_option);
    const size_t *extents = image->dims + image->rank - 3;
    for (size_t i = 0; i < 2; i++) {
        double extent = (double)extents[i];
        double reach = ((self.size[i] - 1) * self.dilation[i]) + 1;
        if (extent < (pads(call) ? 1 : reach))
            return CGR_FAIL(call->error, CGR_ERROR_BUILD,
                            "%s is %.0f x %.0f, which does not fit an image of %zu x %zu",
                            size_option, self.size[0], self.size[1], extents[0], extents[1]);
        double last_start = (ceil(extent / self.stride[i]) - 1) * self.stride[i];
        double padding = pads(call) ? fmax(last_start + reach - extent, 0) : 0;
        self.before[i] = floor(padding / 2);
        self.after[i] = padding - self.before[i];
    }
    *result = self;
    return CGR_OK;
}

window window_transposed(const cgr_call *call, const char *size_option)
{
    window self = unpadded(call, size_option);
    for (size_t i = 0; i < 2; i++) {
        double overlap = self.size[i] - self.stride[i];
        double cut = pads(call) ? overlap : fmin(overlap, 0);
        self.before[i] = floor(fmax(cut, 0) / 2);
        self.after[i] = cut - self.before[i];
    }
    return self;
}
