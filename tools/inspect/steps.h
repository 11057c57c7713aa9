/* A program as a list of what each run does. */
#ifndef TOOLS_STEPS_H
#define TOOLS_STEPS_H

#include "common/command.h"

cgr_status steps_print(const command_context *context, const cgr_program *program);

#endif
