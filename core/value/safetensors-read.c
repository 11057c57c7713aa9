/* Reading safetensors files: a length, a JSON header of that length, and the tensors' bytes. */
#include "value/json.h"
#include "value/stored.h"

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

static const cgr_nest *read_header(reader *self)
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

static const cgr_nest *read_tensors(const reader *self, const cgr_nest *header)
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
    return check_layout(self, entries, count) ? NULL : read_data(self, entries, count);
}

static cgr_status read_content(reader *self, cgr_safetensors *content)
{
    const cgr_nest *header = read_header(self);
    const cgr_nest *metadata = cgr_nest_get(header, CGRI_METADATA_KEY);
    if (!header || cgri_metadata_check(metadata, self->error))
        return self->error->status;
    content->metadata = cgr_dict_new(self->arena, cgr_nest_size(metadata), cgr_nest_keys(metadata),
                                     cgr_nest_items(metadata), self->error);
    content->tensors = content->metadata ? read_tensors(self, header) : NULL;
    return content->tensors ? CGR_OK : self->error->status;
}

cgr_status cgr_safetensors_read(cgr_arena *arena, FILE *file, const char *name,
                                cgr_safetensors *content, cgr_error *error)
{
    reader self = {.arena = arena, .file = file, .error = error};
    self.scratch = cgr_arena_new(cgr_arena_config(arena), error);
    cgr_status status = self.scratch ? read_content(&self, content) : error->status;
    cgr_arena_release(self.scratch);
    if (status == CGR_ERROR_VALUE)
        error->status = CGR_ERROR_FORMAT;
    return status ? cgr_error_prefix(error, "%s: ", name) : CGR_OK;
}
