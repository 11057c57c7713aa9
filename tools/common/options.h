/* Reading a command line by a command's declarations. */
#ifndef TOOLS_OPTIONS_H
#define TOOLS_OPTIONS_H

#include "command.h"

/* The options that every command takes, and the operands. */
typedef struct command_line {
    bool help, version;
    size_t max_memory;
    size_t plugin_count;
    const char **plugins;
    size_t operand_count;
    char *const *operands;
} command_line;

/* Fills `line` and the command's settings. Wrong usage is CGR_ERROR_VALUE. */
cgr_status options_parse(cgr_arena *arena, const command *self, int argc, char **argv,
                         command_line *line, cgr_error *error);

void options_print_help(const command *self);

#endif
