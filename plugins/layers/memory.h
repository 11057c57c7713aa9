/* For the preprocessing layers that remember earlier inputs. Their ops see every input as
 * [batch, time, ...], so that several steps at once equal as many single ones. */
#ifndef LAYERS_MEMORY_H
#define LAYERS_MEMORY_H

#include <cgraph/plugin.h>

#define BATCH_SIZE_OPTION \
    CGR_OPTION("batch_size", CGR_OPTION_SIZE, "1", "Accepted as in RLgraph; the data decides.")

/* The tensor as [batch, time, ...], with a size of 1 for an outer axis that it lacks. */
const cgr_tensor *memory_steps(cgr_call *call, const cgr_tensor *tensor);

/* Undoes that for a result: it gets the outer axes of `original`. */
const cgr_tensor *memory_restore(cgr_call *call, const cgr_tensor *steps,
                                 const cgr_shape *original);

/* The shape of one step: [batch, ...]. */
cgr_shape memory_step_shape(const cgr_shape *steps, cgr_dtype dtype);

/* State of the current leaf, with the batch on axis 0. In a nest, its name starts with the path. */
const cgr_tensor *memory_state(cgr_call *call, const char *name, const cgr_shape *shape);

/* Emits an op whose inputs are the steps and then state, and whose outputs are the result and then
 * the next state. Returns the result. */
const cgr_tensor *memory_advance(cgr_call *call, const char *op, cgr_inputs inputs,
                                 cgr_attributes attributes);

/* Warns if training has one step in time, and so never the past that the option asks for. */
void memory_warn_single(const cgr_call *call, size_t steps, const char *option);

/* For such an op's `infer`. */
cgr_status memory_check_steps(const cgr_shape *steps, size_t rank, cgr_error *error);
cgr_status memory_check_input(const cgr_node *node, size_t index, const cgr_shape *wanted,
                              cgr_error *error);

#endif
