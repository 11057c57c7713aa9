/* Attention and RotaryEmbedding, on heads that are laid out as [batch,heads,length,size]. */
#include "../compute.h"
#include "../translator.h"

#include <inttypes.h>
#include <math.h>

enum {
    QUERY,
    KEY,
    VALUE,
    MASK,
    PAST_KEY,
    PAST_VALUE,
    KEY_LENGTHS
};

/* Attention's last output, and what "qk_matmul_output_mode" has it show. */
enum {
    SCORES = 3
};

enum {
    SCALED,
    MASKED,
    CAPPED,
    NORMALIZED
};

/* An input of rank 3 is [batch,length,heads·size], and this attribute counts its heads. */
static const cgr_tensor *split_heads(const translation *self, size_t input, const char *name)
{
    cgr_call *call = self->call;
    const cgr_shape *shape = cgr_tensor_shape(self->inputs[input]);
    int64_t heads = attribute_integer(self, name, 0);
    if (shape->rank != tensor_rank(self->inputs[0]) || shape->rank < 3 || shape->rank > 4)
        return CGR_REFUSE(call, "needs one rank, 3 or 4, but input %zu is %s", input,
                          cgr_shape_label(shape).text);
    if (shape->rank == 4 ? heads && heads != (int64_t)shape->dims[1]
                         : heads < 1 || shape->dims[2] % (uint64_t)heads)
        return CGR_REFUSE(call, "a \"%s\" of %" PRId64 " does not fit input %zu, %s", name, heads,
                          input, cgr_shape_label(shape).text);
    if (shape->rank == 4)
        return self->inputs[input];
    const cgr_shape split =
        CGR_SHAPE(shape->dims[0], shape->dims[1], (size_t)heads, shape->dims[2] / (size_t)heads);
    return compute_move_axis(call, cgr_reshape(call, self->inputs[input], &split), 2, 1);
}

static const cgr_tensor *join_heads(const translation *self, const cgr_tensor *y)
{
    if (tensor_rank(self->inputs[0]) == 4)
        return y;
    return compute_flatten(self->call, compute_move_axis(self->call, y, 1, 2), 2);
}

static const cgr_tensor *with_past(const translation *self, size_t input, size_t past)
{
    const cgr_tensor *now = split_heads(self, input, "kv_num_heads");
    return self->inputs[past]
               ? compute_concat(self->call, 2, CGR_LIST(cgr_tensor, self->inputs[past], now), 2)
               : now;
}

/* Where several heads of the query share one of the key, they get an axis of their own:
 * [batch,shared heads,heads of each,...]. A tensor with one head broadcasts over both. */
static const cgr_tensor *in_groups(cgr_call *call, const cgr_tensor *x, size_t shared, size_t heads)
{
    if (!x || shared == heads)
        return x;
    const size_t *dims = cgr_tensor_shape(x)->dims;
    size_t first = dims[1] == 1 ? 1 : shared;
    return cgr_reshape(call, x, &CGR_SHAPE(dims[0], first, dims[1] / first, dims[2], dims[3]));
}

static const cgr_tensor *hide(cgr_call *call, const cgr_tensor *hidden, const cgr_tensor *bias)
{
    return compute_where(call, hidden, cgr_scalar(call, -INFINITY), bias);
}

/* From opset 24 on, the keys that a short mask leaves out are hidden. */
static const cgr_tensor *mask_bias(const translation *self, const cgr_shape *scores)
{
    cgr_call *call = self->call;
    const cgr_tensor *mask = compute_widen(call, self->inputs[MASK], 4);
    if (!mask)
        return NULL;
    cgr_shape shape = *cgr_tensor_shape(mask);
    bool fits = shape.rank == 4 && shape.dims[3] <= scores->dims[3];
    for (size_t axis = 0; fits && axis < 3; axis++)
        fits = shape.dims[axis] == 1 || shape.dims[axis] == scores->dims[axis];
    if (!fits)
        return CGR_REFUSE(call, "a mask of %s does not fit scores of %s",
                          cgr_shape_label(&shape).text, cgr_shape_label(scores).text);
    const cgr_tensor *never = cgr_scalar(call, -INFINITY);
    mask = shape.dtype == CGR_BOOL ? compute_where(call, mask, cgr_scalar(call, 0), never)
                                   : cgr_cast(call, mask, CGR_FLOAT32);
    if (shape.dims[3] == scores->dims[3] || (shape.dims[3] == 1 && self->opset < 24))
        return mask;
    shape.dims[3] = scores->dims[3] - shape.dims[3];
    return compute_concat(call, 2, CGR_LIST(cgr_tensor, mask, compute_expand(call, never, &shape)),
                          3);
}

