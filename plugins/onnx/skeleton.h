/* A message of Protocol Buffers without its bulk, for protobuf-c, which copies all that it reads.
 */
#ifndef ONNX_SKELETON_H
#define ONNX_SKELETON_H

#include <cgraph/plugin.h>

#include <protobuf-c/protobuf-c.h>

enum {
    /* Bytes from which data is worth using where it lies. */
    LARGE_DATA = 1024,

    /* Of messages within messages, as in Protocol Buffers' own readers. A subgraph takes three. */
    MOST_DEPTH = 100
};

#define MALFORMED "not an ONNX model, or a damaged one: its Protocol Buffers are malformed or cut"

/* The message without the fields that its descriptor lacks, in `arena`. If the first piece of a
 * field N is large, and the descriptor has a field 1000 + N, it becomes a Span of `message` there.
 * Further pieces stay under N. */
cgr_status skeleton_make(cgr_arena *arena, const ProtobufCMessageDescriptor *descriptor,
                         cgr_string message, cgr_string *skeleton, cgr_error *error);

#endif
