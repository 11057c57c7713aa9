/* ONNX's own operator tests, read where Debian's libonnx-testdata installs them. Every input but
 * the first becomes a constant. A case outside the supported set must be refused, or else be right.
 */
#include "build.h"

#include <cgraph/file.h>

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#define DATA "/usr/share/libonnx-testdata/data"

static const char operators[] =
    " Abs Add ArgMax AveragePool BatchNormalization Cast Clip Concat Constant ConstantOfShape Conv"
    " Div Elu Equal Erf Exp Expand Flatten Gather GatherElements Gelu Gemm GlobalAveragePool "
    "Greater"
    " GRU Identity LayerNormalization LeakyRelu Less Log LogSoftmax LSTM MatMul Max MaxPool Min Mul"
    " Multinomial Neg OneHot Pow RandomNormalLike ReduceLogSumExp ReduceMax ReduceMean ReduceSum"
    " Relu Reshape Selu Shape Sigmoid Slice Softmax Softplus Split Sqrt Squeeze Sub Tanh Transpose"
    " Unsqueeze Where"
    " ConvTranspose EyeLike GroupNormalization InstanceNormalization LpNormalization Pad Range"
    " RMSNormalization Size Tile Trilu ";

typedef enum scope {
    SUPPORTED,
    OTHER_DTYPE,
    THREE_DIMENSIONS,
    TRAINING,
    OLD_ATTRIBUTE,
    OTHER_OPERATOR,
    SCOPES
} scope;

