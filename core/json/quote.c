/* Bytes as a JSON string. */
#include "json/json.h"

#include <string.h>

/* The length of the UTF-8 character at `index`, or 0 if none is there. */
static size_t character_length(cgr_string string, size_t index)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)string.bytes + index;
    if (bytes[0] < 0x80)
        return 1;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > string.size - index)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = (code << 6) | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

bool cgri_is_utf8(cgr_string string)
{
    for (size_t i = 0, length = 0; i < string.size; i += length) {
        length = character_length(string, i);
        if (length == 0)
            return false;
    }
    return true;
}

static void add_escape(cgr_text *text, unsigned char byte)
{
    static const char special[] = "\"\\\n\r\t";
    const char *found = byte ? strchr(special, byte) : NULL;
    if (found)
        cgr_text_add(text, (const char[]){'\\', "\"\\nrt"[found - special]}, 2);
    else
        cgr_text_format(text, "\\u%04x", byte < 0x80 ? byte : 0xfffdU);
}

void cgri_json_quote(cgr_text *text, cgr_string string)
{
    cgr_text_add(text, "\"", 1);
    size_t added = 0;
    for (size_t i = 0; i < string.size;) {
        unsigned char byte = (unsigned char)string.bytes[i];
        size_t length = character_length(string, i);
        if (length && byte >= ' ' && byte != '"' && byte != '\\') {
            i += length;
            continue;
        }
        cgr_text_add(text, string.bytes + added, i - added);
        add_escape(text, byte);
        added = ++i;
    }
    if (added < string.size)
        cgr_text_add(text, string.bytes + added, string.size - added);
    cgr_text_add(text, "\"", 1);
}
