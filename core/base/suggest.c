/* The known name nearest to a mistyped one. */
#include <cgraph/error.h>

#include <string.h>

enum {
    LONGEST = 48
}; /* longer names are compared by their start */

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool alike(char a, char b)
{
    return a == b || ((a | 0x20) == (b | 0x20) && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST);
    size_t columns = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = least(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = least(best, cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                best = least(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

cgr_status cgr_error_suggest(cgr_error *error, const char *given, const char *const *names,
                             size_t count)
{
    const char *nearest = NULL;
    size_t best = strnlen(given, LONGEST) * 2 / 3 + 1;
    for (size_t i = 0; i < count; i++) {
        size_t edits = distance(given, names[i]);
        if (edits < best) {
            best = edits;
            nearest = names[i];
        }
    }
    return nearest ? cgr_error_append(error, "; did you mean \"%.80s\"?", nearest) : error->status;
}
