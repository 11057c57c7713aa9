/* Parsing and help, both from one table of options. */
#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For an option, getopt_long returns FIRST_CODE plus its index, which no short option can be. */
enum {
    FIRST_CODE = 256,
    HELP_COLUMN = 24
};

enum shared_option {
    PLUGIN,
    MAX_MEMORY,
    SHOW_HELP,
    SHOW_VERSION,
    SHARED_COUNT
};

static const command_option shared_options[SHARED_COUNT] = {
    [PLUGIN] = {"plugin", "FILE", .help = "load this plugin before all others; may be repeated"},
    [MAX_MEMORY] = {"max-memory", "BYTES", .help = "limit on weights plus buffers (4 GiB)"},
    [SHOW_HELP] = {"help", .help = "print this text"},
    [SHOW_VERSION] = {"version", .help = "print the version"},
};

/* A command's own options come first, then the shared ones. */
static const command_option *option_at(const command *self, size_t index)
{
    return index < self->option_count ? &self->options[index]
                                      : &shared_options[index - self->option_count];
}

static cgr_status parse_integer(const char *text, uint64_t lowest, uint64_t highest,
                                uint64_t *integer, cgr_error *error)
{
    bool digits = *text && !text[strspn(text, "0123456789")];
    errno = 0;
    uintmax_t value = strtoumax(text, NULL, 10);
    if (!digits || errno || value < lowest || value > highest)
        return CGR_FAIL(error, CGR_ERROR_VALUE,
                        "takes an integer from %" PRIu64 " to %" PRIu64 ", but got \"%.80s\"",
                        lowest, highest, text);
    *integer = value;
    return CGR_OK;
}

static cgr_status parse_size(const char *text, size_t *size, cgr_error *error)
{
    uint64_t integer = 0;
    cgr_status status = parse_integer(text, 1, SIZE_MAX, &integer, error);
    *size = (size_t)integer;
    return status;
}

static cgr_status parse_number(const char *text, double *number, cgr_error *error)
{
    bool decimal = *text && !text[strspn(text, "0123456789.eE+-")];
    char *end = NULL;
    *number = strtod(text, &end);
    if (!decimal || *end || !isfinite(*number) || *number < 0)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "takes a number of 0 or more, but got \"%.80s\"",
                        text);
    return CGR_OK;
}

static cgr_status store_own(const command_option *option, const char *text, cgr_error *error)
{
    if (option->integer)
        return parse_integer(text, 0, UINT64_MAX, option->integer, error);
    if (option->size)
        return parse_size(text, option->size, error);
    if (option->number)
        return parse_number(text, option->number, error);
    if (option->text)
        *option->text = text;
    else
        *option->flag = true;
    return CGR_OK;
}

static cgr_status store_shared(size_t option, const char *text, command_line *line,
                               cgr_error *error)
{
    if (option == MAX_MEMORY)
        return parse_size(text, &line->max_memory, error);
    if (option == PLUGIN)
        line->plugins[line->plugin_count++] = text;
    line->help |= option == SHOW_HELP;
    line->version |= option == SHOW_VERSION;
    return CGR_OK;
}

/* Explains why getopt_long refused `word`. */
static cgr_status refuse(cgr_arena *arena, const command *self, const char *word, cgr_error *error)
{
    if (optopt >= FIRST_CODE) {
        const command_option *option = option_at(self, (size_t)(optopt - FIRST_CODE));
        return CGR_FAIL(error, CGR_ERROR_VALUE, "--%s takes %s", option->name,
                        option->argument ? option->argument : "no value");
    }
    if (optopt)
        return CGR_FAIL(error, CGR_ERROR_VALUE, "unknown option -%c", optopt);

    size_t count = self->option_count + SHARED_COUNT;
    const char **names = cgr_alloc(arena, count, sizeof *names, error);
    if (!names)
        return error->status;
    for (size_t i = 0; i < count; i++)
        names[i] = option_at(self, i)->name;
    cgr_error_set(error, CGR_ERROR_VALUE, "unknown option %.80s", word);
    return cgr_error_suggest(error, word + strspn(word, "-"), names, count);
}

static const struct option *getopt_table(cgr_arena *arena, const command *self, cgr_error *error)
{
    size_t count = self->option_count + SHARED_COUNT;
    struct option *table = cgr_alloc(arena, count + 1, sizeof *table, error);
    for (size_t i = 0; table && i < count; i++) {
        const command_option *option = option_at(self, i);
        table[i] = (struct option){.name = option->name,
                                   .has_arg = option->argument ? required_argument : no_argument,
                                   .val = FIRST_CODE + (int)i};
    }
    return table;
}

cgr_status options_parse(cgr_arena *arena, const command *self, int argc, char **argv,
                         command_line *line, cgr_error *error)
{
    const struct option *table = getopt_table(arena, self, error);
    *line = (command_line){.plugins = cgr_alloc(arena, (size_t)argc, sizeof(char *), error)};
    if (!table || !line->plugins)
        return error->status;

    opterr = 0;
    for (int code; (code = getopt_long(argc, argv, "", table, NULL)) != -1;) {
        if (code < FIRST_CODE)
            return refuse(arena, self, argv[optind - 1], error);
        size_t index = (size_t)(code - FIRST_CODE);
        if (index < self->option_count
                ? store_own(&self->options[index], optarg, error)
                : store_shared(index - self->option_count, optarg, line, error))
            return cgr_error_prefix(error, "--%s ", option_at(self, index)->name);
    }
    line->operands = argv + optind;
    line->operand_count = (size_t)(argc - optind);

    if (line->help || line->version)
        return CGR_OK;
    const char *misuse = self->misuse(self->settings, line->operand_count);
    return misuse ? CGR_FAIL(error, CGR_ERROR_VALUE, "%s", misuse) : CGR_OK;
}

void options_print_help(const command *self)
{
    printf("Usage: %s [OPTIONS] %s\n\n%s\n\nOptions:\n", self->name, self->operands, self->summary);
    for (size_t i = 0; i < self->option_count + SHARED_COUNT; i++) {
        const command_option *option = option_at(self, i);
        int width = printf("  --%s %s", option->name, option->argument ? option->argument : "");
        printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", option->help);
    }
    puts("\nExit status: 0, 1 for a failure, 2 for wrong usage.");
}
