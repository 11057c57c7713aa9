/* What the files of this folder share with each other, with spaces and with tensor files. */
#ifndef CORE_JSON_JSON_H
#define CORE_JSON_JSON_H

#include "value/node.h"

#include <cgraph/json.h>

#define CGRI_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Where in its file a document begins: the line from 1, and how many bytes precede it there. */
typedef struct cgri_position {
    const char *file;
    size_t line, column;
} cgri_position;

const cgr_nest *cgri_json_parse_at(cgr_arena *arena, cgr_string document, cgri_position start,
                                   cgr_error *error);

cgr_status cgri_fail_record(const cgr_config *config, cgr_error *error);

/* Applies max_record and max_memory to a text of this size. */
cgr_status cgri_json_check_size(const cgr_config *config, size_t size, cgr_error *error);

static inline bool cgri_json_is_space(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

/* As cgr_json_decode, but if nothing changes the result is `json`, in whichever arena. */
const cgr_nest *cgri_json_decode(cgr_arena *arena, const cgr_nest *json, cgr_error *error);

bool cgri_is_utf8(cgr_string string);

/* Adds a JSON string. A byte that is not UTF-8 becomes U+FFFD. */
void cgri_json_quote(cgr_text *text, cgr_string string);

#endif
