/* A walk over the wire format, once to measure the skeleton and once to write it. */
#include "skeleton.h"
#include "onnx.pb-c.h"

#include <string.h>

enum {
    VARINT = 0,
    FIXED_64 = 1,
    DELIMITED = 2,
    FIXED_32 = 5,

    SPAN_FIELDS = 1000, /* numbers from here on are the skeleton's own, and never a file's */
    SPAN_OFFSET = 1,
    SPAN_SIZE = 2,

    OUTERMOST_NODE = 3, /* the depth of a node in the model's graph, or in a function */

    LENGTH_BYTES = 5 /* a length is padded to this, so that it can be filled in afterwards */
};

typedef struct field {
    uint64_t number, type;
    const uint8_t *start, *payload, *end;
} field;

typedef struct writer {
    const uint8_t *origin; /* of the outermost message */
    uint8_t *bytes;        /* NULL while measuring */
    size_t size;
    cgr_error *error;
} writer;

/* Returns what follows it, or NULL. */
static const uint8_t *read_varint(const uint8_t *next, const uint8_t *end, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; next && next < end && shift < 64; shift += 7) {
        *number |= (uint64_t)(*next & 0x7f) << shift;
        if (!(*next++ & 0x80))
            return next;
    }
    return NULL;
}

static bool read_field(const uint8_t *start, const uint8_t *end, field *found)
{
    uint64_t tag, size;
    const uint8_t *payload = read_varint(start, end, &tag);
    uint64_t type = tag & 7;
    if (type == FIXED_32 || type == FIXED_64)
        size = type == FIXED_32 ? 4 : 8;
    else if (type == VARINT || type == DELIMITED)
        payload = read_varint(payload, end, &size);
    else
        return false;
    size = type == VARINT ? 0 : size;
    if (!payload || tag >> 3 == 0 || size > (size_t)(end - payload))
        return false;
    *found = (field){tag >> 3, type, start, payload, payload + size};
    return true;
}

static void put(writer *self, const void *bytes, size_t size)
{
    if (self->bytes)
        memcpy(self->bytes + self->size, bytes, size);
    self->size += size;
}

static void put_varint(writer *self, uint64_t number)
{
    for (; number > 0x7f; number >>= 7)
        put(self, &(uint8_t){(uint8_t)(number | 0x80)}, 1);
    put(self, &(uint8_t){(uint8_t)number}, 1);
}

/* Returns where the payload starts, for close_field. */
static size_t open_field(writer *self, uint64_t number)
{
    put_varint(self, number << 3 | DELIMITED);
    return self->size += LENGTH_BYTES;
}

static void close_field(const writer *self, size_t payload)
{
    uint64_t length = self->size - payload;
    for (size_t i = LENGTH_BYTES; self->bytes && i > 0; i--, length >>= 7)
        self->bytes[payload - i] = (uint8_t)((length & 0x7f) | (i > 1 ? 0x80 : 0));
}

static void put_span(writer *self, const field *data)
{
    size_t payload = open_field(self, SPAN_FIELDS + data->number);
    put_varint(self, SPAN_OFFSET << 3 | VARINT);
    put_varint(self, (uint64_t)(data->payload - self->origin));
    put_varint(self, SPAN_SIZE << 3 | VARINT);
    put_varint(self, (uint64_t)(data->end - data->payload));
    close_field(self, payload);
}

static const ProtobufCFieldDescriptor *declared(const ProtobufCMessageDescriptor *descriptor,
                                                uint64_t number)
{
    return protobuf_c_message_descriptor_get_field(descriptor, (unsigned)number);
}

/* Of the last field with this name, or else empty. */
static cgr_string text_in(const field *node, const char *name)
{
    uint64_t number =
        protobuf_c_message_descriptor_get_field_by_name(&onnx__node__descriptor, name)->id;
    cgr_string text = {"", 0};
    for (field each = {.end = node->payload}; read_field(each.end, node->end, &each);)
        if (each.number == number)
            text = (cgr_string){(const char *)each.payload, (size_t)(each.end - each.payload)};
    text.size = text.size < 200 ? text.size : 200;
    return text;
}

/* As node_blame does, for a node that cannot be unpacked. */
static void blame_node(const field *node, cgr_error *error)
{
    cgr_string type = text_in(node, "type"), name = text_in(node, "name");
    cgr_string shown = name.size ? name : text_in(node, "outputs");
    cgr_error_prefix(error, "%.*s node %s\"%.*s\": ", (int)type.size, type.bytes,
                     name.size ? "" : "for ", (int)shown.size, shown.bytes);
}

/* `seen` has a bit for each field number that has come before. A message that is given again is
 * merged into the earlier one, so nothing in it counts as a first piece. */
static cgr_status walk(writer *self, const ProtobufCMessageDescriptor *descriptor,
                       const field *message, size_t depth, uint64_t seen)
{
    if (depth > MOST_DEPTH)
        return CGR_FAIL(self->error, CGR_ERROR_LIMIT,
                        "its messages are nested past the limit of %d", MOST_DEPTH);
    for (field each = {.end = message->payload}; each.end < message->end;) {
        if (!read_field(each.end, message->end, &each))
            return CGR_FAIL(self->error, CGR_ERROR_FORMAT, MALFORMED);
        const ProtobufCFieldDescriptor *known =
            each.number < SPAN_FIELDS ? declared(descriptor, each.number) : NULL;
        if (!known)
            continue;
        uint64_t bit = UINT64_C(1) << each.number % 64;
        bool first = !(seen & bit);
        seen |= bit;
        if (each.type == DELIMITED && known->type == PROTOBUF_C_TYPE_MESSAGE) {
            bool fresh = first || known->label == PROTOBUF_C_LABEL_REPEATED;
            size_t payload = open_field(self, each.number);
            if (walk(self, known->descriptor, &each, depth + 1, fresh ? 0 : UINT64_MAX)) {
                if (known->descriptor == &onnx__node__descriptor && depth + 1 == OUTERMOST_NODE &&
                    self->error->status == CGR_ERROR_LIMIT)
                    blame_node(&each, self->error);
                return self->error->status;
            }
            close_field(self, payload);
        } else if (first && each.end - each.payload >= LARGE_DATA &&
                   declared(descriptor, SPAN_FIELDS + each.number)) {
            put_span(self, &each);
        } else {
            put(self, each.start, (size_t)(each.end - each.start));
        }
    }
    return CGR_OK;
}

cgr_status skeleton_make(cgr_arena *arena, const ProtobufCMessageDescriptor *descriptor,
                         cgr_string message, cgr_string *skeleton, cgr_error *error)
{
    const uint8_t *origin = (const uint8_t *)message.bytes;
    const field whole = {.payload = origin, .end = origin + message.size};
    writer out = {.origin = origin, .error = error};
    if (walk(&out, descriptor, &whole, 1, 0))
        return error->status;
    if (out.size > INT32_MAX)
        return CGR_FAIL(error, CGR_ERROR_LIMIT,
                        "apart from its weights, it is past Protocol Buffers' limit of 2 GiB");
    out.bytes = cgr_alloc(arena, out.size, 1, error);
    *skeleton = (cgr_string){(const char *)out.bytes, out.size};
    out.size = 0;
    return out.bytes ? walk(&out, descriptor, &whole, 1, 0) : error->status;
}
