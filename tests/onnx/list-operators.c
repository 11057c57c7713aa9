/* Copies docs/onnx.md from the standard input, with the importer's operators in place of the
 * paragraph that follows the mark. */
#include "plugins/onnx/translator.h"

#include <stdio.h>
#include <string.h>

#define MARK "<!-- make update-docs writes the next paragraph -->\n"

enum {
    WIDTH = 110
};

/* In the order of their bytes; NULL after the last. */
static const char *name_after(const char *previous)
{
    const char *least = NULL;
    for (size_t i = 0; translator_family(i); i++)
        for (const translator *each = translator_family(i); each->name; each++)
            if (strcmp(each->name, previous) > 0 && (!least || strcmp(each->name, least) < 0))
                least = each->name;
    return least;
}

static void print_operators(void)
{
    int column = 0;
    for (const char *name = name_after(""); name; name = name_after(name)) {
        if (column + (int)strlen(name) >= WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%s%s", column ? " " : "", name);
    }
    printf("\n\n");
}

int main(void)
{
    char line[BUFSIZ];
    bool found = false, skipping = false;
    while (fgets(line, sizeof line, stdin)) {
        if (skipping) {
            skipping = strcmp(line, "\n") != 0;
            continue;
        }
        printf("%s", line);
        if (strcmp(line, MARK) == 0) {
            print_operators();
            found = skipping = true;
        }
    }
    if (!found)
        (void)fprintf(stderr, "the page lacks the line %s", MARK);
    return !found || fflush(stdout) != 0;
}
