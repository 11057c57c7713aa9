/* Reading safetensors files: a length, a JSON header of that length, and the tensors' bytes. */
#include "tensorfile/stored.h"
#include "json/json.h"

#include <cgraph/file.h>
#include <cgraph/tensorfile.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    const char *name;
    const cgri_stored_type *type;
    cgr_shape shape;
    uint64_t begin, end; /* within the data */
} entry;

typedef struct reader {
    cgr_arena *arena, *scratch;
    FILE *file;
    uint64_t data_start, data_size;
    cgr_error *error;
} reader;

static const cgr_nest *parse_header(reader *self)
{
    cgr_error *error = self->error;
    uint64_t size = 0;
    uint64_t length = 0;
    if (cgri_stored_size(self->file, &size, error) ||
        cgri_stored_read(self->file, &length, sizeof length, error))
        return NULL;
    if (length > size - sizeof length)
        return CGR_FAIL_NULL(error, CGR_ERROR_FORMAT,
                             "not a safetensors file, or cut short: it has %" PRIu64
                             " bytes and claims a header of %" PRIu64,
                             size, length);
    if (length > cgr_arena_config(self->arena)->max_record) {
        cgri_fail_record(cgr_arena_config(self->arena), error);
        return NULL;
    }
    self->data_start = sizeof length + length;
    self->data_size = size - self->data_start;
    char *bytes = cgr_alloc(self->scratch, (size_t)length, 1, error);
    if (!bytes || cgri_stored_read(self->file, bytes, (size_t)length, error))
        return NULL;
    const cgr_nest *header = cgr_json_parse(self->scratch, bytes, (size_t)length, "header", error);
    if (header && header->kind != CGR_KIND_DICT)
        return CGR_FAIL_NULL(error, CGR_ERROR_FORMAT, "expected an object as the header, got %s",
                             cgr_nest_label(header).text);
    return header;
}

static const cgr_nest *read_header(reader *self)
{
    const cgr_nest *header = parse_header(self);
    char start[sizeof(uint64_t)];
    if (!header && fseek(self->file, 0, SEEK_SET) == 0)
        cgr_file_blame_format((cgr_string){start, fread(start, 1, sizeof start, self->file)},
                              self->error);
    return header;
}

static bool is_offset(const cgr_nest *number)
{
    return cgr_nest_kind(number) == CGR_KIND_INTEGER && number->integer >= 0;
}

static cgr_status read_entry(const reader *self, const cgr_nest *json, entry *tensor)
{
    cgr_error *error = self->error;
    const cgr_nest *dtype = cgr_nest_get(json, "dtype");
    tensor->type = cgri_stored_type_find(cgr_nest_text(dtype), false);
    if (!tensor->type)
        return CGR_FAIL(error, CGR_ERROR_FORMAT, "the dtype %s is not supported",
                        cgr_nest_label(dtype).text);
    tensor->shape.dtype = tensor->type->dtype;
    if (cgri_shape_read(&tensor->shape, cgr_nest_get(json, "shape"), error) ||
        cgri_shape_check(&tensor->shape, cgr_arena_config(self->arena), error))
        return error->status;

    const cgr_nest *offsets = cgr_nest_get(json, "data_offsets");
    if (cgr_nest_kind(offsets) != CGR_KIND_LIST || cgr_nest_size(offsets) != 2 ||
        !is_offset(cgr_nest_item(offsets, 0)) || !is_offset(cgr_nest_item(offsets, 1)))
        return CGR_FAIL(error, CGR_ERROR_FORMAT, "expected two offsets as \"data_offsets\"");
    tensor->begin = (uint64_t)cgr_nest_item(offsets, 0)->integer;
    tensor->end = (uint64_t)cgr_nest_item(offsets, 1)->integer;
    size_t bytes = cgr_shape_count(&tensor->shape) * tensor->type->width;
    if (tensor->end < tensor->begin || tensor->end - tensor->begin != bytes)
        return CGR_FAIL(error, CGR_ERROR_FORMAT,
                        "%s takes %zu bytes, but its offsets are %" PRIu64 " and %" PRIu64,
                        cgr_shape_label(&tensor->shape).text, bytes, tensor->begin, tensor->end);
    if (tensor->end > self->data_size)
        return CGR_FAIL(error, CGR_ERROR_FORMAT,
                        "the file is cut short: the tensor ends at byte %" PRIu64
                        " of data that has %" PRIu64,
                        tensor->end, self->data_size);
    return CGR_OK;
}

