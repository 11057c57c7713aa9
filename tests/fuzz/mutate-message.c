/* Without a schema, whatever parses as a message is taken for one. */
#include "mutate.h"

#include <string.h>

enum {
    VARINT = 0,
    FIXED_64 = 1,
    DELIMITED = 2,
    FIXED_32 = 5,

    VARINT_BYTES = 10,
    PAYLOAD_BYTES = 8192
};

typedef struct field {
    uint64_t type;
    const char *start, *value, *payload, *end; /* the value is a varint, or the payload's length */
} field;

static const int64_t integers[] = {0,
                                   1,
                                   2,
                                   3,
                                   4,
                                   6,
                                   7,
                                   9,
                                   17,
                                   65536,
                                   1000000000,
                                   -1,
                                   -2,
                                   -3,
                                   INT32_MAX,
                                   INT32_MIN,
                                   INT64_C(1) << 32,
                                   INT64_C(1) << 62,
                                   INT64_MAX,
                                   INT64_MIN};

/* Returns what follows it, or NULL. */
static const char *read_varint(const char *next, const char *end, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; next && next < end && shift < 64; shift += 7) {
        *number |= (uint64_t)(*next & 0x7f) << shift;
        if (!(*next++ & 0x80))
            return next;
    }
    return NULL;
}

static cgr_string write_varint(char *bytes, uint64_t number)
{
    size_t size = 0;
    for (; number > 0x7f; number >>= 7)
        bytes[size++] = (char)(number | 0x80);
    bytes[size++] = (char)number;
    return (cgr_string){bytes, size};
}

static bool read_field(const char *start, const char *end, field *found)
{
    uint64_t tag = 0, number = 0;
    const char *value = read_varint(start, end, &tag);
    uint64_t type = tag & 7;
    bool fixed = type == FIXED_32 || type == FIXED_64;
    const char *payload = fixed ? value : read_varint(value, end, &number);
    uint64_t size = type == FIXED_32 ? 4 : type == FIXED_64 ? 8 : type == DELIMITED ? number : 0;
    if (!payload || (!fixed && type != VARINT && type != DELIMITED) ||
        size > (size_t)(end - payload))
        return false;
    *found = (field){type, start, value, payload, payload + size};
    return true;
}

/* Long fields are chosen more often, as they hold more. */
static bool choose_field(mutant *self, field *chosen)
{
    const char *end = self->bytes + self->size, *place = self->bytes + draw(self, self->size);
    field each = {.end = self->bytes};
    while (each.end < end) {
        if (!read_field(each.end, end, &each))
            return false;
        if (each.start <= place)
            *chosen = each;
    }
    return self->size > 0;
}

static cgr_string between(const char *start, const char *end)
{
    return (cgr_string){start, (size_t)(end - start)};
}

static int64_t some_integer(mutant *self)
{
    return integers[draw(self, CGR_COUNT(integers))];
}

static void graft(mutant *self, const field *donor);

/* Inside the payload, grafts the donor if there is one, and else mutates. */
static void mutate_payload(mutant *self, field chosen, const field *donor)
{
    char bytes[PAYLOAD_BYTES], length[VARINT_BYTES];
    cgr_string old = between(chosen.payload, chosen.end);
    if (old.size > sizeof bytes || self->room - self->size < VARINT_BYTES)
        return;
    size_t room = old.size + self->room - self->size - VARINT_BYTES;
    mutant inner = {memcpy(bytes, old.bytes, old.size), old.size,
                    room < sizeof bytes ? room : sizeof bytes, self->key};
    if (donor)
        graft(&inner, donor);
    else
        mutate_message(&inner);
    replace(self, old, (cgr_string){bytes, inner.size});
    replace(self, between(chosen.value, chosen.payload), write_varint(length, inner.size));
}

/* Puts a field from elsewhere in place of one with its tag, or after it. So a node comes into a
 * subgraph, a subgraph into itself, and a name into another scope or a function's own call. */
static void graft(mutant *self, const field *donor)
{
    field chosen = {0};
    if (!choose_field(self, &chosen))
        return;
    if (chosen.start[0] == donor->start[0] && draw(self, 2))
        replace(self, between(draw(self, 2) ? chosen.start : chosen.end, chosen.end),
                between(donor->start, donor->end));
    else if (chosen.type == DELIMITED)
        mutate_payload(self, chosen, donor);
}

static void transplant(mutant *self)
{
    char bytes[PAYLOAD_BYTES];
    if (self->size > sizeof bytes)
        return;
    mutant copy = {memcpy(bytes, self->bytes, self->size), self->size, self->size, self->key};
    field donor = {0}, inner = {0};
    while (choose_field(&copy, &inner)) {
        donor = inner;
        if (donor.type != DELIMITED || !draw(self, 4))
            break;
        copy.bytes = bytes + (donor.payload - bytes);
        copy.size = (size_t)(donor.end - donor.payload);
    }
    if (donor.start)
        graft(self, &donor);
}

/* It may be a name, packed varints or the elements of a tensor. */
static void mutate_bytes(mutant *self)
{
    char bytes[VARINT_BYTES];
    int64_t integer = some_integer(self);
    size_t words = self->size / sizeof integer;
    if (words && self->size % sizeof integer == 0 && draw(self, 4))
        memcpy(self->bytes + (draw(self, words) * sizeof integer), &integer, sizeof integer);
    else if (self->size && draw(self, 2))
        replace(self, (cgr_string){self->bytes + draw(self, self->size), 1},
                write_varint(bytes, (uint64_t)integer));
    else if (self->room)
        self->size = LLVMFuzzerMutate(self->bytes, self->size, self->room);
}

void mutate_message(mutant *self)
{
    char bytes[VARINT_BYTES];
    field chosen = {0};
    size_t choice = draw(self, 24);
    if (!choose_field(self, &chosen))
        mutate_bytes(self);
    else if (choice == 0)
        replace(self, between(chosen.start, chosen.end), (cgr_string){"", 0});
    else if (choice == 1)
        replace(self, between(chosen.end, chosen.end), between(chosen.start, chosen.end));
    else if (choice == 2)
        transplant(self);
    else if (chosen.type == DELIMITED)
        mutate_payload(self, chosen, NULL);
    else if (chosen.type == VARINT)
        replace(self, between(chosen.value, chosen.end),
                write_varint(bytes, (uint64_t)some_integer(self)));
    else
        self->bytes[chosen.end - 1 - self->bytes] = (char)draw(self, 256); /* a float's exponent */
}
