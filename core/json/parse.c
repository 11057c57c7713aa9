/* JSON text to plain nests. Jansson gets only the strings: its tree would double the memory,
 * outside the host's allocator and limits, and its numbers go through localeconv, which threads
 * share. */
#include "base/arena.h"
#include "json/json.h"

#include <cgraph/file.h>
#include <cgraph/map.h>

#include <errno.h>
#include <fenv.h>
#include <jansson.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_COPIES = 4,      /* the buffers that gather a text take up to this many times its size */
    FREE_BYTES = 1 << 20, /* so that a small max_memory does not refuse a spec */
    QUOTED_BYTES = 40     /* of a word, in a message */
};

typedef struct parser {
    cgr_arena *arena, *scratch;
    const char *next, *end; /* after a failure, `next` is its place */
    size_t levels_left;
    size_t most_used; /* by the two arenas together */
    locale_t numbers;
    cgr_text word;
    cgr_error *error;
} parser;

/* The items of an array or object that is not closed yet. */
typedef struct members {
    size_t count;
    cgr_nest *latest; /* each has the one before it for a parent, which spares a growing array */
    const char **keys, **places;
} members;

static cgr_nest *read_value(parser *self, const cgr_nest *parent);

static size_t allowance(const cgr_config *config)
{
    return config->max_memory > FREE_BYTES ? config->max_memory : FREE_BYTES;
}

static cgr_status fail_memory(const cgr_config *config, cgr_error *error)
{
    return CGR_FAIL(error, CGR_ERROR_LIMIT,
                    "reading this JSON value is past the memory limit of %zu bytes (max_memory)",
                    config->max_memory);
}

cgr_status cgri_fail_record(const cgr_config *config, cgr_error *error)
{
    cgr_error_set(error, CGR_ERROR_LIMIT, "a JSON value is past the size limit of %zu bytes (",
                  config->max_record);
    size_t mebibyte = (size_t)1 << 20;
    if (config->max_record % mebibyte == 0)
        cgr_error_append(error, "%zu MiB, ", config->max_record / mebibyte);
    cgr_error_append(error, "max_record)");
    return CGR_ERROR_LIMIT;
}

cgr_status cgri_json_check_size(const cgr_config *config, size_t size, cgr_error *error)
{
    if (size > config->max_record)
        return cgri_fail_record(config, error);
    return size > allowance(config) / TEXT_COPIES ? fail_memory(config, error) : CGR_OK;
}

/* Passes over spaces, and returns the next byte or EOF. */
static int peek(parser *self)
{
    while (self->next < self->end && cgri_json_is_space(*self->next))
        self->next++;
    return self->next < self->end ? (unsigned char)*self->next : EOF;
}

static bool accept(parser *self, char mark)
{
    bool found = peek(self) == mark;
    self->next += found;
    return found;
}

/* Up to a space or a mark of JSON's. */
static size_t word_size(const parser *self)
{
    const char *end = self->next;
    while (end < self->end && !strchr(",]} \n\r\t:[{\"", *end))
        end++;
    return (size_t)(end - self->next);
}

static cgr_status fail_expected(parser *self, const char *expected)
{
    int byte = peek(self);
    size_t size = word_size(self);
    cgr_string word = {self->next, size > QUOTED_BYTES ? QUOTED_BYTES : size + !size};
    cgr_error_set(self->error, CGR_ERROR_FORMAT, "expected %s, got ", expected);
    if (byte == EOF)
        cgr_error_append(self->error, "the end of the text");
    else if (byte == '\0')
        cgr_error_append(self->error, "a NUL byte");
    else if (cgri_is_utf8(word))
        cgr_error_append(self->error, "'%.*s'", (int)word.size, word.bytes);
    else
        cgr_error_append(self->error, "bytes that are not UTF-8");
    return CGR_ERROR_FORMAT;
}

