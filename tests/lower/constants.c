/* Constants and their packed copies: held once, counted, and untouched until they are known to fit.
 */
#include "support/model.h"

#include <cgraph/plugin.h>

#include <stdlib.h>

enum {
    SIDE = 512,
    LAYERS = 8,
    WEIGHTS = SIDE * SIDE * sizeof(float), /* bytes in each layer */
    HEADER = 16
};

static struct {
    size_t live, peak, requests, failing;
} heap;

static void *allocate(void *user, size_t bytes)
{
    (void)user;
    char *memory = ++heap.requests == heap.failing ? NULL : malloc(HEADER + bytes);
    if (!memory)
        return NULL;
    memcpy(memory, &bytes, sizeof bytes);
    heap.live += bytes;
    heap.peak = heap.live > heap.peak ? heap.live : heap.peak;
    return memory + HEADER;
}

static void deallocate(void *user, void *memory)
{
    (void)user;
    heap.live -= *(size_t *)((char *)memory - HEADER);
    free((char *)memory - HEADER);
}

static size_t doublings;

static cgr_status run_double(const cgr_step *step)
{
    doublings++;
    for (size_t i = 0; i < step->count; i++)
        ((float *)step->outputs[0])[i] = 2 * ((const float *)step->inputs[0])[i];
    return CGR_OK;
}

/* Identities that lie one byte off, as in a file. */
static cgr_status create(cgr_load *load)
{
    size_t side = cgr_get_size(load->options, "side");
    const cgr_tensor **kernels = cgr_alloc(load->arena, LAYERS, sizeof *kernels, load->error);
    for (size_t layer = 0; kernels && layer < LAYERS; layer++) {
        char *bytes = cgr_alloc(load->arena, side * side + 1, sizeof(float), load->error);
        for (size_t i = 0; bytes && i < side; i++)
            memcpy(bytes + 1 + i * (side + 1) * sizeof(float), &(float){1}, sizeof(float));
        kernels[layer] =
            cgr_tensor_wrap(load->arena, &CGR_SHAPE(side, side), bytes + 1, load->error);
    }
    load->instance = kernels;
    return kernels ? CGR_OK : CGR_ERROR_MEMORY;
}

/* Every other kernel is doubled twice. With "grow", the last is also repeated for each row. */
static const cgr_nest *apply(cgr_call *call)
{
    const cgr_tensor *const *kernels = call->instance;
    const cgr_tensor *x = call->arguments[0], *kernel = NULL;
    double rows = (double)cgr_tensor_shape(x)->dims[0], side = (double)cgr_tensor_shape(x)->dims[1];
    for (size_t layer = 0; layer < LAYERS; layer++) {
        kernel = cgr_constant(call, "kernel", kernels[layer]);
        if (layer % 2)
            kernel = cgr_unary(call, "double", cgr_unary(call, "double", kernel));
        if (layer == 1 && cgr_get_flag(call->options, "peek")) {
            const cgr_tensor *known = cgr_evaluate(call, kernel);
            ck_assert(!known || (!cgr_tensor_data(kernel) && cgr_tensor_number(known, 0) == 4));
        }
        x = cgr_emit(call, "dense", CGR_INPUTS(x, kernel), CGR_NO_ATTRIBUTES);
    }
    if (!cgr_get_flag(call->options, "grow"))
        return x;
    kernel = cgr_reshape(call, kernel, &CGR_SHAPE(1, (size_t)(side * side)));
    kernel = cgr_emit(call, "expand", CGR_INPUTS(kernel), CGR_ATTRIBUTES(rows, side * side));
    return cgr_emit(call, "concat", CGR_INPUTS(x, kernel), CGR_ATTRIBUTES(1));
}

static const cgr_nest *divide_by_zero(cgr_call *call)
{
    const cgr_shape pair = {.dtype = CGR_INT32, .rank = 1, .dims = {2}};
    const cgr_tensor *zeros = cgr_tensor_new(call->arena, &pair, NULL, call->error);
    const cgr_tensor *zero = cgr_constant(call, NULL, zeros);
    call->label = "the doomed part";
    return cgr_emit(call, "divide", CGR_INPUTS(zero, zero), CGR_NO_ATTRIBUTES);
}

static const cgr_op double_op = CGR_OP("double", .run = run_double);
static const cgr_type tower_type =
    CGR_TYPE("tower", .create = create, .methods = CGR_LAYER(apply),
             .options = CGR_OPTIONS(CGR_OPTION("side", CGR_OPTION_SIZE, "512", ""),
                                    CGR_OPTION("peek", CGR_OPTION_FLAG, "false", ""),
                                    CGR_OPTION("grow", CGR_OPTION_FLAG, "false", "")));
static const cgr_type doomed_type = CGR_TYPE("doomed", .methods = CGR_LAYER(divide_by_zero));
CGR_PLUGIN(tower, .types = CGR_TYPES(&tower_type, &doomed_type), .ops = CGR_OPS(&double_op));

