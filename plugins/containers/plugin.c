/* The "containers" plugin: components that route values and do no arithmetic. */
#include "containers.h"

CGR_PLUGIN(containers, .help = "Components that hold other components or rearrange values.",
           .types = CGR_TYPES(&stack_type, &select_type, &splitter_type, &merger_type));
