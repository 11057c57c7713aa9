/* The types of the "containers" plugin. */
#ifndef CONTAINERS_CONTAINERS_H
#define CONTAINERS_CONTAINERS_H

#include <cgraph/plugin.h>

extern const cgr_type stack_type;
extern const cgr_type neural_network_type;
extern const cgr_type nest_map_type;
extern const cgr_type parallel_type;
extern const cgr_type graph_type;
extern const cgr_type encoding_network_type;
extern const cgr_type residual_type;
extern const cgr_type repeater_type;
extern const cgr_type batch_apply_type;
extern const cgr_type select_type;
extern const cgr_type nest_flatten_type;
extern const cgr_type splitter_type;
extern const cgr_type merger_type;
extern const cgr_type dict_preprocessor_type;
extern const cgr_type multi_stream_type;
extern const cgr_type value_function_type;

#endif
