/* What a run of the op must do, whichever code `prepare` chooses. */
#include "spy.h"

#include <string.h>

/* As float32 the first is about 1.5e16 and the second NaN, so neither is lost in a sum. */
enum {
    FIRST_FILL = 0x5a,
    SECOND_FILL = 0xff
};

static bool is_all(const unsigned char *bytes, size_t size, unsigned char fill)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] != fill)
            return false;
    return true;
}

/* Two runs that differ only in the bytes that the op must not read have to give the same bits. */
static cgr_status compare_fills(const trial *self, size_t index, const cgr_nest *first_run,
                                const cgr_nest *second_run)
{
    const cgr_shape *shape = &self->outputs[index];
    size_t size = cgr_dtype_size(shape->dtype);
    const unsigned char *first = cgr_tensor_data(cgr_nest_item(first_run, index));
    const unsigned char *second = cgr_tensor_data(cgr_nest_item(second_run, index));
    for (size_t i = 0; i < cgr_shape_count(shape); i++, first += size, second += size) {
        if (is_all(first, size, FIRST_FILL) && is_all(second, size, SECOND_FILL))
            return TRIAL_FAIL(self, "leaves element %zu of output %zu unwritten", i, index);
        if (memcmp(first, second, size) != 0)
            return TRIAL_FAIL(self,
                              "element %zu of output %zu depends on an earlier run, on old "
                              "outputs or scratch, or on bytes beside an input",
                              i, index);
    }
    return CGR_OK;
}

static cgr_status compare_outputs(const trial *self, const cgr_nest *got, const cgr_nest *expected,
                                  const char *complaint)
{
    if (!got)
        return self->error->status;
    for (size_t i = 0; i < self->op->outputs; i++)
        if (trial_compare(self, cgr_nest_item(got, i), cgr_nest_item(expected, i)))
            return cgr_error_prefix(self->error, "%s: in output %zu, ", complaint, i);
    return CGR_OK;
}

static const cgr_nest *check_code(trial *self, const cgr_trace *trace)
{
    spy *watched = spy_new(self, trace);
    const cgr_nest *first = watched ? spy_run(watched, FIRST_FILL, false) : NULL;
    const cgr_nest *second = first ? spy_run(watched, SECOND_FILL, false) : NULL;
    if (!second)
        return NULL;
    for (size_t i = 0; i < self->op->outputs; i++)
        if (compare_fills(self, i, first, second))
            return NULL;
    if (self->op->flags & (CGR_OP_IN_PLACE | CGR_OP_UPDATE) &&
        compare_outputs(self, spy_run(watched, FIRST_FILL, true), first, "cannot work in place"))
        return NULL;
    return first;
}

cgr_status check_forward(trial *self)
{
    const cgr_nest *expected = check_code(self, CGR_SIZED(cgr_trace, .reference = true));
    if (!expected)
        return self->error->status;
    if (compare_outputs(self, check_code(self, CGR_SIZED(cgr_trace, .threads = 1)), expected,
                        "differs from the reference"))
        return cgr_error_prefix(self->error, "tuned: ");
    if (compare_outputs(self, check_code(self, CGR_SIZED(cgr_trace, .threads = 3)), expected,
                        "differs from the reference"))
        return cgr_error_prefix(self->error, "on 3 threads: ");
    return CGR_OK;
}
