/* cgraph-data: prints the batches of a source, counts them, or fits a layer to them. */
#include "common/command.h"
#include "fit.h"

#include <inttypes.h>
#include <string.h>

#define NO_LIMIT UINT64_MAX

typedef struct data_settings {
    bool typed, count;
    uint64_t limit;
    const char *select, *fit;
} data_settings;

static const char *misuse(const void *user, size_t operand_count)
{
    const data_settings *settings = user;
    if (operand_count != 1)
        return operand_count ? "give only one SOURCE" : "no SOURCE was given";
    if (settings->fit && !fit_method_named(settings->fit))
        return "--fit takes standardize or quantile";
    if (settings->fit && settings->count)
        return "give --fit or --count, not both";
    return NULL;
}

static cgr_status print_batch(const data_settings *settings, const command_context *context,
                              const cgr_nest *batch)
{
    cgr_arena *scratch = cgr_arena_new(cgr_arena_config(context->arena), context->error);
    cgr_status status =
        scratch
            ? command_print(scratch, batch, settings->typed ? CGR_JSON_TYPED : 0, context->error)
            : context->error->status;
    cgr_arena_release(scratch);
    return status;
}

static cgr_status use_batch(const data_settings *settings, const command_context *context,
                            fit *fitting, const cgr_nest *batch)
{
    const cgr_nest *part = cgr_nest_at(batch, settings->select, context->error);
    if (!part)
        return cgr_error_prefix(context->error, "--select: ");
    if (settings->fit)
        return fit_add(fitting, part, context->error);
    return settings->count ? CGR_OK : print_batch(settings, context, part);
}

static cgr_status read_source(const data_settings *settings, const command_context *context,
                              cgr_source *source)
{
    cgr_error *error = context->error;
    fit fitting = {.method = settings->fit ? fit_method_named(settings->fit) : NULL,
                   .arena = context->arena};
    uint64_t count = 0;
    for (; count < settings->limit; count++) {
        const cgr_nest *batch = NULL;
        if (cgr_source_next(source, &batch, error))
            return error->status;
        if (!batch)
            break;
        cgr_status status = use_batch(settings, context, &fitting, batch);
        cgr_nest_release(batch);
        if (status)
            return status;
    }
    if (settings->count)
        printf("{\"batches\": %" PRIu64 "}\n", count);
    return settings->fit ? command_print(context->arena, fit_spec(&fitting, error), 0, error)
                         : CGR_OK;
}

static cgr_status run(const void *user, const command_context *context)
{
    const data_settings *settings = user;
    cgr_source *source = cgr_source_load(context->registry, context->operands[0], context->error);
    if (!source)
        return context->error->status;
    bool one_pass = settings->fit || (settings->count && settings->limit == NO_LIMIT);
    cgr_status status = one_pass ? cgr_source_repeat(source, false, context->error) : CGR_OK;
    if (!status)
        status = read_source(settings, context, source);
    cgr_source_release(source);
    return status;
}

int main(int argc, char **argv)
{
    data_settings settings = {.limit = NO_LIMIT, .select = ""};
    const command_option options[] = {
        {"select", "PATH", "take this part of each batch", .text = &settings.select},
        {"limit", "N", "stop after N batches", .integer = &settings.limit},
        {"typed", NULL, "print tensors with their dtype and shape", .flag = &settings.typed},
        {"count", NULL, "print only the number of batches: of one pass, or up to --limit",
         .flag = &settings.count},
        {"fit", "LAYER", "print a spec of standardize or quantile layers, fitted to one pass",
         .text = &settings.fit},
    };
    const command self = {.name = "cgraph-data",
                          .operands = "SOURCE.json",
                          .summary = "Prints the batches of a data source as JSON, one a line.",
                          .option_count = CGR_COUNT(options),
                          .options = options,
                          .settings = &settings,
                          .misuse = misuse,
                          .run = run};
    return command_main(&self, argc, argv);
}
