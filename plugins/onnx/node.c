/* What a node says of itself. */
#include "node.h"

#include <string.h>

const char *node_describe(const cgr_load *load, const Onnx__Node *message)
{
    if (message->name[0])
        return cgr_format(load->arena, load->error, "%.80s node \"%.200s\"", message->type,
                          message->name);
    if (message->n_outputs && message->outputs[0][0])
        return cgr_format(load->arena, load->error, "%.80s node for \"%.200s\"", message->type,
                          message->outputs[0]);
    return cgr_format(load->arena, load->error, "%.80s node", message->type);
}

cgr_status node_blame(const node *self, cgr_error *error)
{
    /* In deep nesting, the labels of the outer nodes would push the reason out of the message. */
    if (self->bodies && strlen(error->message) > CGR_MESSAGE_SIZE / 2)
        return error->status;
    return cgr_error_prefix(error, "%s: ", self->label);
}

const Onnx__Attribute *attribute_find(const node *self, const char *name)
{
    for (size_t i = 0; i < self->message->n_attributes; i++)
        if (strcmp(self->message->attributes[i]->name, name) == 0)
            return self->message->attributes[i];
    return NULL;
}