static int compare_offsets(const void *one, const void *other)
{
    const entry *a = one;
    const entry *b = other;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

/* Puts the entries in the file's order, and checks them as a whole. */
static cgr_status check_layout(const reader *self, entry *entries, size_t count)
{
    size_t limit = cgr_arena_config(self->arena)->max_memory;
    size_t room = limit;
    qsort(entries, count, sizeof *entries, compare_offsets);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && entries[i].begin < entries[i - 1].end)
            return CGR_FAIL(self->error, CGR_ERROR_FORMAT,
                            "the tensors \"%.80s\" and \"%.80s\" overlap", entries[i - 1].name,
                            entries[i].name);
        if (cgr_shape_bytes(&entries[i].shape) > room)
            return CGR_FAIL(self->error, CGR_ERROR_LIMIT,
                            "the tensors are past the memory limit of %zu bytes (max_memory)",
                            limit);
        room -= cgr_shape_bytes(&entries[i].shape);
    }
    return CGR_OK;
}

static const cgr_nest *read_data(const reader *self, const entry *entries, size_t count)
{
    cgr_error *error = self->error;
    const char **names = cgr_alloc(self->scratch, count, sizeof *names, error);
    const cgr_nest **tensors = cgr_alloc(self->scratch, count, sizeof(const cgr_nest *), error);
    if (!names || !tensors)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (cgri_stored_seek(self->file, self->data_start + entries[i].begin, error))
            return NULL;
        names[i] = entries[i].name;
        tensors[i] = cgri_stored_tensor(self->arena, self->file, &entries[i].shape, entries[i].type,
                                        false, error);
        if (!tensors[i])
            return NULL;
    }
    return cgr_dict_new(self->arena, count, names, tensors, error);
}

static entry *read_entries(const reader *self, const cgr_nest *header, size_t *found)
{
    entry *entries = cgr_alloc(self->scratch, cgr_nest_size(header), sizeof(entry), self->error);
    if (!entries)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < cgr_nest_size(header); i++) {
        const char *name = header->container->keys[i];
        if (strcmp(name, CGRI_METADATA_KEY) == 0)
            continue;
        entries[count].name = name;
        if (read_entry(self, cgr_nest_item(header, i), &entries[count++])) {
            cgr_error_prefix(self->error, "tensor \"%.200s\": ", name);
            return NULL;
        }
    }
    *found = count;
    return check_layout(self, entries, count) ? NULL : entries;
}

static cgr_status read_content(reader *self, cgr_safetensors *content)
{
    const cgr_nest *header = read_header(self);
    const cgr_nest *metadata = cgr_nest_get(header, CGRI_METADATA_KEY);
    if (!header || cgri_metadata_check(metadata, self->error))
        return self->error->status;
    content->metadata = cgr_dict_new(self->arena, cgr_nest_size(metadata), cgr_nest_keys(metadata),
                                     cgr_nest_items(metadata), self->error);
    size_t count = 0;
    const entry *entries = content->metadata ? read_entries(self, header, &count) : NULL;
    content->tensors = entries ? read_data(self, entries, count) : NULL;
    return content->tensors ? CGR_OK : self->error->status;
}

static cgr_status blame(const char *name, cgr_error *error)
{
    if (error->status == CGR_ERROR_VALUE)
        error->status = CGR_ERROR_FORMAT;
    return cgr_error_prefix(error, "%s: ", name);
}

