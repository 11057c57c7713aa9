/* cgraph-train: trains a model as a JOB says. */
#include "checkpoint.h"
#include "common/model.h"
#include "loop.h"
#include "validation.h"

#include <inttypes.h>
#include <math.h>

static const char *misuse(const void *user, size_t operand_count)
{
    const train_settings *settings = user;
    if (operand_count != 1)
        return operand_count ? "give one JOB only" : "no JOB was given";
    if (settings->weights && settings->resume)
        return "give --weights or --resume, not both";
    if (settings->tensorboard && !*settings->tensorboard)
        return "--tensorboard needs the name of a folder";
    return NULL;
}

static cgr_status print_summary(const job *self, int64_t step_ns, const cgr_nest *validation)
{
    cgr_arena *arena = self->context->arena;
    cgr_error *error = self->context->error;
    const cgr_nest *items[] = {
        cgr_integer_new(arena, (int64_t)cgr_trainer_steps(self->trainer), error),
        isnan(self->loss) ? cgr_none() : cgr_tensor_new(arena, &(cgr_shape){0}, &self->loss, error),
        step_ns ? cgr_integer_new(arena, step_ns, error) : cgr_none(), validation};
    const cgr_nest *summary =
        cgr_dict_new(arena, cgr_nest_size(validation) ? 4 : 3,
                     CGR_NAMES("steps", "loss", "step_ns", "validation"), items, error);
    return command_print(arena, summary, 0, error);
}

static cgr_status conclude(const job *self, event_file *events, const outcome *result)
{
    cgr_error *error = self->context->error;
    uint64_t steps = cgr_trainer_steps(self->trainer);
    if (result->interrupted)
        command_report(self->context, "stopped by a signal after step %" PRIu64 "; %s", steps,
                       self->settings->save ? "--resume goes on from the saved file"
                                            : "without --save, nothing is kept");
    const cgr_nest *validation = result->interrupted ? cgr_none() : validate(self, error);
    if (!validation)
        return error->status;
    for (size_t i = 0; i < cgr_nest_size(validation); i++)
        events_add(events, "validation", cgr_nest_keys(validation)[i], steps,
                   cgr_tensor_number(cgr_nest_item(validation, i), 0));
    cgr_status status = print_summary(self, result->step_ns, validation);
    return status ? status : events_check(events, error);
}

/* Whatever would fail after hours of training is tried now. */
static cgr_status rehearse(const job *self, event_file **events)
{
    const command_context *context = self->context;
    const char *folder = self->settings->tensorboard;
    if (!validate(self, context->error))
        return context->error->status;
    if (self->settings->save && !cgr_model_weights_file(self->model))
        model_complete(context, self->model, CGR_SIZED(cgr_trace, .batch = 1));
    if (!folder)
        return CGR_OK;
    *events = events_open(context->arena, folder, cgr_trainer_steps(self->trainer), context->error);

    /* The new folder may have taken the name of the file. */
    return *events ? job_check_save(self) : context->error->status;
}

static cgr_status train(const train_settings *settings, const command_context *context)
{
    cgr_error *error = context->error;
    bool leader = settings->team->rank == 0;
    job self;
    event_file *events = NULL;
    outcome result;
    if (job_open(&self, context, settings) || checkpoint_resume(&self, error) ||
        loop_prepare(&self, error) || (leader && rehearse(&self, &events)) ||
        loop_run(&self, events, &result, error))
        return error->status;
    return leader ? conclude(&self, events, &result) : CGR_OK;
}

static cgr_status run(const void *user, const command_context *context)
{
    const train_settings *settings = user;
    if (team_join(settings->team, context->error))
        return context->error->status;
    cgr_status status = train(settings, context);
    if (status && settings->team->ranks > 1)
        cgr_error_prefix(context->error, "rank %zu: ", settings->team->rank);
    return status;
}

int main(int argc, char **argv)
{
    team others = {0};
    train_settings settings = {.steps = UINT64_MAX, .threads = 1, .team = &others};
    const command_option options[] = {
        {"save", "FILE", "write the model, with all that --resume needs", .text = &settings.save,
         .output = OUTPUT_CHECKPOINT},
        {"weights", "FILE", "start from these parameters", .text = &settings.weights},
        {"resume", "FILE", "go on from a file that --save wrote", .text = &settings.resume},
        {"steps", "N", "stop early, after the job's step N", .integer = &settings.steps},
        {"threads", "N", "the most threads that a step may use (1)", .size = &settings.threads},
        {"tensorboard", "DIR", "write curves there for TensorBoard", .text = &settings.tensorboard},
    };
    const command self = {
        .name = "cgraph-train",
        .operands = "JOB.json",
        .summary = "Trains the model of a job, and prints one line of results at the end.\n"
                   "SIGINT or SIGTERM ends the run early, and saves. Under mpirun, the ranks\n"
                   "share the rows of each batch.",
        .option_count = CGR_COUNT(options),
        .options = options,
        .settings = &settings,
        .misuse = misuse,
        .run = run};
    int status = command_main(&self, argc, argv);
    team_leave(&others, status);
    return status;
}
