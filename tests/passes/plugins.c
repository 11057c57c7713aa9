/* The graph that a plugin's pass sees, and what comes of a pass that breaks the rules. */
#include "steps.h"

#include <cgraph/plugin.h>
#include <cgraph/trainer.h>

#define SPEC                                                                                     \
    "{'input_space': {'type': 'float', 'shape': [2]}, 'layers': [{'type': 'dense', 'units': 2, " \
    "'weights_spec': 1}, 'negate', 'softmax']}"

typedef const cgr_nest *rewriter(cgr_call *call, const cgr_node *node);

static const cgr_nest *on_negate(cgr_call *call, const cgr_node *node)
{
    rewriter *const *rewrite = call->data;
    return strcmp(node->op->name, "negate") == 0 ? (*rewrite)(call, node) : cgr_none();
}

static void add_pass(rewriter *rewrite, bool late)
{
    const cgr_pass pass =
        CGR_PASS("meddle", .rewrite = on_negate, .late = late,
                 .data = cgr_duplicate(arena, &rewrite, 1, sizeof rewrite, &error));
    assert_ok(
        cgr_registry_add(test_registry(),
                         CGR_SIZED(cgr_plugin, .abi_major = CGR_ABI_MAJOR, .core = cgr_version,
                                   .name = "meddler", .passes = CGR_PASSES(&pass)),
                         &error));
}

static const cgr_nest *to_exp(cgr_call *call, const cgr_node *node)
{
    cgr_unary(call, "log", node->operands[0]->tensor);
    return cgr_unary(call, "exp", node->operands[0]->tensor);
}

TEST(a_replacement_takes_the_place_and_what_is_unread_goes)
{
    add_pass(to_exp, false);
    assert_steps(SPEC, 1, "dense exp softmax");
}

TEST(the_reference_runs_no_pass)
{
    add_pass(to_exp, false);
    cgr_model *model = load_spec("['negate']");
    for (int reference = 0; reference < 2; reference++) {
        const cgr_nest *input = cgr_space_read(arena, NULL, parsed("[0.0]"), &error);
        cgr_session *session =
            open_session(model, CGR_SIZED(cgr_trace, .input = input, .reference = reference));
        assert_value(run_session(session, "[0.0]"), reference ? "[0]" : "[1]");
    }
}

TEST(a_graph_shows_roles_producers_and_readers)
{
    cgr_program *program = cgr_program_new(load_spec(SPEC), NULL, &error);
    assert_made(program);
    const cgr_graph *graph = cgr_program_graph(program);
    const cgr_node *dense = graph->first, *negate = dense->next, *softmax = negate->next;
    ck_assert_uint_eq(graph->node_count, 3);
    ck_assert_ptr_null(softmax->next);
    ck_assert_str_eq(dense->place, "dense");
    ck_assert_str_eq(cgr_component_type(negate->component)->name, "negate");
    ck_assert_ptr_eq(dense->operands[0], cgr_value_of(graph->inputs));
    ck_assert_int_eq(dense->operands[0]->role, CGR_ROLE_INPUT);
    ck_assert_int_eq(dense->operands[1]->role, CGR_ROLE_PARAMETER);
    ck_assert_str_eq(dense->operands[1]->name, "dense/kernel");
    ck_assert_ptr_eq(negate->operands[0]->producer, dense);
    ck_assert_uint_eq(dense->results[0]->reader_count, 1);
    ck_assert_ptr_eq(dense->results[0]->readers[0], negate);
    ck_assert(softmax->results[0]->kept && !negate->results[0]->kept);
    ck_assert_ptr_eq(softmax->results[0], cgr_value_of(graph->outputs));
    cgr_program_release(program);
}

static const cgr_nest *refuse(cgr_call *call, const cgr_node *node)
{
    return CGR_REFUSE(call, "cannot abide %s", node->op->name);
}

static const cgr_nest *fail_in_silence(cgr_call *call, const cgr_node *node)
{
    (void)call, (void)node;
    return NULL;
}

static const cgr_nest *overlook_a_failure(cgr_call *call, const cgr_node *node)
{
    cgr_unary(call, "no-such-op", node->operands[0]->tensor);
    return cgr_none();
}

static const cgr_nest *change_the_shape(cgr_call *call, const cgr_node *node)
{
    (void)node;
    return cgr_scalar(call, 1);
}

static const cgr_nest *read_itself(cgr_call *call, const cgr_node *node)
{
    return cgr_unary(call, "exp", node->results[0]->tensor);
}

static const cgr_nest *give_a_later_result(cgr_call *call, const cgr_node *node)
{
    (void)call;
    return node->next->results[0]->tensor;
}

static const cgr_nest *give_a_shape_alone(cgr_call *call, const cgr_node *node)
{
    return cgr_tensor_wrap(call->arena, node->outputs, NULL, call->error);
}

static const cgr_nest *ask_for_a_parameter(cgr_call *call, const cgr_node *node)
{
    return cgr_parameter(call, "w", node->outputs, NULL);
}

static const cgr_nest *ask_for_state(cgr_call *call, const cgr_node *node)
{
    return cgr_state(call, "h", node->outputs, 0);
}

