/* The training loop: tasks in turn, checkpoints, and a clean stop on a signal. */
#include "loop.h"

#include "checkpoint.h"
#include "progress.h"

#include <inttypes.h>
#include <signal.h>

/* Of a loss curve; TensorBoard shows no more. */
enum {
    MOST_POINTS = 1000
};

static volatile sig_atomic_t signalled;

static void note_signal(int number)
{
    (void)number;
    signalled = 1;
}

/* A shell has its background jobs ignore SIGINT, so that Ctrl-C at the terminal spares them. */
static void catch_unless_ignored(int number)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, inherited;
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

cgr_status loop_prepare(job *self, cgr_error *error)
{
    for (task *each = self->tasks; each < self->tasks + self->task_count; each++) {
        const example *batch = &each->data->latest;
        if (feed_read_on(each->data, error))
            return error->status;
        each->ahead = true;
        if (cgr_task_prepare(each->handle, batch->inputs, batch->targets, error))
            return task_blame(each, error);
    }
    return CGR_OK;
}

static cgr_status take_step(job *self, task *turn, progress *meter, cgr_error *error)
{
    uint64_t step = cgr_trainer_steps(self->trainer) + 1;
    if (!turn->ahead && feed_read_on(turn->data, error))
        return error->status;
    turn->ahead = false;
    const example *batch = &turn->data->latest;
    int64_t began = progress_clock();
    if (cgr_task_step(turn->handle, batch->inputs, batch->targets, &self->loss, error)) {
        cgr_error_append(error, " (in step %" PRIu64 ")", step);
        return task_blame(turn, error);
    }
    progress_add(meter, step, began, self->loss);
    turn->used = turn->data->reached;
    return CGR_OK;
}

/* Every task's step in every so many rounds, and in the last. */
static bool is_plotted(const job *self, uint64_t step, uint64_t last)
{
    uint64_t spacing = (self->length - 1) / self->task_count / MOST_POINTS + 1;
    return (step - 1) / self->task_count % spacing == 0 || last - step < self->task_count;
}

static cgr_status take_steps(job *self, event_file *events, progress *meter, cgr_error *error)
{
    team *others = self->settings->team;
    for (uint64_t step = meter->first + 1; step <= meter->last && !others->agreed_stop; step++) {
        task *turn = &self->tasks[(step - 1) % self->task_count];
        others->wants_stop = signalled;
        if (take_step(self, turn, meter, error))
            return error->status;
        if (others->ranks == 1)
            others->agreed_stop = signalled;
        if (is_plotted(self, step, meter->last))
            events_add(events, turn->name, "loss", step, self->loss);
        bool due = self->checkpoint_every && step % self->checkpoint_every == 0;
        if (due && step < meter->last && checkpoint_save(self, error))
            return error->status;
    }
    return CGR_OK;
}

cgr_status loop_run(job *self, event_file *events, outcome *result, cgr_error *error)
{
    const train_settings *settings = self->settings;
    uint64_t last = settings->steps < self->length ? settings->steps : self->length;
    progress meter;
    catch_unless_ignored(SIGINT);
    catch_unless_ignored(SIGTERM);
    progress_start(&meter, cgr_trainer_steps(self->trainer), last, settings->team->rank == 0);
    cgr_status status = take_steps(self, events, &meter, error);
    *result = (outcome){progress_finish(&meter), cgr_trainer_steps(self->trainer) < last};
    return status ? status : checkpoint_save(self, error);
}
