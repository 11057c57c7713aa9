/* Numbers, flags, categories and strings. A cell is read whole or refused. */
#include "cell.h"

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

static cgr_status refuse(const cell_reader *self, const char *expected, const char *text)
{
    return CGR_FAIL(self->copy.error, CGR_ERROR_FORMAT, "expected %s, got \"%.80s\"", expected,
                    text);
}

static cgr_status refuse_range(const cell_reader *self, cgr_dtype dtype, const char *text)
{
    return CGR_FAIL(self->copy.error, CGR_ERROR_FORMAT, "%.80s is out of range for %s", text,
                    cgr_dtype_name(dtype));
}

static bool may_group_thousands(const char *number, char mark)
{
    number += *number == '-' || *number == '+';
    size_t leading = strspn(number, DIGITS);
    return leading >= 1 && leading <= 3 && *number != '0' && number[leading] == mark &&
           strspn(number + leading + 1, DIGITS) == 3 && !number[leading + 4];
}

static bool is_ambiguous(const rivalry *self)
{
    return self->saw_rival && self->doubtful[0];
}

static bool watch(rivalry *self, const char *number, char mark)
{
    self->saw_rival |= strchr(number, mark == '.' ? ',' : '.') != NULL;
    if (!self->doubtful[0] && may_group_thousands(number, mark))
        memcpy(self->doubtful, number, strlen(number) + 1);
    return is_ambiguous(self);
}

#define AMBIGUOUS "so \"%s\" in it is ambiguous; save it without thousands separators"

static cgr_status watch_marks(cell_reader *self, const column *wanted, const char *number)
{
    const table *all = self->reading->settings;
    rivalry *own = &self->column_commas[wanted - all->columns];
    if (watch(&self->points, number, '.'))
        return CGR_FAIL(self->copy.error, CGR_ERROR_FORMAT,
                        "the file has decimal commas, " AMBIGUOUS, self->points.doubtful);
    if (watch(own, number, ','))
        return CGR_FAIL(self->copy.error, CGR_ERROR_FORMAT,
                        "the column has decimal points, " AMBIGUOUS, own->doubtful);
    if (!is_ambiguous(&self->commas) && watch(&self->commas, number, ','))
        cgr_warn_at(self->reading->arena, NULL,
                    "%.500s: \"%s\" is read with a decimal comma, but another column has decimal "
                    "points",
                    self->reading->name, self->commas.doubtful);
    return CGR_OK;
}

/* What R, pandas and spreadsheets write for no value. */
static bool means_missing(const char *text)
{
    return cgr_names_hold(CGR_NAMES("NA", "NaN", "#N/A"), text);
}

void cell_glance(cell_reader *self, const char *text)
{
    text += strspn(text, " +-");
    size_t whole = strspn(text, DIGITS ".");
    if (whole > 0 && text[whole] == ',') {
        size_t decimals = strspn(text + whole + 1, DIGITS);
        self->points.saw_rival |= decimals > 0 && !text[whole + 1 + decimals];
    }
}

static cgr_status refuse_number(const cell_reader *self, const char *text)
{
    cgr_status status = refuse(self, "a number", text);
    if (self->decimal_commas || !strchr(text, ','))
        return status;
    return cgr_error_append(
        self->copy.error,
        "; decimal commas are read only with the delimiter \";\", and thousands separators never");
}

static double convert(const cell_reader *self, cgr_dtype dtype, const char *text, char **end,
                      void *element)
{
    return dtype == CGR_FLOAT32 ? (*(float *)element = strtof_l(text, end, self->numbers))
                                : (*(double *)element = strtod_l(text, end, self->numbers));
}

/* A host may trap overflow. Holding its traps is slow, so that is only for numbers that may be
 * large. The text has `plain` characters before any exponent. */
static double convert_safely(const cell_reader *self, cgr_dtype dtype, const char *text,
                             size_t plain, char **end, void *element)
{
    long exponent = text[plain] ? strtol(text + plain + 1, NULL, 10) : 0;
    if (exponent <= FLT_MAX_10_EXP - (long)plain)
        return convert(self, dtype, text, end, element);
    fenv_t host;
    (void)feholdexcept(&host);
    double real = convert(self, dtype, text, end, element);
    (void)fesetenv(&host);
    return real;
}

