/* The "data" plugin: the file formats that sources read. */
#include "data.h"

CGR_PLUGIN(data, .help = "Sources of batches for training.",
           .sources = CGR_SOURCES(&trajectories_source, &table_source, &tensors_source,
                                  &json_lines_source));
