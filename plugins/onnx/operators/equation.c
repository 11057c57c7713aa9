/* Reading Einsum's equation. */
#include "equation.h"

#include <string.h>

#define NO_ELLIPSIS SIZE_MAX

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

size_t subscripts_find(const subscripts *self, size_t label)
{
    size_t axis = 0;
    while (axis < self->rank && self->labels[axis] != label)
        axis++;
    return axis;
}

/* Up to the first character that cannot belong to them. */
static const char *read_letters(const char *text, subscripts *self, size_t *ellipsis)
{
    *self = (subscripts){0};
    *ellipsis = NO_ELLIPSIS;
    for (;; text++) {
        if (is_letter(*text) && self->rank < CGR_MAX_RANK) {
            self->labels[self->rank++] = (uint8_t)*text;
        } else if (*ellipsis == NO_ELLIPSIS && strncmp(text, "...", 3) == 0) {
            *ellipsis = self->rank;
            text += 2;
        } else if (*text != ' ') {
            return text;
        }
    }
}

static bool insert_dots(subscripts *self, size_t place, size_t count)
{
    if (count > CGR_MAX_RANK - self->rank)
        return false;
    memmove(self->labels + place + count, self->labels + place, self->rank - place);
    for (size_t i = 0; i < count; i++)
        self->labels[place + i] = (uint8_t)(DOTS - count + i);
    self->rank += count;
    return true;
}

bool equation_operand(const char **text, size_t rank, bool last, subscripts *self, size_t *dots)
{
    size_t ellipsis;
    const char *end = read_letters(*text, self, &ellipsis);
    if (self->rank > rank || (last ? *end && strncmp(end, "->", 2) != 0 : *end != ','))
        return false;
    *text = end + !last;
    size_t own = rank - self->rank;
    *dots = own > *dots ? own : *dots;
    return ellipsis == NO_ELLIPSIS ? !own : insert_dots(self, ellipsis, own);
}

/* Without an arrow the result has the ellipsis, and then the letters that come once, in order. */
bool equation_result(const char *text, size_t dots, subscripts *self)
{
    size_t uses[LABELS] = {0}, ellipsis = 0;
    for (; *text && *text != '>'; text++)
        if (is_letter(*text))
            uses[(size_t)*text]++;
    *self = (subscripts){0};
    if (*text && *read_letters(text + 1, self, &ellipsis))
        return false;
    for (size_t label = 0; !*text && label < LABELS; label++) {
        if (uses[label] == 1 && self->rank == CGR_MAX_RANK)
            return false;
        if (uses[label] == 1)
            self->labels[self->rank++] = (uint8_t)label;
    }
    for (size_t axis = 0; axis < self->rank; axis++)
        if (!uses[self->labels[axis]] || subscripts_find(self, self->labels[axis]) != axis)
            return false;
    return ellipsis == NO_ELLIPSIS || insert_dots(self, ellipsis, dots);
}
