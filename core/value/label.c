/* Short descriptions of shapes and nests, for messages. */
#include "value/node.h"
#include "value/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void cgri_label_add(cgr_label *label, const char *format, ...)
{
    size_t used = strlen(label->text);
    size_t room = sizeof label->text - used;
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(label->text + used, room, format, arguments);
    va_end(arguments);
    if (size < 0 || (size_t)size >= room)
        memcpy(label->text + sizeof label->text - sizeof "...", "...", sizeof "...");
}

cgr_label cgr_shape_label(const cgr_shape *shape)
{
    cgr_label label = {""};
    cgri_label_add(&label, "%s[", cgr_dtype_name(shape->dtype));
    for (size_t axis = 0; axis < shape->rank && axis < CGR_MAX_RANK; axis++)
        cgri_label_add(&label, "%s%zu", axis ? "," : "", shape->dims[axis]);
    cgri_label_add(&label, "]");
    return label;
}

static void add_dict(cgr_label *label, const cgri_container *dict)
{
    enum {
        KEYS_SHOWN = 12
    };
    cgri_label_add(label, "%s", dict->count ? "a dict of " : "an empty dict");
    for (size_t i = 0; i < dict->count && i < KEYS_SHOWN; i++)
        cgri_label_add(label, "%s%.80s", i ? ", " : "", dict->keys[i]);
    if (dict->count > KEYS_SHOWN)
        cgri_label_add(label, " and %zu more", dict->count - KEYS_SHOWN);
}

cgr_label cgr_nest_label(const cgr_nest *nest)
{
    cgr_label label = {""};
    switch (cgr_nest_kind(nest)) {
    case CGR_KIND_TENSOR:
        return nest->tensor->shapeless ? (cgr_label){"a tensor"}
                                       : cgr_shape_label(&nest->tensor->shape);
    case CGR_KIND_NONE:
        return (cgr_label){"none"};
    case CGR_KIND_UNKNOWN:
        return (cgr_label){"any value"};
    case CGR_KIND_TUPLE:
        cgri_label_add(&label, "a tuple of %zu", cgr_nest_size(nest));
        break;
    case CGR_KIND_LIST:
        cgri_label_add(&label, "a list of %zu", cgr_nest_size(nest));
        break;
    case CGR_KIND_DICT:
        add_dict(&label, nest->container);
        break;
    case CGR_KIND_COMPOSITE:
        cgri_label_add(&label, "a composite %.80s of %zu", nest->container->type,
                       cgr_nest_size(nest));
        break;
    case CGR_KIND_FLAG:
        cgri_label_add(&label, "%s", nest->flag ? "true" : "false");
        break;
    case CGR_KIND_INTEGER:
        cgri_label_add(&label, "%" PRId64, nest->integer);
        break;
    case CGR_KIND_REAL:
        cgri_format_real(label.text, nest->real, CGR_FLOAT64);
        break;
    case CGR_KIND_TEXT:
        cgri_label_add(&label, "\"%.80s%s\"", nest->text->bytes,
                       nest->text->size > strnlen(nest->text->bytes, 80) ? "..." : "");
        break;
    }
    return label;
}
