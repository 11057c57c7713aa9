/* Writing safetensors files. */
#include "tensorfile/stored.h"
#include "json/json.h"

#include <cgraph/file.h>
#include <cgraph/tensorfile.h>

#include <string.h>
#include <sys/stat.h>

enum {
    LARGEST_HEADER = 100000000 /* bytes that the format's own library reads */
};

typedef struct writer {
    cgr_text header;
    const cgr_nest *tensors;
    size_t *order; /* of the tensors in the file */
} writer;

cgr_status cgri_metadata_check(const cgr_nest *metadata, cgr_error *error)
{
    if (cgr_nest_kind(metadata) == CGR_KIND_NONE)
        return CGR_OK;
    if (metadata->kind != CGR_KIND_DICT)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "expected a dict of texts as the metadata, got %s",
                        cgr_nest_label(metadata).text);
    for (size_t i = 0; i < cgr_nest_size(metadata); i++) {
        const cgr_nest *item = cgr_nest_item(metadata, i);
        if (item->kind != CGR_KIND_TEXT || !cgri_is_utf8(*item->text))
            return CGR_FAIL(error, CGR_ERROR_VALUE,
                            "expected UTF-8 text as the metadata \"%.80s\", got %s",
                            metadata->container->keys[i], cgr_nest_label(item).text);
    }
    return CGR_OK;
}

static cgr_status check_tensors(const cgr_nest *tensors, cgr_error *error)
{
    if (cgr_nest_kind(tensors) != CGR_KIND_DICT)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "expected a dict of tensors, got %s",
                        cgr_nest_label(tensors).text);
    for (size_t i = 0; i < cgr_nest_size(tensors); i++) {
        const char *name = tensors->container->keys[i];
        const cgr_tensor *tensor = cgr_nest_item(tensors, i);
        if (strcmp(name, CGRI_METADATA_KEY) == 0 || !cgri_is_utf8((cgr_string){name, strlen(name)}))
            return CGR_FAIL(error, CGR_ERROR_VALUE, "a tensor cannot be named \"%.80s\"", name);
        if (!cgr_tensor_data(tensor) || !cgri_stored_type_of(tensor->tensor->shape.dtype))
            return CGR_FAIL(error, CGR_ERROR_VALUE,
                            "expected numbers or booleans, with their data, as \"%.80s\", got %s",
                            name, cgr_nest_label(tensor).text);
    }
    return CGR_OK;
}

/* The widest elements come first, which keeps every tensor aligned with no gaps. */
static void choose_order(const writer *self)
{
    size_t placed = 0;
    for (size_t width = sizeof(uint64_t); width > 0; width /= 2)
        for (size_t i = 0; i < cgr_nest_size(self->tensors); i++)
            if (cgr_dtype_size(cgr_nest_item(self->tensors, i)->tensor->shape.dtype) == width)
                self->order[placed++] = i;
}

static void make_header(writer *self, const cgr_nest *metadata)
{
    cgr_text *text = &self->header;
    cgr_text_add(text, "{", 1);
    if (cgr_nest_size(metadata) > 0) {
        cgr_text_format(text, "\"%s\":", CGRI_METADATA_KEY);
        cgr_json_write(text, metadata, 0);
    }
    size_t offset = 0;
    for (size_t i = 0; i < cgr_nest_size(self->tensors); i++) {
        const char *name = self->tensors->container->keys[self->order[i]];
        const cgr_shape *shape = &cgr_nest_item(self->tensors, self->order[i])->tensor->shape;
        if (text->size > 1)
            cgr_text_add(text, ",", 1);
        cgri_json_quote(text, (cgr_string){name, strlen(name)});
        cgr_text_format(text, ":{\"dtype\":\"%s\",\"shape\":[",
                        cgri_stored_type_of(shape->dtype)->name);
        for (size_t axis = 0; axis < shape->rank; axis++)
            cgr_text_format(text, "%s%zu", axis ? "," : "", shape->dims[axis]);
        cgr_text_format(text, "],\"data_offsets\":[%zu,%zu]}", offset,
                        offset + cgr_shape_bytes(shape));
        offset += cgr_shape_bytes(shape);
    }
    cgr_text_add(text, "}", 1);
    cgr_text_format(text, "%*s", (int)(-text->size % sizeof(uint64_t)), "");
}

static cgr_status fill_file(FILE *file, void *user, cgr_error *error)
{
    (void)error;
    const writer *self = user;
    uint64_t length = self->header.size;
    (void)fwrite(&length, sizeof length, 1, file);
    (void)fwrite(self->header.bytes, 1, self->header.size, file);
    for (size_t i = 0; i < cgr_nest_size(self->tensors); i++) {
        const cgri_tensor *tensor = cgr_nest_item(self->tensors, self->order[i])->tensor;
        (void)fwrite(tensor->data, 1, cgr_shape_bytes(&tensor->shape), file);
    }
    return CGR_OK;
}

static cgr_status replace(writer *self, const char *path, cgr_error *error)
{
    struct stat before, after;
    bool existed = stat(path, &before) == 0;
    cgr_status status = cgr_file_replace(path, fill_file, self, error);
    if (!status && existed && stat(path, &after) == 0 &&
        (before.st_uid != after.st_uid || before.st_gid != after.st_gid))
        cgr_warn_at(self->header.arena, NULL, "%.500s: could not keep its owner and group", path);
    return status;
}

cgr_status cgr_safetensors_write(cgr_arena *scratch, const char *path,
                                 const cgr_safetensors *content, cgr_error *error)
{
    if (check_tensors(content->tensors, error) || cgri_metadata_check(content->metadata, error))
        return cgr_error_prefix(error, "%s: ", path);
    writer self = {.header = {.arena = scratch, .error = error}, .tensors = content->tensors};
    self.order = cgr_alloc(scratch, cgr_nest_size(self.tensors), sizeof *self.order, error);
    if (!self.order)
        return error->status;
    choose_order(&self);
    make_header(&self, content->metadata);
    if (!cgr_text_finish(&self.header))
        return error->status;

    /* A file that could not be read again must not replace one that can. */
    if (self.header.size > cgr_arena_config(scratch)->max_record) {
        cgri_fail_record(cgr_arena_config(scratch), error);
        return cgr_error_prefix(error, "%s: ", path);
    }
    if (self.header.size > LARGEST_HEADER)
        return CGR_FAIL(error, CGR_ERROR_LIMIT,
                        "%.500s: the header would take %zu bytes, past the %d that safetensors "
                        "allows. Large values belong in tensors, not in a spec",
                        path, self.header.size, LARGEST_HEADER);
    return replace(&self, path, error);
}
