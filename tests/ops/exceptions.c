/* A host may trap floating-point exceptions. So no op of any plugin, nor its gradient, raises one
 * on the way to a finite result. Each op's examples are tried at other sizes and magnitudes. */
#include "step.h"

#include <fenv.h>
#include <math.h>

static const size_t sizes[] = {0, 1, 5, 19}; /* 0 for those of the example */
static const char *const ranges[] = {"'centre': 0, 'spread': 1", "'centre': 2, 'spread': 0.1",
                                     "'centre': 0, 'spread': 200", "'centre': -1000, 'spread': 1"};

#define FORMAT(...) cgr_format(arena, &error, __VA_ARGS__)

static bool is_finite(const cgr_nest *nest)
{
    const cgr_shape *shape = cgr_tensor_shape(nest);
    bool finite = true;
    for (size_t i = 0; !shape && i < cgr_nest_size(nest); i++)
        finite &= is_finite(cgr_nest_item(nest, i));
    for (size_t i = 0; shape && cgr_dtype_is_float(shape->dtype) && i < cgr_shape_count(shape); i++)
        finite &= isfinite(cgr_tensor_number(nest, i)) != 0;
    return finite;
}

/* NULL if the op refuses the use, or if the result is not finite. */
static const cgr_nest *try_use(const cgr_op *op, const char *use, bool reference, bool backward)
{
    feclearexcept(FE_ALL_EXCEPT);
    const cgr_nest *result = (backward ? run_gradient : run_step)(op->name, use, reference);
    int raised = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    if (!result || !is_finite(result))
        return NULL;
    ck_assert_msg(!raised, "%s%s%s raises %#x on %s", backward ? "the gradient of " : "", op->name,
                  reference ? ", as the reference," : "", (unsigned)raised, use);
    return result;
}

/* The last size of the first input that is drawn at random gives way to `size`, wherever it is. */
static const char *resized_inputs(const cgr_nest *inputs, size_t size)
{
    const char *text = "";
    int64_t old = 0;
    for (size_t i = 0; i < cgr_nest_size(inputs); i++) {
        const cgr_nest *input = cgr_nest_item(inputs, i);
        size_t rank = cgr_nest_size(input);
        text = FORMAT("%s%s", text, i ? ", " : "");
        if (!size || !rank || cgr_nest_kind(input) != CGR_KIND_LIST) {
            text = FORMAT("%s%s", text, printed(input, 0));
            continue;
        }
        old = old ? old : cgr_nest_integer(cgr_nest_item(input, rank - 1));
        for (size_t axis = 0; axis < rank; axis++) {
            int64_t own = cgr_nest_integer(cgr_nest_item(input, axis));
            text = FORMAT("%s%s%zu%s", text, axis ? ", " : "[", own == old ? size : (size_t)own,
                          axis + 1 == rank ? "]" : "");
        }
    }
    return text;
}

/* Returns how many uses gave a finite result. */
static size_t try_example(const cgr_op *op, const cgr_nest *example, const char *range,
                          bool reference)
{
    const cgr_nest *attributes = cgr_nest_get(example, "attributes");
    size_t tried = 0;
    for (size_t i = 0; i < CGR_COUNT(sizes); i++) {
        const char *fields = FORMAT("'inputs': [%s], 'attributes': %s, %s",
                                    resized_inputs(cgr_nest_get(example, "inputs"), sizes[i]),
                                    attributes ? printed(attributes, 0) : "[]", range);
        const cgr_nest *result = try_use(op, FORMAT("{%s}", fields), reference, false);
        tried += result != NULL;
        const cgr_shape *first =
            cgr_tensor_shape(result && op->outputs > 1 ? cgr_nest_item(result, 0) : result);
        if (first && op->gradient && first->dtype == CGR_FLOAT32)
            try_use(op, FORMAT("{%s, 'dy': [%zu]}", fields, cgr_shape_count(first)), reference,
                    true);
    }
    return tried;
}

/* For an op without `infer`, whose inputs all have one shape. */
static const char *plain_example(const cgr_op *op)
{
    const char *inputs = "[3, 7]";
    for (size_t i = 1; i < cgr_names_count(op->inputs); i++)
        inputs = FORMAT("%s, [3, 7]", inputs);
    return FORMAT("{'inputs': [%s]}", inputs);
}

static void try_op(const cgr_op *op, bool reference)
{
    const char *const plain[] = {plain_example(op), NULL};
    size_t tried = 0;
    for (const char *const *use = op->examples ? op->examples : plain; *use; use++)
        for (size_t i = 0; i < CGR_COUNT(ranges); i++)
            tried += try_example(op, parsed(*use), ranges[i], reference);
    ck_assert_msg(tried > 0, "%s gave no finite result: %s", op->name, error.message);
}

PROPERTY(no_op_raises_an_exception_for_a_finite_result, 2)
{
    const cgr_plugin *plugin;
    for (size_t i = 0; (plugin = cgr_registry_plugin(test_registry(), i)); i++)
        for (const cgr_op *const *op = plugin->ops; *op; op++)
            try_op(*op, seed);
}
