/* Strings are not minded here: a wrong guess only costs one execution. */
#include "mutate.h"

#include <string.h>

static const char *const numbers[] = {"0",
                                      "1",
                                      "2",
                                      "3",
                                      "-1",
                                      "-2",
                                      "7",
                                      "17",
                                      "65",
                                      "256",
                                      "65536",
                                      "2147483647",
                                      "2147483648",
                                      "4294967296",
                                      "4611686018427387904",
                                      "9223372036854775807",
                                      "-9223372036854775808",
                                      "0.5",
                                      "1e-320",
                                      "1e39",
                                      "-1e308"};

static const char *const others[] = {"null", "true", "false", "\"\"",  "\"NaN\"", "[]",
                                     "[[]]", "[0]",  "[1,1]", "[2,0]", "{}",      "1"};

/* The first of these characters from a random place on, or NULL. */
static const char *find(mutant *self, cgr_string text, const char *characters)
{
    for (size_t i = draw(self, text.size); i < text.size; i++)
        if (strchr(characters, text.bytes[i]))
            return text.bytes + i;
    return NULL;
}

/* From `start` to the next comma or closing bracket of that level. */
static cgr_string item_at(cgr_string text, const char *start)
{
    size_t depth = 0;
    for (const char *end = start; start && end < text.bytes + text.size; end++) {
        if (depth == 0 && strchr(",]})", *end))
            return (cgr_string){start, (size_t)(end - start)};
        depth += strchr("[{(", *end) != NULL;
        depth -= strchr("]})", *end) != NULL;
    }
    return (cgr_string){0};
}

static cgr_string json_of(const char *bytes, size_t size)
{
    return (cgr_string){bytes, strnlen(bytes, size)};
}

static cgr_string item_after(mutant *self, cgr_string text, const char *openers)
{
    const char *opener = find(self, text, openers);
    return item_at(text, opener ? opener + 1 : NULL);
}

void mutate_json(mutant *self)
{
    cgr_string text = json_of(self->bytes, self->size);
    bool number = draw(self, 4) > 0;
    cgr_string old = number ? item_at(text, find(self, text, "-0123456789"))
                            : item_after(self, text, draw(self, 2) ? ":" : "[(");
    const char *new =
        number ? numbers[draw(self, CGR_COUNT(numbers))] : others[draw(self, CGR_COUNT(others))];
    replace(self, old, (cgr_string){new, strlen(new)});
}

/* An item of the other replaces one of the mutant's, or goes ahead of it. */
void cross_json(mutant *self, cgr_string other)
{
    const char *opener = CGR_NAMES(":", "[", "{", ",")[draw(self, 4)];
    cgr_string old = item_after(self, json_of(self->bytes, self->size), opener);
    cgr_string new = item_after(self, json_of(other.bytes, other.size), opener);
    if (new.bytes &&*opener != ':' && draw(self, 2)) {
        old.size = 0;
        replace(self, old, (cgr_string){",", 1});
    }
    replace(self, old, new);
}