static const cgr_nest *call_a_component(cgr_call *call, const cgr_node *node)
{
    return cgr_dispatch(call, node->component, NULL, node->operands[0]->tensor);
}

static const struct {
    rewriter *rewrite;
    const char *reason;
} faults[] = {
    {refuse, "cannot abide negate"},
    {fail_in_silence, "no reason"},
    {overlook_a_failure, "no-such-op"},
    {change_the_shape, "must keep its dtype and sizes"},
    {read_itself, "op negate, which does not come before"},
    {give_a_later_result, "op softmax, which does not come before"},
    {give_a_shape_alone, "no result of a step"},
    {ask_for_a_parameter, "cannot ask for a parameter"},
    {ask_for_state, "cannot ask for state"},
    {call_a_component, "cannot call a component"},
};

PROPERTY(a_faulty_pass_is_named_and_the_model_is_as_it_was, 2 * CGR_COUNT(faults))
{
    add_pass(faults[seed / 2].rewrite, seed % 2);
    cgr_model *model = load_spec(SPEC);
    ck_assert_ptr_null(cgr_program_new(model, NULL, &error));
    ck_assert_int_eq(error.status, CGR_ERROR_BUILD);
    assert_says("spec.json#/layers/1: negate (negate): pass meddle: ", faults[seed / 2].reason);
    assert_value(cgr_model_parameters(model, arena, &error), "{}");
    assert_made(open_session(model, CGR_SIZED(cgr_trace, .reference = true)));
}

static const cgr_nest *to_noise(cgr_call *call, const cgr_node *node)
{
    (void)node;
    return cgr_emit(call, "normal", CGR_INPUTS(cgr_none()), CGR_ATTRIBUTES(2));
}

static const cgr_nest *on_constants(cgr_call *call)
{
    const cgr_tensor *zeros = cgr_tensor_new(call->arena, &CGR_SHAPE(2), NULL, call->error);
    return cgr_unary(call, "exp", cgr_unary(call, "negate", cgr_constant(call, NULL, zeros)));
}

static const cgr_type fixed_type = CGR_TYPE("fixed", .methods = CGR_LAYER(on_constants));
CGR_PLUGIN(fixed, .types = CGR_TYPES(&fixed_type));

TEST(a_constant_must_stay_one)
{
    assert_ok(cgr_registry_add(test_registry(), &cgr_plugin_fixed, &error));
    add_pass(to_noise, false);
    ck_assert_ptr_null(
        cgr_program_new(load_spec("{'type': 'fixed', 'input_space': 'float'}"), NULL, &error));
    assert_says("pass meddle: ", "must stay a constant");
}

static const cgr_nest *to_inner_op(cgr_call *call, const cgr_node *node)
{
    const cgr_tensor *x = node->operands[0]->tensor;
    return cgr_binary(call, "softmax_gradient", x, x);
}

TEST(a_pass_that_leaves_training_no_gradient_is_named)
{
    add_pass(to_inner_op, false);
    cgr_trainer *trainer = cgr_trainer_new(
        load_spec(SPEC),
        CGR_SIZED(cgr_training, .optimizer = parsed("{'type': 'sgd', 'learning_rate': 1}")),
        &error);
    assert_made(trainer);
    cgr_task *task = cgr_trainer_task(trainer, NULL, parsed("'mse'"), &error);
    const cgr_nest *rows = cgr_space_read(arena, NULL, parsed("[[1.0, 2.0]]"), &error);
    ck_assert_int_eq(cgr_task_prepare(task, rows, rows, &error), CGR_ERROR_BUILD);
    assert_says("pass meddle: op softmax_gradient has no gradient");
    cgr_trainer_release(trainer);
}

TEST(a_pass_needs_its_function)
{
    const cgr_pass pass = CGR_PASS("idle", .late = true);
    const cgr_plugin *plugin =
        CGR_SIZED(cgr_plugin, .abi_major = CGR_ABI_MAJOR, .core = cgr_version, .name = "idler",
                  .passes = CGR_PASSES(&pass));
    ck_assert_int_eq(cgr_registry_add(test_registry(), plugin, &error), CGR_ERROR_PLUGIN);
    assert_says("pass idle", "rewrite");
}

static cgr_status run_nothing(const cgr_step *step)
{
    return CGR_FAIL(step->error, CGR_ERROR_RUN, "this is not the standard op");
}

TEST(a_pass_emits_its_own_op_though_another_plugin_has_taken_the_name)
{
    const cgr_op namesake = CGR_OP("elements", .run = run_nothing);
    cgr_registry *registry = cgr_registry_new(NULL, &error);
    assert_ok(
        cgr_registry_add(registry,
                         CGR_SIZED(cgr_plugin, .abi_major = CGR_ABI_MAJOR, .core = cgr_version,
                                   .name = "early", .ops = CGR_OPS(&namesake)),
                         &error));
    assert_ok(cgr_registry_search(registry, NULL, NULL, NULL, &error));
    cgr_model *model = cgr_model_new(registry, parsed("['abs', 'negate']"), &error);
    assert_value(run_method(model, NULL, "[[1.5, -2]]"), "[[-1.5, -2]]");
    cgr_model_release(model);
    cgr_registry_release(registry);
}
