/* Unpacking an ONNX file into the model's arena. */
#include "file.h"
#include "skeleton.h"

#include <cgraph/file.h>
#include <cgraph/json.h>

#include <inttypes.h>
#include <string.h>

enum {
    FIRST_OPSET = 7,
    LAST_OPSET = 26,

    /* Two bytes of a file unpack to no more than one message and its bookkeeping. Only a file that
     * repeats a field to have it merged over and over needs more. */
    MOST_GROWTH = 128
};

typedef struct budget {
    cgr_load *load;
    size_t limit, used;
    bool failed;
} budget;

static void *allocate(void *user, size_t bytes)
{
    budget *self = user;
    cgr_load *load = self->load;
    void *memory = NULL;
    if (bytes > self->limit - self->used)
        cgr_error_set(load->error, CGR_ERROR_LIMIT,
                      "unpacking the file takes more than the limit of %zu bytes", self->limit);
    else if (bytes >= LARGE_DATA) /* so that listed numbers are used where they are unpacked */
        memory = cgr_alloc_aligned(load->arena, bytes, load->error);
    else
        memory = cgr_alloc(load->arena, bytes, 1, load->error);
    self->used += memory ? bytes : 0;
    self->failed |= !memory;
    return memory;
}

static void keep(void *user, void *memory)
{
    (void)user, (void)memory;
}

static const Onnx__Model *unpack(cgr_load *load, cgr_string content)
{
    budget room = {.load = load, .limit = cgr_arena_config(load->arena)->max_memory};
    if (content.size + 1 < room.limit / MOST_GROWTH)
        room.limit = (content.size + 1) * MOST_GROWTH;
    ProtobufCAllocator allocator = {allocate, keep, &room};
    cgr_arena *scratch = cgr_arena_new(cgr_arena_config(load->arena), load->error);
    cgr_string skeleton;
    bool made = scratch &&
                !skeleton_make(scratch, &onnx__model__descriptor, content, &skeleton, load->error);
    const Onnx__Model *model =
        made ? onnx__model__unpack(&allocator, skeleton.size, (const uint8_t *)skeleton.bytes)
             : NULL;
    cgr_arena_release(scratch);
    if (!made || room.failed)
        return NULL;
    if (!model)
        return CGR_FAIL_NULL(load->error, CGR_ERROR_FORMAT, MALFORMED);
    if (!model->graph)
        return CGR_FAIL_NULL(load->error, CGR_ERROR_FORMAT,
                             "not an ONNX model, or a damaged one: it holds no graph");
    return model;
}

bool is_standard_domain(const char *domain)
{
    return !domain[0] || strcmp(domain, "ai.onnx") == 0;
}

/* Of several imports, the highest counts. */
cgr_status opset_read(const cgr_load *load, size_t count, Onnx__Opset *const *imports,
                      int64_t *opset)
{
    cgr_error *error = load->error;
    const Onnx__Opset *highest = NULL;
    for (size_t i = 0; i < count; i++)
        if (is_standard_domain(imports[i]->domain) &&
            (!highest || imports[i]->version > highest->version))
            highest = imports[i];
    if (!highest && !*opset)
        return DAMAGED(error,
                       "the model names no opset of the standard operators; is the file cut?");
    if (!highest || (*opset && highest->version == *opset))
        return CGR_OK;
    *opset = highest->version;
    if (*opset < FIRST_OPSET)
        return UNSUPPORTED(error, "opset %" PRId64 " is not supported: export with %d to %d",
                           *opset, FIRST_OPSET, LAST_OPSET);
    if (*opset > LAST_OPSET)
        cgr_warn_at(load->arena, cgr_nest_get(load->options, "file"),
                    "opset %" PRId64 " is newer than cgraph knows, so its operators run as in "
                    "opset %d: check the results",
                    *opset, LAST_OPSET);
    return CGR_OK;
}

cgr_status file_read(cgr_load *load, onnx_file *self)
{
    if (cgr_load_file(load, cgr_nest_get(load->options, "file"), NULL, &self->content))
        return load->error->status;
    self->model = unpack(load, self->content);
    if (self->model)
        return opset_read(load, self->model->n_opsets, self->model->opsets, &self->opset);
    cgr_file_blame_format(self->content, load->error);
    return load->error->status;
}
