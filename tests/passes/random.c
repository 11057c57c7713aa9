/* Each registered pass alone, and all of them together, against the reference on random graphs. */
#include "support/model.h"
#include "web.h"

#include <math.h>

enum {
    GRAPHS = 40, /* for each seed */
    SEEDS = 6,
    MOST_PASSES = 32
};

typedef struct choice {
    const char *name;
    cgr_registry *registry;
} choice;

static void release_registry(void *registry)
{
    cgr_registry_release(registry);
}

/* All the plugins, with only these passes. */
static choice with_passes(const char *name, const cgr_pass *const *passes)
{
    cgr_registry *registry = cgr_registry_new(NULL, &error);
    assert_ok(cgr_arena_defer(arena, release_registry, registry, &error));
    const cgr_plugin *found;
    for (size_t i = 0; (found = cgr_registry_plugin(test_registry(), i)) != NULL; i++) {
        cgr_plugin plugin = *found;
        plugin.passes = passes ? passes : found->passes;
        assert_ok(cgr_registry_add(registry, &plugin, &error));
    }
    assert_ok(cgr_registry_add(registry, &cgr_plugin_web, &error));
    return (choice){name, registry};
}

static const cgr_pass *const *standard_passes(void)
{
    const cgr_plugin *plugin = cgr_registry_plugin(test_registry(), 0);
    for (size_t i = 1; strcmp(plugin->name, "ops") != 0; i++)
        plugin = cgr_registry_plugin(test_registry(), i);
    return plugin->passes;
}

static cgr_model *web_model(const choice *passes, uint64_t graph)
{
    const char *spec = cgr_format(arena, &error, "{'type': 'web', 'seed': %d}", (int)graph);
    cgr_model *model = cgr_model_new(passes->registry, parsed(spec), &error);
    assert_made(model);
    return model;
}

static const cgr_tensor *input_for(uint64_t graph)
{
    cgr_shape shape = {.rank = 2 + graph % 3, .outer = 1};
    for (size_t axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = 1 + cgr_random_bits(graph, axis) % 4;
    return drawn(graph, shape);
}

static const cgr_nest *outputs(const choice *passes, uint64_t graph, bool reference)
{
    cgr_model *model = web_model(passes, graph);
    const cgr_tensor *input = input_for(graph);
    cgr_session *session =
        open_session(model, CGR_SIZED(cgr_trace, .input = input, .reference = reference));
    cgr_model_release(model);
    ck_assert_msg(session, "graph %d: %s", (int)graph, error.message);
    assert_ok(cgr_session_feed(session, input, &error));
    for (int run = 0; run < 2; run++) /* the first must leave inputs and constants alone */
        assert_ok(cgr_session_run(session, &error));
    return cgr_session_outputs(session);
}

/* The parameters after one step, which has subtracted their gradients. */
static const cgr_nest *trained(const choice *passes, uint64_t graph, bool reference)
{
    cgr_model *model = web_model(passes, graph);
    const cgr_nest *descent = parsed("{'type': 'gradient-descent', 'learning_rate': 1}");
    cgr_trainer *trainer = cgr_trainer_new(
        model, CGR_SIZED(cgr_training, .optimizer = descent, .reference = reference), &error);
    assert_made(trainer);
    cgr_task *task = cgr_trainer_task(trainer, NULL, parsed("'the-result'"), &error);
    ck_assert_msg(task && !cgr_task_step(task, input_for(graph), cgr_none(), NULL, &error),
                  "graph %d: %s", (int)graph, error.message);
    const cgr_nest *parameters = cgr_model_parameters(model, arena, &error);
    cgr_trainer_release(trainer);
    cgr_model_release(model);
    return parameters;
}

/* Sums cancel, so the tolerance follows the largest element. */
static void assert_agree(const cgr_nest *got, const cgr_nest *expected, const char *what)
{
    ck_assert_uint_eq(cgr_nest_size(got), cgr_nest_size(expected));
    for (size_t k = 0; k < cgr_nest_size(got); k++) {
        const cgr_tensor *a = cgr_nest_item(got, k), *b = cgr_nest_item(expected, k);
        const cgr_shape *shape = cgr_tensor_shape(b);
        ck_assert(cgr_shape_equal(cgr_tensor_shape(a), shape));
        ck_assert_uint_eq(cgr_tensor_shape(a)->outer, shape->outer);
        double scale = 1, distance = 0;
        for (size_t i = 0; i < cgr_shape_count(shape); i++) {
            double apart = fabs(cgr_tensor_number(a, i) - cgr_tensor_number(b, i));
            scale = fmax(scale, fabs(cgr_tensor_number(b, i)));
            distance = apart <= distance || isnan(distance) ? distance : apart;
        }
        ck_assert_msg(distance <= 2e-4 * scale, "%s: item %zu is off by %g", what, k, distance);
    }
}

PROPERTY(no_pass_changes_a_result_or_a_gradient, SEEDS)
{
    choice choices[MOST_PASSES] = {with_passes("all", NULL),
                                   with_passes("the core's", CGR_PASSES(NULL))};
    size_t count = 2;
    for (const cgr_pass *const *pass = standard_passes(); *pass; pass++)
        choices[count++] = with_passes((*pass)->name, CGR_PASSES(*pass));
    for (uint64_t graph = seed * GRAPHS; graph < (seed + 1) * GRAPHS; graph++) {
        const cgr_nest *results = outputs(choices, graph, true);
        const cgr_nest *parameters = trained(choices, graph, true);
        for (const choice *each = choices; each < choices + count; each++) {
            const char *what = cgr_format(arena, &error, "graph %d, %s", (int)graph, each->name);
            assert_agree(outputs(each, graph, false), results, what);
            assert_agree(trained(each, graph, false), parameters,
                         cgr_format(arena, &error, "%s, trained", what));
        }
    }
}

typedef struct tally {
    const cgr_pass *pass;
    size_t rewrites;
} tally;

static tally tallies[MOST_PASSES];

/* The standard passes have no data of their own. */
static const cgr_nest *count_rewrite(cgr_call *call, const cgr_node *node)
{
    tally *own = tallies + ((const tally *)call->data - tallies);
    const cgr_nest *given = own->pass->rewrite(call, node);
    own->rewrites += cgr_nest_kind(given) != CGR_KIND_NONE;
    return given;
}

TEST(those_graphs_give_every_pass_work)
{
    cgr_pass counting[MOST_PASSES];
    const cgr_pass *list[MOST_PASSES] = {0};
    for (size_t i = 0; standard_passes()[i]; i++) {
        tallies[i] = (tally){standard_passes()[i], 0};
        counting[i] = *tallies[i].pass;
        counting[i].rewrite = count_rewrite;
        counting[i].data = &tallies[i];
        list[i] = &counting[i];
    }
    choice counted = with_passes("counted", list);
    for (uint64_t graph = 0; graph < (uint64_t)SEEDS * GRAPHS; graph++)
        outputs(&counted, graph, false);
    for (size_t i = 0; list[i]; i++)
        ck_assert_msg(tallies[i].rewrites >= 10, "%s rewrote %zu nodes; give web.c a motif for it",
                      list[i]->name, tallies[i].rewrites);
}