/* [batch,1,1,keys]: true for the keys past a row's length. */
static const cgr_tensor *padded_keys(const translation *self, const cgr_shape *scores)
{
    cgr_call *call = self->call;
    const cgr_tensor *lengths = self->inputs[KEY_LENGTHS];
    const cgr_shape list = {.dtype = CGR_INT64, .rank = 1, .dims = {scores->dims[0]}};
    if (!cgr_shape_equal(cgr_tensor_shape(lengths), &list))
        return CGR_REFUSE(call, "nonpad_kv_seqlen must be %s, but is %s",
                          cgr_shape_label(&list).text,
                          cgr_shape_label(cgr_tensor_shape(lengths)).text);
    const cgr_tensor *needed = compute_binary(call, "add", constant_range(call, scores->dims[3]),
                                              constant_integer(call, 1, CGR_INT64));
    return compute_binary(call, "less",
                          cgr_reshape(call, lengths, &CGR_SHAPE(list.dims[0], 1, 1, 1)), needed);
}

/* All that is added to the scores, of rank 4. */
static const cgr_tensor *score_bias(const translation *self, const cgr_shape *scores)
{
    cgr_call *call = self->call;
    const cgr_tensor *past = self->inputs[PAST_KEY];
    const cgr_tensor *bias = self->inputs[MASK] ? mask_bias(self, scores) : cgr_scalar(call, 0);
    if (bias && attribute_integer(self, "is_causal", 0)) {
        int64_t earlier = past ? (int64_t)cgr_tensor_shape(past)->dims[2] : 0;
        bias = hide(call,
                    compute_triangle(call, scores->dims[2], scores->dims[3],
                                     constant_integer(call, earlier, CGR_INT64), ABOVE_DIAGONAL),
                    bias);
    }
    if (bias && self->inputs[KEY_LENGTHS])
        bias = hide(call, padded_keys(self, scores), bias);
    return compute_widen(call, bias, 4);
}

/* Softmax is in float32, whatever "softmax_precision" says. */
static const cgr_tensor *attend(const translation *self, const cgr_tensor *query,
                                const cgr_tensor *key, const cgr_tensor *value)
{
    cgr_call *call = self->call;
    const size_t *dims = cgr_tensor_shape(query)->dims, *memory = cgr_tensor_shape(key)->dims;
    const cgr_shape scores = CGR_SHAPE(dims[0], dims[1], dims[2], memory[2]);
    size_t shared = memory[1], heads = dims[1];
    double cap = attribute_real(self, "softcap", 0);
    const cgr_tensor *stages[NORMALIZED + 1];
    const cgr_tensor *columns = compute_move_axis(call, key, 3, 2);
    const cgr_tensor *x = compute_product(call, in_groups(call, query, shared, heads),
                                          in_groups(call, columns, shared, heads));
    x = stages[SCALED] = compute_affine(
        call, x, attribute_real(self, "scale", 1 / sqrt(fmax((double)dims[3], 1))), 0);
    if (x && (self->inputs[MASK] || self->inputs[KEY_LENGTHS] ||
              attribute_integer(self, "is_causal", 0)))
        x = compute_binary(call, "add", x,
                           in_groups(call, score_bias(self, &scores), shared, heads));
    stages[MASKED] = x;
    if (cap > 0)
        x = compute_affine(
            call, compute_activation(call, compute_affine(call, x, 1 / cap, 0), CGR_TANH, 0), cap,
            0);
    stages[CAPPED] = x;
    x = stages[NORMALIZED] = compute_unary(call, "softmax", x);
    if (wants_output(self, SCORES))
        self->outputs[SCORES] =
            cgr_reshape(call, stages[attribute_integer(self, "qk_matmul_output_mode", 0)], &scores);
    return cgr_reshape(call, compute_product(call, x, in_groups(call, value, shared, heads)),
                       &CGR_SHAPE(dims[0], heads, dims[2], cgr_tensor_shape(value)->dims[3]));
}

static const cgr_tensor *attention(const translation *self)
{
    cgr_call *call = self->call;
    int64_t mode = attribute_integer(self, "qk_matmul_output_mode", 0);
    if (mode < SCALED || mode > NORMALIZED)
        return CGR_REFUSE(call, "a qk_matmul_output_mode of %" PRId64 " is not supported", mode);
    if (!self->inputs[PAST_KEY] != !self->inputs[PAST_VALUE])
        return CGR_REFUSE(call, "needs both past_key and past_value, or neither");
    const cgr_tensor *query = split_heads(self, QUERY, "q_num_heads");
    const cgr_tensor *key = query ? with_past(self, KEY, PAST_KEY) : NULL;
    const cgr_tensor *value = key ? with_past(self, VALUE, PAST_VALUE) : NULL;
    if (!value)
        return NULL;
    const cgr_shape *q = cgr_tensor_shape(query), *k = cgr_tensor_shape(key),
                    *v = cgr_tensor_shape(value);
    if (k->dims[0] != q->dims[0] || v->dims[0] != q->dims[0] || v->dims[1] != k->dims[1] ||
        v->dims[2] != k->dims[2] || k->dims[3] != q->dims[3] || !k->dims[1] ||
        q->dims[1] % k->dims[1])
        return CGR_REFUSE(call, "queries of %s do not fit keys of %s and values of %s",
                          cgr_shape_label(q).text, cgr_shape_label(k).text,
                          cgr_shape_label(v).text);
    if (wants_output(self, 1))
        self->outputs[1] = key;
    if (wants_output(self, 2))
        self->outputs[2] = value;
    return join_heads(self, attend(self, query, key, value));
}

