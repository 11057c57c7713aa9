/* Filling an error, without allocating. */
#include <cgraph/error.h>

#include <stdio.h>
#include <string.h>

const char *cgr_status_text(cgr_status status)
{
#define STATUS_TEXT(name, text) text,
    static const char *const texts[] = {CGR_STATUSES(STATUS_TEXT)};
    return (size_t)status < CGR_COUNT(texts) ? texts[status] : "unknown status";
}

/* Ends a full message with "...", between two UTF-8 characters. */
static void cut(char *message, size_t end)
{
    while (end > 0 && ((unsigned char)message[end - 1] & 0xc0) == 0x80)
        end--;
    if (end > 0 && (unsigned char)message[end - 1] >= 0xc0)
        end--;
    memcpy(message + end, "...", sizeof "...");
}

/* Names come from users' files, and must neither break the line nor drive a terminal. */
static void add_escaped(char *message, const char *text)
{
    const size_t room = CGR_MESSAGE_SIZE - sizeof "\\x00...";
    size_t end = strlen(message);
    if (end + sizeof "..." > room && message[end - 1] == '.') /* already cut */
        return;
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (end >= room) {
            cut(message, room);
            return;
        }
        if (byte >= ' ' && byte != 0x7f)
            message[end++] = *text;
        else
            end += (size_t)sprintf(message + end, byte == '\n' ? "\\n" : "\\x%02x", byte);
    }
    message[end] = '\0';
}

static void CGR_PRINTF(2, 0) add_formatted(char *message, const char *format, va_list arguments)
{
    char text[CGR_MESSAGE_SIZE];
    (void)vsnprintf(text, sizeof text, format, arguments);
    add_escaped(message, text);
}

void cgr_error_vset(cgr_error *error, cgr_status status, const char *format, va_list arguments)
{
    char message[CGR_MESSAGE_SIZE] = ""; /* an argument may be the old message */
    add_formatted(message, format, arguments);
    memcpy(error->message, message, sizeof message);
    error->status = status;
    error->located = false;
}

void cgr_error_set(cgr_error *error, cgr_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cgr_error_vset(error, status, format, arguments);
    va_end(arguments);
}

cgr_status cgr_error_prefix(cgr_error *error, const char *format, ...)
{
    char message[CGR_MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    add_formatted(message, format, arguments);
    va_end(arguments);
    add_escaped(message, error->message);
    memcpy(error->message, message, sizeof message);
    return error->status;
}

cgr_status cgr_error_append(cgr_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(error->message, format, arguments);
    va_end(arguments);
    return error->status;
}
