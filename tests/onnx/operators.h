/* For tests of single operators. */
#ifndef TESTS_ONNX_OPERATORS_H
#define TESTS_ONNX_OPERATORS_H

#include "build.h"

/* With one input, x. */
#define GRAPH(opset, input, constants, nodes)                                      \
    "{'opset': " #opset ", 'inputs': {'x': [" input "]}, 'constants': {" constants \
    "}, 'nodes': [" nodes "]}"

#endif
