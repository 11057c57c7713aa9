/* The "containers" plugin: components that route values and do no arithmetic. */
#include "containers.h"

CGR_PLUGIN(containers, .help = "Components that hold other components or rearrange values.",
           .types = CGR_TYPES(&stack_type, &neural_network_type, &nest_map_type, &parallel_type,
                              &graph_type, &encoding_network_type, &residual_type, &repeater_type,
                              &batch_apply_type, &select_type, &nest_flatten_type, &splitter_type,
                              &merger_type, &dict_preprocessor_type, &multi_stream_type,
                              &value_function_type));
