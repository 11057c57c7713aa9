/* Reading a file through zlib, or as it is. */
#include "input.h"
#include "data.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

enum {
    GZIP_WRAPPER = 16 /* added to zlib's window bits */
};

struct input {
    cgr_reading *reading;
    compression kind;
    z_stream stream;
    bool member_ended; /* the compressed bytes so far make a whole file */
    unsigned char raw[16 << 10];

    unsigned char ready[64 << 10];
    size_t size, used;
};

static void *allocate(void *user, unsigned count, unsigned size)
{
    const cgr_reading *reading = user;
    return cgr_alloc(reading->arena, count, size, reading->error);
}

static cgr_status fail_inflating(const input *self, int result)
{
    cgr_error *error = self->reading->error;
    if (result == Z_MEM_ERROR)
        return error->status;
    return CGR_FAIL(error, CGR_ERROR_FORMAT, "damaged %s data: %s",
                    self->kind == COMPRESSION_GZIP ? "GZIP" : "ZLIB",
                    self->stream.msg ? self->stream.msg : zError(result));
}

input *input_new(cgr_reading *reading, compression kind)
{
    input *self = cgr_alloc(reading->arena, 1, sizeof *self, reading->error);
    if (!self)
        return NULL;
    self->reading = reading;
    self->kind = kind;
    if (kind == COMPRESSION_NONE)
        return self;
    self->stream = (z_stream){.zalloc = allocate, .zfree = leave_to_arena, .opaque = reading};
    int result =
        inflateInit2(&self->stream, MAX_WBITS + (kind == COMPRESSION_GZIP ? GZIP_WRAPPER : 0));
    if (result == Z_OK)
        return self;
    fail_inflating(self, result);
    return NULL;
}

static cgr_status read_raw(const input *self, void *bytes, size_t room, size_t *size)
{
    *size = fread(bytes, 1, room, self->reading->file);
    if (ferror(self->reading->file))
        return CGR_FAIL(self->reading->error, CGR_ERROR_FILE, "cannot read: %s", strerror(errno));
    return CGR_OK;
}

/* zlib repeats a failure, so one that comes behind some bytes is left for the next call. */
static cgr_status inflate_more(input *self)
{
    z_stream *stream = &self->stream;
    while (self->size == 0) {
        if (stream->avail_in == 0) {
            size_t size = 0;
            if (read_raw(self, self->raw, sizeof self->raw, &size))
                return CGR_ERROR_FILE;
            if (size == 0 && self->member_ended)
                break;
            stream->next_in = self->raw;
            stream->avail_in = (unsigned)size;
        }
        if (self->member_ended)
            inflateReset(stream);
        stream->next_out = self->ready;
        stream->avail_out = sizeof self->ready;
        int result = inflate(stream, Z_NO_FLUSH);
        self->size = sizeof self->ready - stream->avail_out;
        self->member_ended = result == Z_STREAM_END;
        if (result == Z_BUF_ERROR)
            return CGR_FAIL(self->reading->error, CGR_ERROR_FORMAT,
                            "the compressed data is cut short");
        if (result == Z_MEM_ERROR || (self->size == 0 && result != Z_OK && !self->member_ended))
            return fail_inflating(self, result);
    }
    return CGR_OK;
}

static cgr_status refill(input *self)
{
    self->size = self->used = 0;
    if (self->kind == COMPRESSION_NONE)
        return read_raw(self, self->ready, sizeof self->ready, &self->size);
    return inflate_more(self);
}

cgr_status input_read(input *self, size_t size, cgr_text *text)
{
    while (size > 0 && !text->failed) {
        if (self->used == self->size && refill(self))
            return self->reading->error->status;
        if (self->size == 0)
            break;
        size_t part = size < self->size - self->used ? size : self->size - self->used;
        cgr_text_add(text, (const char *)self->ready + self->used, part);
        self->used += part;
        size -= part;
    }
    return text->failed ? text->error->status : CGR_OK;
}
