/* The progress bar and the median step. */
#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    SECOND = 1000000000,
    REDRAW = SECOND / 10,
    BAR_WIDTH = 24
};

#define CLEAR_LINE "\r\033[K"

int64_t progress_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
}

void progress_start(progress *self, uint64_t first, uint64_t last, bool may_show)
{
    *self = (progress){.first = first,
                       .last = last,
                       .started = progress_clock(),
                       .visible = may_show && isatty(STDERR_FILENO),
                       .stride = 1};
}

/* A line that wrapped could not be drawn over. */
static int line_width(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col - 1 : 79;
}

static void draw(const progress *self, uint64_t step, float loss)
{
    char bar[BAR_WIDTH + 1] = "";
    for (size_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = (double)i < BAR_WIDTH * (double)step / (double)self->last ? '#' : '-';
    double pace = (double)(self->drawn - self->started) / SECOND / (double)(step - self->first);
    uint64_t left = (uint64_t)(pace * (double)(self->last - step));
    char line[160];
    snprintf(line, sizeof line,
             "[%s] %" PRIu64 "/%" PRIu64 "  loss %.4g  %" PRIu64 ":%02d:%02d left", bar, step,
             self->last, (double)loss, left / 3600, (int)(left / 60 % 60), (int)(left % 60));
    fprintf(stderr, CLEAR_LINE "%.*s", line_width(), line);
}

static void keep_time(progress *self, int64_t time)
{
    self->times[self->count++] = time;
    if (self->count < KEPT_TIMES)
        return;
    self->count /= 2;
    self->stride *= 2;
    for (size_t i = 0; i < self->count; i++)
        self->times[i] = self->times[2 * i + 1];
}

void progress_add(progress *self, uint64_t step, int64_t began, float loss)
{
    int64_t now = progress_clock();
    if ((step - self->first) % self->stride == 0)
        keep_time(self, now - began);
    if (self->visible && now - self->drawn >= REDRAW) {
        self->drawn = now;
        draw(self, step, loss);
    }
}

static int compare_times(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

int64_t progress_finish(progress *self)
{
    if (self->drawn)
        fputs(CLEAR_LINE, stderr);
    qsort(self->times, self->count, sizeof *self->times, compare_times);
    return self->times[self->count / 2];
}
