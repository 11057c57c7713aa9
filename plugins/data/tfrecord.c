/* A record is a length of 8 bytes and a payload of that length, each followed by its checksum. */
#include "tfrecord.h"

#include <cgraph/file.h>

#include <inttypes.h>
#include <isa-l/crc.h>
#include <limits.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are read as they lie");

/* CRC-32C, rotated and offset as TensorFlow does. */
static uint32_t checksum(char *bytes, size_t size)
{
    uint32_t crc = UINT32_MAX;
    for (size_t part = 0; size > 0; bytes += part, size -= part) {
        part = size < INT_MAX ? size : INT_MAX;
        crc = crc32_iscsi((unsigned char *)bytes, (int)part, crc);
    }
    crc = ~crc;
    return ((crc >> 15) | (crc << 17)) + UINT32_C(0xa282ead8);
}

/* The buffer should hold `size` bytes and their checksum. */
static cgr_status verify(const cgr_text *buffer, size_t size, const char *part)
{
    uint32_t stored = 0;
    if (buffer->size < size + sizeof stored)
        return CGR_FAIL(buffer->error, CGR_ERROR_FORMAT,
                        "the file is cut short: the %s has %zu of its %zu bytes", part,
                        buffer->size, size + sizeof stored);
    memcpy(&stored, buffer->bytes + size, sizeof stored);
    if (stored != checksum(buffer->bytes, size))
        return CGR_FAIL(buffer->error, CGR_ERROR_FORMAT, "the %s has a wrong checksum", part);
    return CGR_OK;
}

cgr_status tfrecord_next(input *file, cgr_text *buffer, cgr_string *record)
{
    cgr_error *error = buffer->error;
    uint64_t length = 0;
    *record = (cgr_string){0};
    buffer->size = 0;
    cgr_status status = input_read(file, sizeof length + sizeof(uint32_t), buffer);
    if (status || buffer->size == 0)
        return status;
    if (verify(buffer, sizeof length, "header"))
        return buffer->size > sizeof length && memcmp(buffer->bytes, "\x1f\x8b", 2) == 0
                   ? cgr_error_append(error, "; it looks like \"compression\": \"GZIP\"")
                   : cgr_file_blame_format((cgr_string){buffer->bytes, buffer->size}, error);

    memcpy(&length, buffer->bytes, sizeof length);
    size_t limit = cgr_arena_config(buffer->arena)->max_record;
    if (length > limit || length > SIZE_MAX / 2)
        return CGR_FAIL(error, CGR_ERROR_LIMIT,
                        "%" PRIu64 " bytes are past the size limit of %zu bytes (max_record)",
                        length, limit);
    buffer->size = 0;
    if (input_read(file, (size_t)length + sizeof(uint32_t), buffer) ||
        verify(buffer, (size_t)length, "payload"))
        return error->status;
    *record = (cgr_string){buffer->bytes, (size_t)length};
    return CGR_OK;
}