__attribute__((constructor)) static void skip_without_data(void)
{
    if (access(DATA, R_OK) != 0) {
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

static const cgr_tensor *tensor_of(const Onnx__Tensor *message)
{
    static const cgr_dtype dtypes[] = {
        [1] = CGR_FLOAT32, [2] = CGR_UINT8, [5] = CGR_INT16,   [6] = CGR_INT32,
        [7] = CGR_INT64,   [9] = CGR_BOOL,  [11] = CGR_FLOAT64};
    cgr_shape shape = {.dtype = dtypes[message->dtype], .rank = message->n_dims};
    for (size_t axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = (size_t)message->dims[axis];
    ck_assert_uint_eq(message->raw.len, cgr_shape_bytes(&shape));
    return cgr_tensor_new(arena, &shape, message->raw.data, &error);
}

/* Float32, uint8, int32, int64 and bool. */
static bool have_listed_dtypes(size_t count, Onnx__Port *const *ports)
{
    for (size_t i = 0; i < count; i++) {
        int32_t code = ports[i]->type->tensor ? ports[i]->type->tensor->dtype : 0;
        if (code != 1 && code != 2 && code != 6 && code != 7 && code != 9)
            return false;
    }
    return true;
}

static scope scope_of(const Onnx__Graph *graph)
{
    scope found = SUPPORTED;
    for (size_t i = 0; i < graph->n_nodes; i++) {
        const Onnx__Node *node = graph->nodes[i];
        if (!strstr(operators, FORMAT(" %s ", node->type)))
            return OTHER_OPERATOR;
        if (strcmp(node->type, "ConvTranspose") == 0 &&
            graph->inputs[0]->type->tensor->shape->n_dims > 4)
            found = THREE_DIMENSIONS;
        for (size_t k = 0; k < node->n_attributes; k++) {
            const Onnx__Attribute *attribute = node->attributes[k];
            if (strcmp(attribute->name, "kernel_shape") == 0 && attribute->n_integers > 2)
                found = THREE_DIMENSIONS;
            if (strcmp(attribute->name, "training_mode") == 0)
                found = TRAINING;
            if (strcmp(attribute->name, "broadcast") == 0 ||
                strcmp(attribute->name, "is_test") == 0)
                found = OLD_ATTRIBUTE;
        }
    }
    bool listed = have_listed_dtypes(graph->n_inputs, graph->inputs) &&
                  have_listed_dtypes(graph->n_outputs, graph->outputs);
    return listed ? found : OTHER_DTYPE;
}

static bool is_initializer(const Onnx__Graph *graph, const char *name)
{
    for (size_t i = 0; i < graph->n_initializers; i++)
        if (strcmp(graph->initializers[i]->name, name) == 0)
            return true;
    return false;
}

/* Returns the first input, unless that decides a shape and so becomes a constant too. */
static const Onnx__Tensor *freeze_inputs(const char *folder, Onnx__Graph *graph)
{
    Onnx__Tensor **constants =
        cgr_alloc(arena, graph->n_initializers + graph->n_inputs, sizeof *constants, &error);
    for (size_t i = 0; i < graph->n_initializers; i++)
        constants[i] = graph->initializers[i];
    graph->initializers = constants;
    bool shape = graph->n_nodes &&
                 cgr_names_hold(CGR_NAMES("ConstantOfShape", "Range"), graph->nodes[0]->type);
    const Onnx__Tensor *first = NULL;
    for (size_t i = 0, given = 0; i < graph->n_inputs; i++) {
        if (is_initializer(graph, graph->inputs[i]->name))
            continue;
        Onnx__Tensor *input =
            graph->inputs[i]->type->tensor ? case_tensor(folder, "input", given++) : NULL;
        if (!input)
            continue;
        input->name = graph->inputs[i]->name;
        if (first || shape)
            constants[graph->n_initializers++] = input;
        else
            first = input;
    }
    return first;
}

/* NULL if the model is refused. */
static const cgr_nest *run_case(const Onnx__Model *message, const Onnx__Tensor *first,
                                bool reference)
{
    cgr_model *model = load_spec(model_spec(message, ""));
    if (!model)
        return NULL;
    const cgr_nest *input = first ? tensor_of(first) : parsed("{}");
    input = cgr_space_read(arena, cgr_model_space(model, NULL), input, &error);
    cgr_session *session =
        open_session(model, CGR_SIZED(cgr_trace, .input = input, .reference = reference));
    if (!session || cgr_session_feed(session, input, &error) || cgr_session_run(session, &error))
        return NULL;
    return cgr_session_outputs(session);
}

static bool passes(const char *folder, Onnx__Model *model, bool required)
{
    /* A case names the opset that last changed its operator, which holds in later ones too. */
    if (model->opsets[0]->version < 9)
        model->opsets[0]->version = 9;
    const Onnx__Tensor *first = freeze_inputs(folder, model->graph);
    for (int reference = 0; reference < 2; reference++) {
        const cgr_nest *results = run_case(model, first, reference);
        if (!results)
            return !required;
        for (size_t i = 0; i < model->graph->n_outputs; i++)
            if (!is_close(cgr_nest_get(results, model->graph->outputs[i]->name),
                          tensor_of(case_tensor(folder, "output", i))))
                return false;
    }
    return true;
}

/* `expected` is the count in version 1.12 of the data. */
static void run_set(const char *name, size_t expected)
{
    glob_t folders;
    ck_assert_int_eq(glob(FORMAT(DATA "/%s/test_*/", name), 0, NULL, &folders), 0);
    size_t counts[SCOPES] = {0}, failures = 0;
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        const char *folder = folders.gl_pathv[i];
        Onnx__Model *model = unpack(&onnx__model__descriptor, FORMAT("%smodel.onnx", folder));
        scope found = scope_of(model->graph);
        if (found == OTHER_OPERATOR || passes(folder, model, found == SUPPORTED)) {
            counts[found]++;
        } else {
            printf("%s: %.400s\n", folder, error.message);
            failures++;
        }
    }
    globfree(&folders);
    printf("%s: %zu pass. Left out: %zu for a dtype, %zu in three dimensions, %zu for training, "
           "%zu for an "
           "attribute from before opset 9, %zu for another operator\n",
           name, counts[SUPPORTED], counts[OTHER_DTYPE], counts[THREE_DIMENSIONS], counts[TRAINING],
           counts[OLD_ATTRIBUTE], counts[OTHER_OPERATOR]);
    fflush(stdout);
    ck_assert_uint_eq(failures, 0);
    ck_assert_uint_ge(counts[SUPPORTED], expected);
}

TEST(the_operator_cases_pass)
{
    run_set("node", 381);
}

TEST(the_layers_that_pytorch_exported_pass)
{
    run_set("pytorch-converted", 56);
}
