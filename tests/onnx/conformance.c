/* ONNX's own operator tests, read where Debian's libonnx-testdata installs them, or from the folder
 * that CGRAPH_ONNX_CASES names. Every input but the first becomes a constant. Each case must be
 * right, or be refused for one of the reasons below. */
#include "build.h"

#include <cgraph/file.h>

#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* How many pass in version 1.12 of the data. */
enum {
    OPERATOR_CASES = 698,
    PYTORCH_CASES = 59
};

/* ONNX's numbers for dtypes. */
enum {
    FLOAT32 = 1,
    UINT16 = 4,
    FLOAT16 = 10,
    BFLOAT16 = 16
};

typedef enum verdict {
    PASSED,
    FAILED,
    OTHER_OPERATOR,
    OTHER_DTYPE,
    OTHER_MODE,
    OLD_OPSET,
    VERDICTS
} verdict;

/* Words of an error, and what a case that gets it is counted under. */
static const struct {
    const char *words;
    verdict reason;
} refusals[] = {
    {"unsupported operator", OTHER_OPERATOR},
    {"names no opset", OTHER_OPERATOR},
    {"dtype float8", OTHER_DTYPE},
    {"dtype float4", OTHER_DTYPE},
    {"one and two dimensions", OTHER_MODE},
    {"mode \"cubic\"", OTHER_MODE},
    {"training_mode", OTHER_MODE},
    {"\"output_mean\", is not supported", OTHER_MODE},
};

/* Words in the names of cases that cannot agree closely, and what an element may be off by. */
static const struct {
    const char *words;
    double tolerance;
} rough_cases[] = {
    /* These draw at random, so only shapes count. */
    {"bernoulli", HUGE_VAL},
    {"training_dropout/", HUGE_VAL},
    {"training_dropout_mask", HUGE_VAL},
    {"training_dropout_default", HUGE_VAL},

    /* These were computed with four decimals of π, or stored with four. */
    {"window_expanded", 1e-4},
    {"window_symmetric_expanded", 1e-4},
    {"averagepool_2d_ceil_last_window", 1e-4},
};

static const char *data_folder(void)
{
    const char *chosen = getenv("CGRAPH_ONNX_CASES");
    return chosen ? chosen : "/usr/share/libonnx-testdata/data";
}

__attribute__((constructor)) static void skip_without_data(void)
{
    if (!getenv("CGRAPH_ONNX_CASES") && access(data_folder(), R_OK) != 0) {
        puts("libonnx-testdata is not installed");
        exit(77);
    }
}

static void *allocate(void *user, size_t bytes)
{
    return cgr_alloc(user, bytes, 1, &error);
}

static void keep(void *user, void *memory)
{
    (void)user, (void)memory;
}

static void *unpack(const ProtobufCMessageDescriptor *kind, const char *path)
{
    cgr_string content;
    assert_ok(cgr_file_read(arena, path, SIZE_MAX / 2, &content, &error));
    return protobuf_c_message_unpack(kind, &(ProtobufCAllocator){allocate, keep, arena},
                                     content.size, (const uint8_t *)content.bytes);
}

static Onnx__Tensor *case_tensor(const char *folder, const char *side, size_t index)
{
    return unpack(&onnx__tensor__descriptor,
                  FORMAT("%stest_data_set_0/%s_%zu.pb", folder, side, index));
}

/* As a host sees it, which is as the result of a graph without nodes. NULL for a refused dtype. */
static const cgr_tensor *tensor_of(Onnx__Tensor message)
{
    Onnx__Model *model = graph_message("{'opset': 26, 'constants': {'y': 0}}");
    message.name = model->graph->initializers[0]->name;
    model->graph->initializers[0] = &message;
    cgr_session *session =
        open_session(load_spec(model_spec(model, "")), CGR_SIZED(cgr_trace, .input = parsed("{}")));
    if (!session)
        return NULL;
    assert_ok(cgr_session_run(session, &error));
    const cgr_tensor *result = cgr_nest_item(cgr_session_outputs(session), 0);
    return cgr_tensor_new(arena, cgr_tensor_shape(result), cgr_tensor_data(result), &error);
}

static bool are_tensors(size_t count, Onnx__Port *const *ports)
{
    for (size_t i = 0; i < count; i++) {
        const Onnx__Type__Tensor *type = ports[i]->type->tensor;
        Onnx__Tensor empty = ONNX__TENSOR__INIT;
        empty.has_dtype = true;
        empty.dtype = type ? type->dtype : 0;
        empty.n_dims = 1;
        empty.dims = &(int64_t){0};
        if (empty.dtype != FLOAT32 && !tensor_of(empty))
            return false;
    }
    return true;
}

static bool is_initializer(const Onnx__Graph *graph, const char *name)
{
    for (size_t i = 0; i < graph->n_initializers; i++)
        if (strcmp(graph->initializers[i]->name, name) == 0)
            return true;
    return false;
}

/* Returns the first input, unless `all` become constants. */
static const cgr_tensor *freeze_inputs(const char *folder, Onnx__Graph *graph, bool all)
{
    Onnx__Tensor **constants =
        cgr_alloc(arena, graph->n_initializers + graph->n_inputs, sizeof *constants, &error);
    for (size_t i = 0; i < graph->n_initializers; i++)
        constants[i] = graph->initializers[i];
    graph->initializers = constants;
    const cgr_tensor *first = NULL;
    for (size_t i = 0, given = 0; i < graph->n_inputs; i++) {
        if (is_initializer(graph, graph->inputs[i]->name))
            continue;
        Onnx__Tensor *input = case_tensor(folder, "input", given++);
        input->name = graph->inputs[i]->name;
        if (first || all)
            constants[graph->n_initializers++] = input;
        else
            assert_made(first = tensor_of(*input));
    }
    size_t kept = 0;
    for (size_t i = 0; i < graph->n_inputs; i++)
        if (!is_initializer(graph, graph->inputs[i]->name))
            graph->inputs[kept++] = graph->inputs[i];
    graph->n_inputs = kept;
    return first;
}

