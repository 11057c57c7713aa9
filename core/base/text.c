/* Building strings. */
#include <cgraph/text.h>

#include "base/name.h"

#include <stdio.h>
#include <string.h>

/* Where `size` more bytes and a NUL can go. */
static char *make_room(cgr_text *text, size_t size)
{
    if (!text->failed && text->size + size >= text->capacity) {
        size_t capacity = 2 * text->size + size + 1;
        char *bytes = cgr_alloc(text->arena, capacity, 1, text->error);
        text->failed = !bytes;
        if (bytes) {
            text->bytes = text->size ? memcpy(bytes, text->bytes, text->size) : bytes;
            text->capacity = capacity;
        }
    }
    return text->failed ? NULL : text->bytes + text->size;
}

void cgr_text_add(cgr_text *text, const char *bytes, size_t size)
{
    char *end = make_room(text, size);
    if (end && size) {
        memcpy(end, bytes, size);
        text->size += size;
    }
}

static void CGR_PRINTF(2, 0) add_formatted(cgr_text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int size = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *end = make_room(text, size < 0 ? SIZE_MAX / 2 : (size_t)size);
    if (end)
        text->size += (size_t)vsnprintf(end, (size_t)size + 1, format, arguments);
}

void cgr_text_format(cgr_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
}

void cgr_text_add_key(cgr_text *text, const char *key)
{
    while (*key) {
        size_t plain = strcspn(key, "~/");
        cgr_text_add(text, key, plain);
        key += plain;
        if (*key)
            cgr_text_add(text, *key++ == '~' ? "~0" : "~1", 2);
    }
}

char *cgr_text_finish(cgr_text *text)
{
    char *end = make_room(text, 0);
    if (!end)
        return NULL;
    *end = '\0';
    return text->bytes;
}

char *cgr_format(cgr_arena *arena, cgr_error *error, const char *format, ...)
{
    cgr_text text = {.arena = arena, .error = error};
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&text, format, arguments);
    va_end(arguments);
    return cgr_text_finish(&text);
}

static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool cgr_ends_with(const char *text, const char *ending)
{
    size_t size = strlen(text);
    size_t wanted = strlen(ending);
    if (wanted > size)
        return false;
    for (text += size - wanted; *ending; text++, ending++)
        if (lower(*text) != lower(*ending))
            return false;
    return true;
}

bool cgr_same_name(const char *a, const char *b)
{
    for (int letter = cgri_next_letter(&a); letter == cgri_next_letter(&b);
         letter = cgri_next_letter(&a))
        if (letter == '\0')
            return true;
    return false;
}

size_t cgr_names_count(const char *const *names)
{
    size_t count = 0;
    while (names && names[count])
        count++;
    return count;
}

bool cgr_names_hold(const char *const *names, const char *name)
{
    for (; names && *names; names++)
        if (strcmp(*names, name) == 0)
            return true;
    return false;
}
