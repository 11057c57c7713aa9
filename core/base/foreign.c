/* Naming the formats that people give a reader by mistake. */
#include <cgraph/file.h>

#define START(literal)               \
    {                                \
        literal, sizeof(literal) - 1 \
    }

#define UTF_16 "UTF-16 text; save it as UTF-8"
#define UTF_32 "UTF-32 text; save it as UTF-8"
#define PICKLE "a PyTorch file or another pickle; export it to ONNX or safetensors"

/* The first match counts. "?" is any byte but NUL, which tells these from the small number that
 * begins a safetensors or TFRecord file. */
static const struct {
    cgr_string start;
    const char *name;
} formats[] = {
    {START("\xff\xfe\0\0?"), UTF_32},
    {START("\0\0\xfe\xff"), UTF_32},
    {START("?\0\0\0?\0\0\0"), UTF_32},
    {START("\0\0\0?\0\0\0?"), UTF_32},
    {START("\xff\xfe"), UTF_16},
    {START("\xfe\xff"), UTF_16},
    {START("?\0?\0?\0"), UTF_16},
    {START("\0?\0?\0?"), UTF_16},
    {START("\x1f\x8b\x08"), "gzip data; unpack it first"},
    {START("\x80\x02?"), PICKLE},
    {START("\x80\x03?"), PICKLE},
    {START("\x80\x04?"), PICKLE},
    {START("\x80\x05?"), PICKLE},
    {START("PK\x03\x04"), "a zip archive, such as a PyTorch file (export it to ONNX or "
                          "safetensors), an .npz or an .xlsx"},
};

static bool begins_with(cgr_string content, cgr_string start)
{
    if (content.size < start.size)
        return false;
    for (size_t i = 0; i < start.size; i++)
        if (start.bytes[i] == '?' ? !content.bytes[i] : content.bytes[i] != start.bytes[i])
            return false;
    return true;
}

cgr_status cgr_file_blame_format(cgr_string start, cgr_error *error)
{
    for (size_t i = 0; i < CGR_COUNT(formats); i++)
        if (begins_with(start, formats[i].start))
            return cgr_error_append(error, "; this looks like %s", formats[i].name);
    return error->status;
}