static cgr_status read_real(cell_reader *self, const column *wanted, char *text, void *element)
{
    /* The C library also reads hexadecimal, "nan" and "inf". */
    size_t plain = strspn(text, DIGITS "+-.,");
    if (text[plain] && text[plain + strspn(text + plain, DIGITS "+-eE")])
        return refuse_number(self, text);

    cgr_dtype dtype = wanted->dtype;
    char *comma = self->decimal_commas ? strchr(text, ',') : NULL;
    if (comma)
        *comma = '.';
    char *end = NULL;
    double real = convert_safely(self, dtype, text, plain, &end, element);
    if (comma)
        *comma = ',';
    if (*end)
        return refuse_number(self, text);
    if (isinf(real))
        return refuse_range(self, dtype, text);
    return self->decimal_commas ? watch_marks(self, wanted, text) : CGR_OK;
}

static cgr_status read_integer(const cell_reader *self, cgr_dtype dtype, const char *text,
                               void *element)
{
    char *end = NULL;
    errno = 0;
    int64_t integer = strtoll(text, &end, 10);
    if (*end)
        return refuse(self, "an integer", text);
    int64_t stored = 0;
    if (dtype == CGR_UINT8)
        stored = *(uint8_t *)element = (uint8_t)integer;
    else if (dtype == CGR_INT16)
        stored = *(int16_t *)element = (int16_t)integer;
    else if (dtype == CGR_INT32)
        stored = *(int32_t *)element = (int32_t)integer;
    else
        stored = *(int64_t *)element = integer;
    return errno == ERANGE || stored != integer ? refuse_range(self, dtype, text) : CGR_OK;
}

static cgr_status read_flag(const cell_reader *self, const char *text, bool *element)
{
    *element = strcmp(text, "1") == 0 || strcasecmp_l(text, "true", self->numbers) == 0;
    if (*element || strcmp(text, "0") == 0 || strcasecmp_l(text, "false", self->numbers) == 0)
        return CGR_OK;
    return refuse(self, "true, false, 1 or 0", text);
}

static cgr_status read_category(const cell_reader *self, const column *wanted, const char *text,
                                int64_t *element)
{
    *element = category_index(wanted, text);
    if (*element >= 0)
        return CGR_OK;
    refuse(self, "one of the categories", text);
    return cgr_error_suggest(self->copy.error, text, cgr_map_keys(wanted->indices),
                             cgr_map_size(wanted->indices));
}

static cgr_status read_missing(const cell_reader *self, const column *wanted, const char *text,
                               void *element)
{
    if (!wanted->missing)
        return CGR_FAIL(self->copy.error, CGR_ERROR_FORMAT,
                        "the cell is %s, and the column has no \"missing\" value",
                        *text ? text : "empty");
    memcpy(element, wanted->missing, cgr_dtype_size(wanted->dtype));
    return CGR_OK;
}

cgr_status cell_read(cell_reader *self, const column *wanted, cgr_string cell, cgr_arena *scratch,
                     void *element)
{
    cgr_error *error = self->copy.error;
    if (wanted->dtype == CGR_STRING && cell.size > 0) {
        cell.bytes = cgr_duplicate(scratch, cell.bytes, cell.size, 1, error);
        *(cgr_string *)element = cell;
        return cell.bytes ? CGR_OK : error->status;
    }
    if (strlen(cell.bytes) != cell.size)
        return CGR_FAIL(error, CGR_ERROR_FORMAT, "expected text, got a NUL byte");
    if (wanted->categories && category_index(wanted, cell.bytes) >= 0)
        return read_category(self, wanted, cell.bytes, element);

    cell = trimmed(cell);
    self->copy.size = 0;
    cgr_text_add(&self->copy, cell.bytes, cell.size);
    char *text = cgr_text_finish(&self->copy);
    if (!text)
        return error->status;
    if (!*text ||
        (means_missing(text) && !(wanted->categories && category_index(wanted, text) >= 0)))
        return read_missing(self, wanted, text, element);
    if (wanted->categories)
        return read_category(self, wanted, text, element);
    if (wanted->dtype == CGR_BOOL)
        return read_flag(self, text, element);
    return cgr_dtype_is_float(wanted->dtype) ? read_real(self, wanted, text, element)
                                             : read_integer(self, wanted->dtype, text, element);
}
