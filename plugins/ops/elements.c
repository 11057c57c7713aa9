/* The op elements, which does the work of several element-wise steps in one. */
#include "formula.h"

/* A row here is all that the passes and the op need to take in a further op. */
const term_kind term_kinds[] = {
    {&add_op, TERM_PAIR, 0},
    {&subtract_op, TERM_PAIR, 0},
    {&multiply_op, TERM_PAIR, 0},
    {&divide_op, TERM_PAIR, 0},
    {&minimum_op, TERM_PAIR, 0},
    {&maximum_op, TERM_PAIR, 0},
    {&power_op, TERM_PAIR, 0},
    {&lead_op, TERM_PAIR, 0},
    {&cast_op, TERM_CAST, 0},
    {&negate_op, TERM_MAP, LINK_NEGATE},
    {&abs_op, TERM_MAP, LINK_ABSOLUTE},
    {&affine_op, TERM_MAP, LINK_AFFINE},
    {&clip_op, TERM_MAP, LINK_CLIP},
    {&activation_op, TERM_MAP, 0},
    {&exp_op, TERM_MAP, 0},
    {&log_op, TERM_MAP, 0},
    {&sqrt_op, TERM_MAP, 0},
    {&erf_op, TERM_MAP, 0},
    {&sign_op, TERM_MAP, 0},
    {&floor_op, TERM_MAP, 0},
    {&round_op, TERM_MAP, 0},
    {&sin_op, TERM_MAP, 0},
    {&cos_op, TERM_MAP, 0},
    {&tan_op, TERM_MAP, 0},
    {&asin_op, TERM_MAP, 0},
    {&acos_op, TERM_MAP, 0},
    {&atan_op, TERM_MAP, 0},
    {&sinh_op, TERM_MAP, 0},
    {&cosh_op, TERM_MAP, 0},
    {&asinh_op, TERM_MAP, 0},
    {&acosh_op, TERM_MAP, 0},
    {&atanh_op, TERM_MAP, 0},
    {&remainder_op, TERM_PAIR, 0},
};

const size_t term_kind_count = CGR_COUNT(term_kinds);

static cgr_dtype value_dtype(const cgr_node *node, size_t value)
{
    return value < node->input_count ? node->inputs[value]->dtype : CGR_FLOAT32;
}

static cgr_status check_pair(const cgr_node *node, const double *term, cgr_error *error)
{
    size_t count = value_count(node, 0);
    size_t a = value_count(node, (size_t)term[TERM_A]), b = value_count(node, (size_t)term[TERM_B]);
    size_t size = a == count ? b : a;
    if (a != count && b != count)
        return REFUSE(error, "needs an operand of %zu elements, but got %zu and %zu", count, a, b);
    if (check_size(term[TERM_REPEAT], "the repeat", error))
        return error->status;
    size_t repeat = (size_t)term[TERM_REPEAT];
    if (size == count || size == 1 ||
        (size && repeat && !(count % size) && !(count / size % repeat)))
        return CGR_OK;
    return REFUSE(error, "%zu elements, each %zu times, do not fill %zu", size, repeat, count);
}

static cgr_status check_map(const double *term, cgr_error *error)
{
    cgr_shape shape = {.dtype = CGR_FLOAT32};
    const cgr_shape *input = &shape;
    const cgr_node map = node_of_map(term, &shape, &input);
    const cgr_op *op = kind_of_term(term)->op;
    return op->infer ? op->infer(&map, error) : CGR_OK;
}

/* `values` come before it. */
static cgr_status check_term(const cgr_node *node, const double *term, size_t values,
                             cgr_error *error)
{
    if (check_choice(term[TERM_KIND], term_kind_count, "the kind", error) ||
        check_choice(term[TERM_A], values, "an operand", error) ||
        check_choice(term[TERM_B], values, "an operand", error))
        return error->status;

    term_form form = kind_of_term(term)->form;
    for (size_t i = TERM_A; i <= (form == TERM_PAIR ? TERM_B : TERM_A); i++) {
        cgr_dtype dtype = value_dtype(node, (size_t)term[i]);
        if (form == TERM_CAST ? !converter(&scalar_kernels, dtype) : dtype != CGR_FLOAT32)
            return REFUSE(error, "%s cannot take %s here", kind_of_term(term)->op->name,
                          cgr_dtype_name(dtype));
    }
    if (form == TERM_PAIR)
        return check_pair(node, term, error);
    size_t count = value_count(node, 0), size = value_count(node, (size_t)term[TERM_A]);
    if (size != count)
        return REFUSE(error, "needs an operand of %zu elements, but got %zu", count, size);
    return form == TERM_MAP ? check_map(term, error) : CGR_OK;
}

static cgr_status infer(const cgr_node *node, cgr_error *error)
{
    if (node->attribute_count % TERM_SIZE)
        return REFUSE(error, "needs %d attributes for each term, but got %zu", TERM_SIZE,
                      node->attribute_count);
    for (size_t i = 0; i < node->attribute_count / TERM_SIZE; i++)
        if (check_term(node, node->attributes + i * TERM_SIZE, node->input_count + i, error))
            return cgr_error_prefix(error, "term %zu: ", i);
    node->outputs->dtype = CGR_FLOAT32;
    return CGR_OK;
}

static const char *const examples[] = {
    /* |−(1.5·x − 2)|, clipped */
    USE("[3, 7]", "11, 0, 0, 1.5, -2,  9, 1, 0, 0, 0,  10, 2, 0, 0, 0,  12, 3, 0, 0.5, 3"),
    /* y·sigmoid(y), where y = x + a number */
    USE("[3, 7], []", "0, 0, 1, 1, 0,  13, 2, 0, 5, 0,  2, 2, 3, 1, 0"),
    /* max(a channel's number, (x − a row)·a column), over several blocks */
    USE("[5, 70, 9], [9], [350], [70]", "1, 0, 1, 1, 0,  2, 4, 2, 9, 0,  5, 3, 5, 9, 0"),
    /* x − e to the power of integers */
    USE("[3], " TENSOR("int64", "3", "-7, 0, 2"), "8, 1, 0, 0, 0,  14, 2, 0, 0, 0,  1, 0, 3, 1, 0"),
    NULL,
};

const cgr_op elements_op =
    CGR_OP("elements", .help = "Private, for passes: several element-wise steps in one",
           .inputs = CGR_NAMES("x"), .variadic = true,
           .attributes = CGR_NAMES("kind", "a", "b", "first", "second"), .flags = CGR_OP_IN_PLACE,
           .infer = infer, .prepare = prepare_formula, .run = run_formula, .examples = examples);