static cgr_model *load(const char *spec, size_t limit, size_t block_size)
{
    cgr_registry *registry =
        cgr_registry_new(CGR_SIZED(cgr_config, .allocate = allocate, .deallocate = deallocate,
                                   .max_memory = limit, .block_size = block_size),
                         &error);
    assert_ok(cgr_registry_search(registry, NULL, NULL, NULL, &error));
    assert_ok(cgr_registry_add(registry, &cgr_plugin_tower, &error));
    cgr_model *model = cgr_model_new(registry, parsed(spec), &error);
    cgr_registry_release(registry);
    assert_made(model);
    return model;
}

static cgr_program *build(cgr_model *model, size_t batch, size_t side)
{
    cgr_shape shape = CGR_SHAPE(batch, side);
    const cgr_tensor *input = cgr_tensor_wrap(arena, &shape, NULL, &error);
    return cgr_program_new(model, CGR_SIZED(cgr_trace, .input = input), &error);
}

static void assert_multiplies_by_256(cgr_program *program, size_t count)
{
    assert_made(program);
    cgr_session *session = cgr_session_new(program, &error);
    float *x = cgr_session_input(session, "", CGR_FLOAT32, count, &error);
    x[count - 1] = 1;
    assert_ok(cgr_session_run(session, &error));
    const float *y = cgr_session_output(session, "", CGR_FLOAT32, count, &error);
    ck_assert_float_eq(y[count - 1], 256);
    cgr_session_release(session);
}

PROPERTY(programs_share_one_packed_copy_whether_or_not_the_earlier_ones_live, 2)
{
    cgr_model *model = load("'tower'", 0, 0);
    cgr_program *programs[8] = {0};
    for (size_t i = 0; i < CGR_COUNT(programs); i++) {
        cgr_program *program = build(model, i + 1, SIDE);
        assert_multiplies_by_256(program, (i + 1) * SIDE);
        if (seed)
            cgr_program_release(program);
        else
            programs[i] = program;
    }
    ck_assert_uint_eq(doublings, LAYERS);
    ck_assert_uint_lt(heap.peak, (2 * LAYERS + 2) * WEIGHTS);
    ck_assert_uint_lt(heap.live, (2 * LAYERS + 1) * WEIGHTS);
    cgr_model_release(model);
    for (size_t i = 0; i < CGR_COUNT(programs); i++)
        cgr_program_release(programs[i]);
    ck_assert_uint_eq(heap.live, 0);
}

TEST(constants_that_follow_the_batch_size_do_not_pile_up)
{
    cgr_model *model = load("{'type': 'tower', 'side': 64, 'grow': true}", 2 << 20, 0);
    for (size_t batch = 1; batch <= 30; batch++) {
        cgr_program *program = build(model, batch, 64);
        assert_made(program);
        cgr_program_release(program);
    }
    cgr_model_release(model);
}

/* Each batch size takes about 0.6 MiB of constants, and as much in buffers. */
TEST(constants_that_no_program_uses_make_room)
{
    cgr_model *model = load("{'type': 'tower', 'side': 64, 'grow': true}", 3 << 19, 0);
    cgr_program *first = build(model, 36, 64);
    assert_made(first);
    ck_assert_ptr_null(build(model, 37, 64));
    ck_assert_int_eq(error.status, CGR_ERROR_LIMIT);
    cgr_program_release(first);
    cgr_program *second = build(model, 37, 64);
    assert_made(second);
    cgr_program_release(second);
    cgr_model_release(model);
}

TEST(packed_copies_past_the_limit_are_refused_before_any_is_made)
{
    cgr_model *model = load("'tower'", (LAYERS - 1) * (size_t)WEIGHTS, 0);
    size_t before = heap.peak;
    ck_assert_ptr_null(build(model, 1, SIDE));
    ck_assert_int_eq(error.status, CGR_ERROR_LIMIT);
    ck_assert_uint_eq(doublings, 0);
    ck_assert_uint_lt(heap.peak - before, WEIGHTS / 2);
    cgr_model_release(model);
}

TEST(a_failed_allocation_leaves_the_model_as_it_was)
{
    cgr_model *model = load("{'type': 'tower', 'side': 3, 'peek': true}", 0, 1);
    size_t before = heap.live;
    cgr_program *program = NULL;
    for (size_t allowed = 1; !program; allowed++) {
        ck_assert_uint_eq(heap.live, before);
        heap.failing = heap.requests + allowed;
        program = build(model, 1, 3);
        ck_assert_msg(program || error.status == CGR_ERROR_MEMORY, "%s", error.message);
    }
    heap.failing = 0;
    assert_multiplies_by_256(program, 3);
    cgr_program_release(program);
    cgr_model_release(model);
}

TEST(a_deferred_step_that_fails_is_named_by_its_label)
{
    cgr_model *model = load("['doomed']", 0, 0);
    ck_assert_ptr_null(build(model, 1, 1));
    assert_says("doomed (doomed): the doomed part: ", "divided by zero");
    cgr_model_release(model);
}