cgr_status cgr_safetensors_read(cgr_arena *arena, FILE *file, const char *name,
                                cgr_safetensors *content, cgr_error *error)
{
    reader self = {.arena = arena, .file = file, .error = error};
    self.scratch = cgr_arena_new(cgr_arena_config(arena), error);
    cgr_status status = self.scratch ? read_content(&self, content) : error->status;
    cgr_arena_release(self.scratch);
    return status ? blame(name, error) : CGR_OK;
}

struct cgr_safetensors_stream {
    reader whole;
    const char *name;
    const entry *entries;
    size_t count;
    size_t rows, given, row_bytes;
};

static size_t row_elements(const entry *tensor)
{
    return cgr_shape_span(&tensor->shape, 1, tensor->shape.rank);
}

static cgr_status measure_rows(cgr_safetensors_stream *stream, cgr_error *error)
{
    if (stream->count == 0)
        return CGR_FAIL(error, CGR_ERROR_FORMAT, "the file holds no tensor");
    const entry *first = stream->entries;
    stream->rows = first->shape.dims[0];
    for (const entry *tensor = first; tensor < first + stream->count; tensor++) {
        if (tensor->shape.rank == 0)
            return CGR_FAIL(error, CGR_ERROR_FORMAT,
                            "tensor \"%.200s\" is a scalar: it has no rows", tensor->name);
        if (tensor->shape.dims[0] != stream->rows)
            return CGR_FAIL(error, CGR_ERROR_FORMAT,
                            "tensor \"%.200s\" has %zu rows, but \"%.200s\" has %zu", tensor->name,
                            tensor->shape.dims[0], first->name, stream->rows);
        stream->row_bytes += row_elements(tensor) * cgr_dtype_size(tensor->shape.dtype);
    }
    return CGR_OK;
}

cgr_safetensors_stream *cgr_safetensors_stream_new(cgr_arena *arena, FILE *file, const char *name,
                                                   cgr_error *error)
{
    /* The memory limit holds for the rows that are read at once, not for the file. */
    cgr_config unlimited = *cgr_arena_config(arena);
    unlimited.max_memory = SIZE_MAX;
    cgr_safetensors_stream *stream = cgr_alloc(arena, 1, sizeof *stream, error);
    cgr_arena *own = stream ? cgr_arena_new(&unlimited, error) : NULL;
    cgr_status status = own ? cgr_arena_hold(arena, own, error) : error->status;
    cgr_arena_release(own);
    if (!own || status)
        return NULL;

    stream->whole = (reader){.arena = own, .scratch = own, .file = file, .error = error};
    stream->name = name;
    const cgr_nest *header = read_header(&stream->whole);
    stream->entries = header ? read_entries(&stream->whole, header, &stream->count) : NULL;
    if (stream->entries && !measure_rows(stream, error))
        return stream;
    blame(name, error);
    return NULL;
}

cgr_status cgr_safetensors_stream_next(cgr_safetensors_stream *stream, cgr_arena *arena,
                                       size_t bytes, const cgr_nest **rows, cgr_error *error)
{
    *rows = NULL;
    size_t left = stream->rows - stream->given;
    if (left == 0)
        return CGR_OK;
    size_t count = bytes / (stream->row_bytes ? stream->row_bytes : 1);
    count = count > left ? left : count + (count == 0);

    reader self = stream->whole;
    self.arena = self.scratch = arena;
    self.error = error;
    entry *parts = cgr_duplicate(arena, stream->entries, stream->count, sizeof *parts, error);
    for (size_t i = 0; parts && i < stream->count; i++) {
        parts[i].begin += stream->given * row_elements(&parts[i]) * parts[i].type->width;
        parts[i].shape.dims[0] = count;
    }
    *rows = parts ? read_data(&self, parts, stream->count) : NULL;
    if (!*rows)
        return blame(stream->name, error);
    stream->given += count;
    return CGR_OK;
}