enum {
    COSINES = 1,
    SINES,
    POSITIONS
};

/* [batch,1,length,half], where the batch may be 1. */
static const cgr_tensor *angles(const translation *self, size_t input, const size_t *dims,
                                size_t half)
{
    cgr_call *call = self->call;
    const cgr_tensor *table = self->inputs[input], *positions = self->inputs[POSITIONS];
    if (positions)
        table = cgr_emit(call, "gather", CGR_INPUTS(table, positions), CGR_NO_ATTRIBUTES);
    if (!table)
        return NULL;
    const cgr_shape *shape = cgr_tensor_shape(table);
    if (shape->rank != 3 || (shape->dims[0] != dims[0] && shape->dims[0] != 1) ||
        shape->dims[1] != dims[2] || shape->dims[2] != half)
        return CGR_REFUSE(call, "input %zu must give %s, but gives %s", input,
                          cgr_shape_label(&CGR_SHAPE(dims[0], dims[2], half)).text,
                          cgr_shape_label(shape).text);
    return compute_unsqueeze(call, table, 1);
}

/* Turns pairs of elements: neighbours if "interleaved", and else one from each half. */
static const cgr_tensor *rotate(const translation *self, const cgr_tensor *x, size_t half)
{
    cgr_call *call = self->call;
    bool interleaved = attribute_integer(self, "interleaved", 0) != 0;
    const cgr_tensor *cosines = angles(self, COSINES, cgr_tensor_shape(x)->dims, half);
    const cgr_tensor *sines = cosines ? angles(self, SINES, cgr_tensor_shape(x)->dims, half) : NULL;
    if (!sines)
        return NULL;
    const cgr_tensor *a = compute_slice(call, x, 3, 0, half, 1 + interleaved);
    const cgr_tensor *b = compute_slice(call, x, 3, interleaved ? 1 : half, half, 1 + interleaved);
    const cgr_tensor *turned[2];
    for (size_t i = 0; i < 2; i++) {
        const cgr_tensor *first = compute_binary(call, "multiply", a, i ? sines : cosines);
        const cgr_tensor *second = compute_binary(call, "multiply", b, i ? cosines : sines);
        turned[i] = compute_binary(call, i ? "add" : "subtract", first, second);
        turned[i] = interleaved ? compute_unsqueeze(call, turned[i], 4) : turned[i];
    }
    return compute_flatten(call, compute_concat(call, 2, turned, interleaved ? 4 : 3), 3);
}

static const cgr_tensor *rotary_embedding(const translation *self)
{
    cgr_call *call = self->call;
    const cgr_tensor *x = split_heads(self, 0, "num_heads");
    if (!x)
        return NULL;
    size_t size = cgr_tensor_shape(x)->dims[3];
    int64_t given = attribute_integer(self, "rotary_embedding_dim", 0);
    given = given ? given : (int64_t)size;
    if (given < 0 || given % 2 || (uint64_t)given > size)
        return CGR_REFUSE(call, "cannot turn %" PRId64 " of a head's %zu elements in pairs", given,
                          size);
    size_t turned = (size_t)given;
    const cgr_tensor *parts[2] = {rotate(self, x, turned / 2)};
    if (parts[0] && turned < size)
        parts[1] = compute_slice(call, x, 3, turned, size - turned, 1);
    return join_heads(self, compute_concat(call, turned < size ? 2 : 1, parts, 3));
}

const translator attention_translators[] = {
    TRANSLATOR("Attention", attention, 3, 7,
               TAKES(INTEGER("is_causal"), INTEGER("kv_num_heads"), INTEGER("q_num_heads"),
                     INTEGER("qk_matmul_output_mode"), REAL("scale"), REAL("softcap"),
                     INTEGER("softmax_precision")),
               .further_outputs = 3),
    TRANSLATOR(
        "RotaryEmbedding", rotary_embedding, 3, 4,
        TAKES(INTEGER("interleaved"), INTEGER("num_heads"), INTEGER("rotary_embedding_dim"))),
    {0},
};