static cgr_nest *read_string(parser *self, cgr_arena *arena)
{
    size_t left = (size_t)(self->end - self->next);
    size_t size = 1;
    while (size < left && self->next[size] != '"')
        size += self->next[size] == '\\' ? 2 : 1;
    size = size < left ? size + 1 : left;

    json_error_t fault = {0};
    json_t *json = json_loadb(self->next, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (!json && (json_error_code(&fault) == json_error_out_of_memory || !fault.text[0]))
        return CGR_FAIL_NULL(self->error, CGR_ERROR_MEMORY, "out of memory");
    if (!json)
        return CGR_FAIL_NULL(self->error, CGR_ERROR_FORMAT, "%s", fault.text);
    cgr_string string = {json_string_value(json), json_string_length(json)};
    cgr_nest *node = cgri_text_node(arena, string, self->error);
    json_decref(json);
    self->next += size;
    return node;
}

static bool pass_digits(const char **next)
{
    const char *first = *next;
    while (**next >= '0' && **next <= '9')
        ++*next;
    return *next > first;
}

/* By JSON's grammar, which is stricter than the C library's. None for any other word. */
static cgr_kind number_kind(const char *next)
{
    next += *next == '-';
    if (*next == '0')
        next++;
    else if (!pass_digits(&next))
        return CGR_KIND_NONE;
    if (!*next)
        return CGR_KIND_INTEGER;
    bool good = true;
    if (*next == '.') {
        next++;
        good = pass_digits(&next);
    }
    if (*next == 'e' || *next == 'E') {
        next += 1 + (next[1] == '+' || next[1] == '-');
        good &= pass_digits(&next);
    }
    return good && !*next ? CGR_KIND_REAL : CGR_KIND_NONE;
}

static cgr_nest *read_word(parser *self)
{
    self->word.size = 0;
    cgr_text_add(&self->word, self->next, word_size(self));
    const char *word = cgr_text_finish(&self->word);
    cgr_nest *node = word ? cgri_node_new(self->arena, number_kind(word), self->error) : NULL;
    if (!node)
        return NULL;
    bool in_range = true;
    if (node->kind == CGR_KIND_INTEGER) {
        errno = 0;
        node->integer = strtoll(word, NULL, 10);
        in_range = errno != ERANGE;
    } else if (node->kind == CGR_KIND_REAL) {
        node->real = strtod_l(word, NULL, self->numbers);
        in_range = !isinf(node->real);
    } else if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0) {
        node->kind = CGR_KIND_FLAG;
        node->flag = *word == 't';
    } else if (strcmp(word, "null") != 0) {
        fail_expected(self, "a JSON value");
        return NULL;
    }
    if (!in_range)
        return CGR_FAIL_NULL(self->error, CGR_ERROR_FORMAT, "%.*s is too big for 64 bits",
                             QUOTED_BYTES, word);
    self->next += self->word.size;
    return node;
}

static cgr_status read_key(parser *self, members *found)
{
    cgr_error *error = self->error;
    if (peek(self) != '"')
        return fail_expected(self, "a key in double quotes");
    found->keys = cgr_grow(self->scratch, found->keys, found->count, sizeof(char *), error);
    found->places = cgr_grow(self->scratch, found->places, found->count, sizeof(char *), error);
    if (!found->keys || !found->places)
        return error->status;
    found->places[found->count] = self->next;
    const cgr_nest *key = read_string(self, self->scratch);
    if (!key)
        return error->status;
    found->keys[found->count] = cgr_nest_text(key);
    if (!found->keys[found->count])
        return CGR_FAIL(error, CGR_ERROR_FORMAT, "a key cannot hold a NUL character");
    return accept(self, ':') ? CGR_OK : fail_expected(self, "':'");
}

static cgr_status read_members(parser *self, char closer, members *found)
{
    if (accept(self, closer))
        return CGR_OK;
    do {
        if (closer == '}' && read_key(self, found))
            return self->error->status;
        found->latest = read_value(self, found->latest);
        if (!found->latest)
            return self->error->status;
        size_t pointers = ++found->count * sizeof(cgr_nest *);
        if (cgri_arena_used(self->arena) + cgri_arena_used(self->scratch) + pointers >
            self->most_used)
            return fail_memory(cgr_arena_config(self->arena), self->error);
    } while (accept(self, ','));
    return accept(self, closer) ? CGR_OK
                                : fail_expected(self, closer == '}' ? "',' or '}'" : "',' or ']'");
}

static void blame_duplicate(parser *self, const members *found)
{
    cgr_map *seen = cgr_map_new(self->scratch, self->error);
    for (size_t i = 0; seen && i < found->count; i++) {
        if (cgr_map_get(seen, found->keys[i])) {
            self->next = found->places[i];
            cgr_error_set(self->error, CGR_ERROR_FORMAT, "duplicate key \"%.80s\"", found->keys[i]);
            return;
        }
        if (cgr_map_put(seen, found->keys[i], found, self->error))
            return;
    }
}

static cgr_status sort_members(parser *self, cgr_nest *dict, const members *found)
{
    cgr_error *error = self->error;
    const cgr_nest **items = dict->container->items;
    const cgr_nest **written =
        cgr_duplicate(self->scratch, items, found->count, sizeof *items, error);
    const size_t *order = written ? cgri_dict_set_keys(dict, found->keys, error) : NULL;
    if (!order && error->status == CGR_ERROR_VALUE)
        blame_duplicate(self, found);
    for (size_t i = 0; order && i < found->count; i++)
        items[i] = written[order[i]];
    return order ? CGR_OK : error->status;
}

/* The parser made its nodes, and may change them until it is done. */
static cgr_nest *own(const cgr_nest *node)
{
    return (cgr_nest *)(uintptr_t)node; // NOLINT(performance-no-int-to-ptr)
}

