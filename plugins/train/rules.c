/* Each rule is one pass over its arrays, which the compiler turns into vector code. */
#include "rules.h"

#include <float.h>
#include <math.h>

/* Inlined into one function for each instruction set. */
#define INLINE static inline __attribute__((always_inline))

/* A moving average that sees only zeros would end among the subnormal numbers and stay there, and
 * many processors are a hundred times slower on those. */
INLINE float settled(float x)
{
    return fabsf(x) < FLT_MIN ? 0 : x;
}

/* Takes the task by value, so that no store can change its pointers. So do the others. */
INLINE void gradient_descent(update task, float scale)
{
    float rate = (float)task.rate * scale;
#pragma omp simd
    for (size_t i = 0; i < task.count; i++)
        task.after[0][i] = task.before[0][i] - rate * task.gradient[i];
}

INLINE void sgd(update task, float scale)
{
    float momentum = (float)task.settings[0];
    float rate = (float)(task.rate / (1 + task.settings[1] * (task.step - 1))) * scale;
    bool nesterov = task.settings[2] != 0;
    float ahead = nesterov ? momentum : 1, again = nesterov ? 1 : 0;
#pragma omp simd
    for (size_t i = 0; i < task.count; i++) {
        float push = rate * task.gradient[i];
        float velocity = settled(momentum * task.before[1][i] - push);
        task.after[0][i] = task.before[0][i] + (ahead * velocity - again * push);
        task.after[1][i] = velocity;
    }
}

INLINE void adam(update task, float scale)
{
    double beta_1 = task.settings[0], beta_2 = task.settings[1];
    float keep_1 = (float)beta_1, take_1 = (float)(1 - beta_1);
    float keep_2 = (float)beta_2, take_2 = (float)(1 - beta_2);
    float epsilon = (float)task.settings[2];
    float rate =
        (float)(task.rate * sqrt(1 - pow(beta_2, task.step)) / (1 - pow(beta_1, task.step)));
#pragma omp simd
    for (size_t i = 0; i < task.count; i++) {
        float g = scale * task.gradient[i];
        float mean = settled(keep_1 * task.before[1][i] + take_1 * g);
        float square = settled(keep_2 * task.before[2][i] + take_2 * g * g);
        task.after[0][i] = task.before[0][i] - rate * (mean / (sqrtf(square) + epsilon));
        task.after[1][i] = mean;
        task.after[2][i] = square;
    }
}

INLINE void adagrad(update task, float scale)
{
    float rate = (float)task.rate;
#pragma omp simd
    for (size_t i = 0; i < task.count; i++) {
        float g = scale * task.gradient[i];
        float square = task.before[1][i] + g * g;
        task.after[0][i] = task.before[0][i] - rate * (g / sqrtf(square));
        task.after[1][i] = square;
    }
}

INLINE void adadelta(update task, float scale)
{
    const float epsilon = 1e-8f;
    float keep = (float)task.settings[0], take = (float)(1 - task.settings[0]);
    float rate = (float)task.rate;
#pragma omp simd
    for (size_t i = 0; i < task.count; i++) {
        float g = scale * task.gradient[i];
        float square = settled(keep * task.before[1][i] + take * g * g);
        float change = g * sqrtf((task.before[2][i] + epsilon) / (square + epsilon));
        task.after[0][i] = task.before[0][i] - rate * change;
        task.after[1][i] = square;
        task.after[2][i] = settled(keep * task.before[2][i] + take * change * change);
    }
}

INLINE void rms_prop(update task, float scale)
{
    float keep = (float)task.settings[0], take = (float)(1 - task.settings[0]);
    float momentum = (float)task.settings[1], epsilon = (float)task.settings[2];
    float rate = (float)task.rate;
#pragma omp simd
    for (size_t i = 0; i < task.count; i++) {
        float g = scale * task.gradient[i];
        float square = settled(keep * task.before[1][i] + take * g * g);
        float velocity =
            settled(momentum * task.before[2][i] + rate * (g / sqrtf(square + epsilon)));
        task.after[0][i] = task.before[0][i] - velocity;
        task.after[1][i] = square;
        task.after[2][i] = velocity;
    }
}

/* What brings the gradient's norm within the limit. In doubles, no square overflows. */
INLINE float clipping_scale(update task)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < task.whole_count; i++)
        sum += (double)task.whole_gradient[i] * task.whole_gradient[i];
    double norm = sqrt(sum);
    return norm <= task.limit ? 1 : (float)(task.limit / norm);
}

INLINE void apply(const update *task)
{
    float scale = task->limit > 0 ? clipping_scale(*task) : 1;
    switch (task->rule) {
    case GRADIENT_DESCENT:
        gradient_descent(*task, scale);
        break;
    case SGD:
        sgd(*task, scale);
        break;
    case ADAM:
        adam(*task, scale);
        break;
    case ADAGRAD:
        adagrad(*task, scale);
        break;
    case ADADELTA:
        adadelta(*task, scale);
        break;
    case RMS_PROP:
        rms_prop(*task, scale);
        break;
    }
}

static void apply_baseline(const update *task)
{
    apply(task);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void apply_avx2(const update *task)
{
    apply(task);
}

__attribute__((target("avx512f"))) static void apply_avx512(const update *task)
{
    apply(task);
}
#endif

const updater *choose_updater(bool reference)
{
    static const updater baseline = {apply_baseline};
    if (reference)
        return &baseline;
#ifdef __x86_64__
    static const updater avx2 = {apply_avx2}, avx512 = {apply_avx512};
    if (__builtin_cpu_supports("avx512f"))
        return &avx512;
    if (__builtin_cpu_supports("avx2"))
        return &avx2;
#endif
    return &baseline;
}
