/* Writing ONNX files from a test. A graph is JSON, with ' for ":
 *
 *     {'inputs': {'x': ['float32', 'B', 2]},       a dtype, then sizes and symbols
 *      'constants': {'w': [1.0, 2.0]},             int64 or float32; a $tensor; {'random': SIZES}
 *      'nodes': [['y', 'Add', 'x', 'w', {...}]],   outputs, operator, inputs and any attributes
 *      'outputs': ['y'], 'opset': 17}              these two are the defaults
 *
 * An attribute may be a graph, whose inputs are a list of names. 'functions' has such graphs by
 * name, each with any 'attributes' and their defaults or null, for {'reference': NAME} to take. */
#ifndef TESTS_ONNX_BUILD_H
#define TESTS_ONNX_BUILD_H

#include "onnx.pb-c.h"
#include "support/model.h"

#define FORMAT(...) cgr_format(arena, &error, __VA_ARGS__)

Onnx__Model *graph_message(const char *graph);
cgr_string packed(const Onnx__Model *model);

/* Each writes a scratch file, and returns its path. */
const char *write_bytes(const char *name, cgr_string bytes);
const char *write_model(const char *name, const Onnx__Model *model);

/* The spec of a component for this model or graph, with further options such as "'state': ...". */
const char *model_spec(const Onnx__Model *model, const char *options);
const char *graph_spec(const char *graph, const char *options);

#define assert_gives(graph, input, expected) assert_runs(graph_spec(graph, ""), input, expected)
#define assert_graph_refused(graph, input, ...) \
    assert_refused(graph_spec(graph, ""), input, __VA_ARGS__)

/* The result at a batch of 2, on float32 inputs drawn from the seed. */
const cgr_nest *run_on_noise(const char *spec, uint64_t seed);

/* New, with the standard plugins. */
cgr_registry *registry_with(const cgr_config *config);

/* The ops of each run as the importer emits them, reshapes aside: "dense add softmax". */
const char *steps_of(const char *spec);

#endif