static cgr_nest *read_container(parser *self, cgr_kind kind)
{
    if (self->levels_left == 0) {
        cgri_fail_depth(cgr_arena_config(self->arena), self->error);
        return NULL;
    }
    members found = {0};
    self->next++;
    self->levels_left--;
    if (read_members(self, kind == CGR_KIND_DICT ? '}' : ']', &found))
        return NULL;
    self->levels_left++;

    cgr_nest *nest = cgri_container_open(self->arena, kind, found.count, self->error);
    if (!nest)
        return NULL;
    const cgr_nest **items = nest->container->items;
    const cgr_nest *item = found.latest;
    for (size_t i = found.count; i-- > 0; item = cgri_parent(item))
        items[i] = item;
    if (kind == CGR_KIND_DICT && sort_members(self, nest, &found))
        return NULL;
    for (size_t i = 0; i < found.count; i++)
        cgri_node_place(own(items[i]), nest, i);
    return nest;
}

static cgr_nest *read_value(parser *self, const cgr_nest *parent)
{
    int first = peek(self);
    cgr_nest *node = NULL;
    if (first == '[' || first == '{')
        node = read_container(self, first == '[' ? CGR_KIND_LIST : CGR_KIND_DICT);
    else
        node = first == '"' ? read_string(self, self->arena) : read_word(self);
    if (!node)
        return NULL;
    cgri_node_place(node, parent, 0);
    if (cgri_has_items(node))
        cgri_container_measure(node);
    return node;
}

/* A column counts characters, from 1. */
static void blame_place(cgr_string document, const char *place, cgri_position position,
                        cgr_error *error)
{
    for (const char *next = document.bytes; next < place; next++) {
        position.line += *next == '\n';
        position.column = *next == '\n' ? 0 : position.column + ((*next & 0xc0) != 0x80);
    }
    if (error->status == CGR_ERROR_FORMAT)
        cgr_file_blame_format(document, error);
    error->located = true;
    cgr_error_prefix(error, "%s:%zu:%zu: ", position.file, position.line, position.column + 1);
}

static const cgr_nest *read_document(parser *self, const char *file)
{
    if (!self->numbers)
        return CGR_FAIL_NULL(self->error, CGR_ERROR_MEMORY, "out of memory");
    const cgr_nest *origin =
        self->scratch ? cgri_origin_new(self->arena, file, "", self->error) : NULL;
    const cgr_nest *root = origin ? read_value(self, origin) : NULL;
    if (!root || peek(self) == EOF)
        return root;
    fail_expected(self, "the end of the text");
    return NULL;
}

const cgr_nest *cgri_json_parse_at(cgr_arena *arena, cgr_string document, cgri_position start,
                                   cgr_error *error)
{
    const cgr_config *config = cgr_arena_config(arena);
    if (cgri_json_check_size(config, document.size, error)) {
        cgr_error_prefix(error, "%s: ", start.file);
        return NULL;
    }
    size_t mark = strlen(CGRI_BYTE_ORDER_MARK);
    if (document.size == 0)
        document.bytes = "";
    else if (document.size >= mark && memcmp(document.bytes, CGRI_BYTE_ORDER_MARK, mark) == 0)
        document = (cgr_string){document.bytes + mark, document.size - mark};

    cgr_arena *scratch = cgr_arena_new(config, error);
    parser self = {
        .arena = arena,
        .scratch = scratch,
        .next = document.bytes,
        .end = document.bytes + document.size,
        .levels_left = cgri_json_depth_limit(config),
        .most_used = cgri_arena_used(arena) + allowance(config) - (TEXT_COPIES * document.size),
        .numbers = newlocale(LC_ALL_MASK, "C", (locale_t)0),
        .word = {.arena = scratch, .error = error},
        .error = error,
    };
    fenv_t host; /* which may trap the overflow of a number that is only to be refused */
    (void)feholdexcept(&host);
    const cgr_nest *root = read_document(&self, start.file);
    (void)fesetenv(&host);
    if (!root)
        blame_place(document, self.next, start, error);
    if (self.numbers)
        freelocale(self.numbers);
    cgr_arena_release(scratch);
    return root;
}

const cgr_nest *cgr_json_parse(cgr_arena *arena, const char *bytes, size_t size, const char *name,
                               cgr_error *error)
{
    cgri_position start = {.file = name ? name : "JSON", .line = 1};
    return cgri_json_parse_at(arena, (cgr_string){bytes, size}, start, error);
}

const cgr_nest *cgr_json_load(cgr_arena *arena, const char *path, cgr_error *error)
{
    const cgr_config *config = cgr_arena_config(arena);
    cgr_arena *scratch = cgr_arena_new(config, error);
    const cgr_nest *json = NULL;
    cgr_string content;
    size_t limit = config->max_record < allowance(config) ? config->max_record : allowance(config);
    if (scratch && cgr_file_read(scratch, path, limit, &content, error) == CGR_OK)
        json = cgr_json_parse(arena, content.bytes, content.size, path, error);
    cgr_arena_release(scratch);
    return json;
}