/* What an element may be off by, where is_close asks too much; else 0. */
static double tolerance_of(const char *folder, const Onnx__Tensor *expected)
{
    for (size_t i = 0; i < CGR_COUNT(rough_cases); i++)
        if (strstr(folder, rough_cases[i].words))
            return rough_cases[i].tolerance;
    if (expected->dtype == BFLOAT16)
        return 0x1p-6;
    return expected->dtype == FLOAT16 ? 0x1p-9 : 0;
}

static bool is_right(const char *folder, size_t index, const cgr_tensor *got)
{
    const Onnx__Tensor *message = case_tensor(folder, "output", index);
    const cgr_tensor *expected = tensor_of(*message);
    double tolerance = tolerance_of(folder, message);
    if (is_close(got, expected))
        return true;
    bool near = tolerance > 0 && got && expected &&
                cgr_shape_equal(cgr_tensor_shape(got), cgr_tensor_shape(expected));
    for (size_t i = 0; near && i < cgr_shape_count(cgr_tensor_shape(got)); i++) {
        double a = cgr_tensor_number(got, i), b = cgr_tensor_number(expected, i);
        near = a == b || (isnan(a) && isnan(b)) ||
               (isfinite(b) && fabs(a - b) <= tolerance * (1 + fabs(b)));
    }
    return near;
}

typedef enum outcome {
    RIGHT,
    REFUSED,
    WRONG
} outcome;

static outcome run_case(const char *folder, Onnx__Model *message, bool all_constant)
{
    const cgr_tensor *first = freeze_inputs(folder, message->graph, all_constant);
    cgr_model *model =
        load_spec(FORMAT("{'type': 'onnx', 'file': '%s'}", write_model("case.onnx", message)));
    if (!model)
        return REFUSED;
    const cgr_nest *input =
        cgr_space_read(arena, cgr_model_space(model, NULL), first ? first : parsed("{}"), &error);
    for (int reference = 0; input && reference < 2; reference++) {
        cgr_session *session =
            open_session(model, CGR_SIZED(cgr_trace, .input = input, .reference = reference));
        if (!session)
            return reference ? WRONG : REFUSED;
        if (cgr_session_feed(session, input, &error) || cgr_session_run(session, &error))
            return WRONG;
        for (size_t i = 0; i < message->graph->n_outputs; i++)
            if (!is_right(
                    folder, i,
                    cgr_nest_get(cgr_session_outputs(session), message->graph->outputs[i]->name)))
                return WRONG;
    }
    return input ? RIGHT : WRONG;
}

/* A case whose first input decides a shape gets a second try, with `all_constant`. */
static verdict judge(const char *folder, bool all_constant)
{
    Onnx__Model *model = unpack(&onnx__model__descriptor, FORMAT("%smodel.onnx", folder));
    const Onnx__Graph *graph = model->graph;
    if (!are_tensors(graph->n_inputs, graph->inputs) ||
        !are_tensors(graph->n_outputs, graph->outputs))
        return OTHER_DTYPE;

    /* Old cases give bfloat16 as uint16, and truncate where the specification rounds. */
    if (strstr(folder, "BFLOAT16") && (case_tensor(folder, "input", 0)->dtype == UINT16 ||
                                       case_tensor(folder, "output", 0)->dtype == UINT16))
        return OTHER_DTYPE;

    /* A case names the opset that last changed its operator, which may hold in later ones too. */
    bool old = model->opsets[0]->version < 7;
    if (old)
        model->opsets[0]->version = 7;
    outcome found = run_case(folder, model, all_constant);
    if (found != REFUSED)
        return found == RIGHT ? PASSED : FAILED;
    for (size_t i = 0; i < CGR_COUNT(refusals); i++)
        if (strstr(error.message, refusals[i].words))
            return refusals[i].reason;
    if (old)
        return OLD_OPSET;
    bool unknown = strstr(error.message, "constant") || strstr(error.message, "while building");
    return unknown && !all_constant ? judge(folder, true) : FAILED;
}

static void run_set(const char *name, size_t expected)
{
    glob_t folders;
    ck_assert_int_eq(glob(FORMAT("%s/%s/test_*/", data_folder(), name), 0, NULL, &folders), 0);
    size_t counts[VERDICTS] = {0};
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        verdict found = judge(folders.gl_pathv[i], false);
        counts[found]++;
        if (found == FAILED)
            printf("%s: %.400s\n", folders.gl_pathv[i], error.message);
    }
    globfree(&folders);
    printf("%s: %zu pass and %zu fail. Left out: %zu for an operator, %zu for a dtype, %zu for a "
           "mode, %zu for an opset before 7\n",
           name, counts[PASSED], counts[FAILED], counts[OTHER_OPERATOR], counts[OTHER_DTYPE],
           counts[OTHER_MODE], counts[OLD_OPSET]);
    fflush(stdout);
    ck_assert_uint_eq(counts[FAILED], 0);
    ck_assert_uint_ge(counts[PASSED], expected);
}

TEST(the_operator_cases_pass)
{
    run_set("node", OPERATOR_CASES);
}

TEST(the_layers_that_pytorch_exported_pass)
{
    run_set("pytorch-converted", PYTORCH_CASES);
}
