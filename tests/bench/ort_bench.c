/* Times ONNX Runtime as cgraph-run --bench times cgraph: one thread, tensors made in advance, and
 * each sample the mean of calls that last 100 us together. All graph optimisations are on.
 *
 *     ort_bench MODEL.onnx BATCH SECONDS
 *
 * Every dynamic dimension becomes BATCH. With 0 seconds it prints a line after the first result and
 * waits for the end of its input, so that its start-up can be measured from outside. */
#include <onnxruntime_c_api.h>

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define WARM_UP_NS 5e7
#define SAMPLE_NS 1e5

enum {
    MAX_TENSORS = 256,
    MAX_RANK = 8
};

typedef struct tensors {
    size_t count;
    const char *names[MAX_TENSORS];
    OrtValue *values[MAX_TENSORS];
} tensors;

/* Lives until the process ends. */
typedef struct policy {
    OrtSession *session;
    OrtAllocator *allocator;
    tensors inputs, outputs;
} policy;

static const OrtApi *ort;

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "ort_bench: %s\n", message);
    exit(1);
}

static void check(const OrtStatus *status)
{
    if (status)
        fail(ort->GetErrorMessage(status));
}

/* Floats are spread over ±1. Other types stay zero, which suits any table of ids. */
static OrtValue *make_input(const policy *self, size_t index, int64_t batch)
{
    OrtTypeInfo *info;
    const OrtTensorTypeAndShapeInfo *tensor;
    check(ort->SessionGetInputTypeInfo(self->session, index, &info));
    check(ort->CastTypeInfoToTensorInfo(info, &tensor));
    if (!tensor)
        fail("an input is not a tensor");

    ONNXTensorElementDataType type;
    int64_t sizes[MAX_RANK];
    size_t rank;
    check(ort->GetTensorElementType(tensor, &type));
    check(ort->GetDimensionsCount(tensor, &rank));
    if (rank > MAX_RANK || type == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING)
        fail("an input holds strings or has more than 8 dimensions");
    check(ort->GetDimensions(tensor, sizes, rank));
    ort->ReleaseTypeInfo(info);
    for (size_t axis = 0; axis < rank; axis++)
        sizes[axis] = sizes[axis] < 0 ? batch : sizes[axis];

    OrtValue *value;
    void *data;
    size_t bytes;
    check(ort->CreateTensorAsOrtValue(self->allocator, sizes, rank, type, &value));
    check(ort->GetTensorMutableData(value, &data));
    check(ort->GetTensorSizeInBytes(value, &bytes));
    memset(data, 0, bytes);
    if (type == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT)
        for (size_t i = 0; i < bytes / sizeof(float); i++)
            ((float *)data)[i] = (float)(2 * drand48() - 1);
    return value;
}

static void open_session(policy *self, const char *file)
{
    OrtEnv *environment;
    OrtSessionOptions *options;
    check(ort->CreateEnv(ORT_LOGGING_LEVEL_ERROR, "ort_bench", &environment));
    check(ort->CreateSessionOptions(&options));
    check(ort->SetIntraOpNumThreads(options, 1));
    check(ort->SetInterOpNumThreads(options, 1));
    check(ort->SetSessionGraphOptimizationLevel(options, ORT_ENABLE_ALL));
    check(ort->CreateSession(environment, file, options, &self->session));
    check(ort->GetAllocatorWithDefaultOptions(&self->allocator));
}

static void bind_tensors(policy *self, int64_t batch)
{
    check(ort->SessionGetInputCount(self->session, &self->inputs.count));
    check(ort->SessionGetOutputCount(self->session, &self->outputs.count));
    if (self->inputs.count > MAX_TENSORS || self->outputs.count > MAX_TENSORS)
        fail("the model has more than 256 inputs or outputs");
    char *name;
    for (size_t i = 0; i < self->inputs.count; i++) {
        check(ort->SessionGetInputName(self->session, i, self->allocator, &name));
        self->inputs.names[i] = name;
        self->inputs.values[i] = make_input(self, i, batch);
    }
    for (size_t i = 0; i < self->outputs.count; i++) {
        check(ort->SessionGetOutputName(self->session, i, self->allocator, &name));
        self->outputs.names[i] = name;
    }
}

/* The first call makes the outputs, and later ones write into them. */
static void run(policy *self)
{
    check(ort->Run(self->session, NULL, self->inputs.names,
                   (const OrtValue *const *)self->inputs.values, self->inputs.count,
                   self->outputs.names, self->outputs.count, self->outputs.values));
}

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double least_ns(policy *self, double seconds)
{
    double start = now_ns(), count = 0;
    do {
        run(self);
        count++;
    } while (now_ns() - start < WARM_UP_NS);
    size_t calls = 1 + (size_t)(SAMPLE_NS * count / (now_ns() - start));

    double end = now_ns() + seconds * 1e9, least = INFINITY;
    do {
        start = now_ns();
        for (size_t i = 0; i < calls; i++)
            run(self);
        least = fmin(least, (now_ns() - start) / (double)calls);
    } while (now_ns() < end);
    return least;
}

int main(int argc, char **argv)
{
    int64_t batch = argc == 4 ? strtoll(argv[2], NULL, 10) : 0;
    if (batch < 1)
        fail("usage: ort_bench MODEL.onnx BATCH SECONDS");
    double seconds = strtod(argv[3], NULL);
    ort = OrtGetApiBase()->GetApi(ORT_API_VERSION);
    if (!ort)
        fail("the library is older than its header");

    policy self = {0};
    open_session(&self, argv[1]);
    bind_tensors(&self, batch);
    run(&self);
    if (seconds > 0) {
        printf("{\"min_ns\": %.1f}\n", least_ns(&self, seconds));
        return 0;
    }
    puts("{}");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return 0;
}
