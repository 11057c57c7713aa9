/* The type "web": a random graph of standard ops, in the forms that passes look for. Its option
 * "seed" decides the graph. It gives two tensors, or in training one number that depends on both.
 */
#ifndef TESTS_PASSES_WEB_H
#define TESTS_PASSES_WEB_H

#include <cgraph/plugin.h>

extern const cgr_plugin cgr_plugin_web;

#endif
