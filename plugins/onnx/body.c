/* Reading bodies within the limits, and linking subgraphs. */
#include "body.h"

#include <string.h>

enum {
    BYTES_OF_A_NODE = 256
};

cgr_status body_spend(const cgr_arena *arena, size_t *spent, size_t weight, cgr_error *error)
{
    if (weight > most_unrolled(arena) - *spent)
        return CGR_FAIL(error, CGR_ERROR_LIMIT,
                        "loops and functions unroll past the limit of %zu nodes (a quarter of "
                        "max_steps)",
                        most_unrolled(arena));
    *spent += weight;
    return CGR_OK;
}

static size_t bytes_of_names(size_t count, char *const *names)
{
    size_t bytes = count * sizeof *names;
    for (size_t i = 0; i < count; i++)
        bytes += strlen(names[i]);
    return bytes;
}

/* Long lists and names count too, as each copy goes through them. */
static size_t weight_of(const Onnx__Graph *message)
{
    size_t weight =
        1 + message->n_nodes + message->n_initializers + message->n_inputs + message->n_outputs;
    for (size_t i = 0; i < message->n_nodes; i++) {
        const Onnx__Node *each = message->nodes[i];
        weight += (bytes_of_names(each->n_inputs, each->inputs) +
                   bytes_of_names(each->n_outputs, each->outputs) +
                   each->n_attributes * sizeof *each->attributes) /
                  BYTES_OF_A_NODE;
    }
    return weight;
}

graph *body_read(cgr_load *load, graph *parent, node *holder, size_t index, graph body)
{
    size_t limit = cgr_arena_config(load->arena)->max_depth;
    body.file = parent->file;
    body.parent = parent;
    body.depth = parent->depth + 1;
    body.weight = weight_of(body.message);
    if (body.depth > limit)
        return CGR_FAIL_NULL(load->error, CGR_ERROR_LIMIT,
                             "subgraphs and functions are nested past the limit of %zu (max_depth)",
                             limit);
    if (body.caller && body_spend(load->arena, &body.file->inlined, body.weight, load->error))
        return NULL;
    if (!holder->bodies) {
        holder->body_count = holder->function ? 1 : holder->message->n_attributes;
        holder->bodies =
            cgr_alloc(load->arena, holder->body_count, sizeof *holder->bodies, load->error);
    }
    graph *made =
        holder->bodies ? cgr_duplicate(load->arena, &body, 1, sizeof body, load->error) : NULL;
    return made && !graph_read(load, made) ? holder->bodies[index] = made : NULL;
}

static cgr_status list_captures(const cgr_load *load, const graph *body, node *holder)
{
    for (size_t i = 0; i < body->needed_count; i++) {
        if (!body->needed[i]->outer)
            continue;
        holder->captures = cgr_grow(load->arena, holder->captures, holder->capture_count,
                                    sizeof *holder->captures, load->error);
        if (!holder->captures)
            return load->error->status;
        holder->captures[holder->capture_count++] = body->needed[i]->outer;
    }
    return CGR_OK;
}

cgr_status body_link_subgraphs(cgr_load *load, graph *parent, node *holder)
{
    for (size_t i = 0; !holder->function && i < holder->message->n_attributes; i++) {
        const Onnx__Graph *message = holder->message->attributes[i]->graph;
        if (!message)
            continue;
        graph *body = body_read(
            load, parent, holder, i,
            (graph){.message = message, .opset = parent->opset, .caller = parent->caller});
        for (size_t k = 0; body && k < message->n_outputs; k++)
            if (!graph_need(load, body, message->outputs[k]->name))
                return load->error->status;
        if (!body || list_captures(load, body, holder))
            return load->error->status;
    }
    return CGR_OK;
}
