/* Cutting a stream into JSON documents, without reading past the end of each. */
#include "json/json.h"

#include <errno.h>
#include <string.h>

/* What is known of the document that is being read. */
typedef struct frame {
    size_t depth;
    bool word; /* it is no array, object or string */
    bool in_string, escaped;
    bool after_value; /* a comma, colon or closing bracket is due */
    bool line_start;  /* only spaces have come since a newline */
} frame;

typedef enum verdict {
    GOES_ON,
    ENDS_WITH,  /* this byte is the document's last */
    ENDS_BEFORE /* this byte is not the document's */
} verdict;

struct cgr_json_stream {
    FILE *file;
    cgri_position here, start;
    frame frame;

    /* What the latest failure left unread. */
    bool skip_frame, skip_line;
};

cgr_json_stream *cgr_json_stream_new(cgr_arena *arena, FILE *file, const char *name,
                                     cgr_error *error)
{
    const char *own_name = cgr_format(arena, error, "%s", name);
    cgr_json_stream *stream = own_name ? cgr_alloc(arena, 1, sizeof *stream, error) : NULL;
    if (!stream)
        return NULL;
    stream->file = file;
    stream->here = stream->start = (cgri_position){.file = own_name, .line = 1};
    return stream;
}

size_t cgr_json_stream_line(const cgr_json_stream *stream)
{
    return stream->start.line;
}

static bool is_opener(int byte)
{
    return byte == '[' || byte == '{' || byte == '"';
}

/* No string holds a raw newline, so there the document is bad and over. */
static verdict judge_in_string(frame *state, int byte)
{
    if (byte == '\n')
        return ENDS_BEFORE;
    state->in_string = state->escaped || byte != '"';
    state->escaped = !state->escaped && byte == '\\';
    return state->in_string || state->depth > 0 ? GOES_ON : ENDS_WITH;
}

static verdict judge(frame *state, int byte)
{
    if (state->word)
        return cgri_json_is_space(byte) || is_opener(byte) ? ENDS_BEFORE : GOES_ON;
    if (state->in_string)
        return judge_in_string(state, byte);
    if (cgri_json_is_space(byte)) {
        state->line_start |= byte == '\n';
        return GOES_ON;
    }
    bool closer = byte == ']' || byte == '}';
    bool separator = byte == ',' || byte == ':';

    /* A line that cannot go on with this document is taken to begin the next. */
    if (state->line_start && state->after_value && !closer && !separator)
        return ENDS_BEFORE;
    state->line_start = false;
    state->after_value = !separator && byte != '[' && byte != '{';
    state->in_string = byte == '"';
    if (byte == '[' || byte == '{')
        state->depth++;
    return closer && --state->depth == 0 ? ENDS_WITH : GOES_ON;
}

static void pass(cgr_json_stream *stream, int byte)
{
    stream->here.line += byte == '\n';
    stream->here.column = byte == '\n' ? 0 : stream->here.column + 1;
}

/* The next byte of the document, or EOF behind its last. */
static int next_byte(cgr_json_stream *stream, verdict *latest)
{
    int byte = *latest == GOES_ON ? getc_unlocked(stream->file) : EOF;
    if (byte == EOF)
        return EOF;
    *latest = judge(&stream->frame, byte);
    if (*latest == ENDS_BEFORE) {
        (void)ungetc(byte, stream->file);
        return EOF;
    }
    pass(stream, byte);
    return byte;
}

/* Passes over spaces and what a failure left. Returns the next byte, which stays unread. */
static int find_start(cgr_json_stream *stream)
{
    verdict latest = GOES_ON;
    while (stream->skip_frame)
        stream->skip_frame = next_byte(stream, &latest) != EOF;
    int byte = getc_unlocked(stream->file);
    for (; byte != EOF && (stream->skip_line || cgri_json_is_space(byte));
         byte = getc_unlocked(stream->file)) {
        stream->skip_line &= byte != '\n';
        pass(stream, byte);
    }
    return ungetc(byte, stream->file);
}

static cgr_status read_frame(cgr_json_stream *stream, cgr_text *document)
{
    const cgr_config *config = cgr_arena_config(document->arena);
    cgr_error *error = document->error;
    size_t max_depth = cgri_json_depth_limit(config);
    verdict latest = GOES_ON;
    char chunk[1024];
    size_t held = 0;
    cgr_status status = CGR_OK;
    for (int byte = 0; !status && (byte = next_byte(stream, &latest)) != EOF;) {
        chunk[held++] = (char)byte;
        if (cgri_json_check_size(config, document->size + held, error)) {
            status = CGR_ERROR_LIMIT;
        } else if (stream->frame.depth > max_depth) {
            status = cgri_fail_depth(config, error);
        } else if (held == sizeof chunk) {
            cgr_text_add(document, chunk, held);
            held = 0;
            status = document->failed ? error->status : CGR_OK;
        }
    }
    if (status) {
        stream->skip_frame = latest == GOES_ON;
        return cgr_error_prefix(error, "%s:%zu: ", stream->start.file, stream->start.line);
    }
    cgr_text_add(document, chunk, held);
    return document->failed ? error->status : CGR_OK;
}

/* Puts the next document in the text, which is empty at the end of the stream. */
static cgr_status read_document(cgr_json_stream *stream, cgr_text *document)
{
    cgr_error *error = document->error;
    document->size = 0;
    int first = find_start(stream);
    if (first != EOF) {
        stream->start = stream->here;
        stream->frame = (frame){.word = !is_opener(first)};
        if (read_frame(stream, document))
            return error->status;
    }
    if (ferror(stream->file))
        return CGR_FAIL(error, CGR_ERROR_FILE, "%s: cannot read: %s", stream->here.file,
                        strerror(errno));
    while (document->size > 0 && cgri_json_is_space(document->bytes[document->size - 1]))
        document->size--;
    return CGR_OK;
}

static bool is_only_a_mark(const cgr_text *document)
{
    return document->size == strlen(CGRI_BYTE_ORDER_MARK) &&
           memcmp(document->bytes, CGRI_BYTE_ORDER_MARK, document->size) == 0;
}

static cgr_status parse_next(cgr_json_stream *stream, cgr_text *document, cgr_arena *arena,
                             const cgr_nest **json)
{
    cgr_error *error = document->error;
    do {
        if (read_document(stream, document))
            return error->status;
    } while (is_only_a_mark(document));
    if (document->size == 0)
        return CGR_OK;
    *json = cgri_json_parse_at(arena, (cgr_string){document->bytes, document->size}, stream->start,
                               error);

    /* A line of prose is one mistake, not one for each word. */
    stream->skip_line = !*json && stream->frame.word;
    return *json ? CGR_OK : error->status;
}

cgr_status cgr_json_stream_next(cgr_json_stream *stream, cgr_arena *arena, const cgr_nest **json,
                                cgr_error *error)
{
    *json = NULL;
    cgr_text document = {.arena = cgr_arena_new(cgr_arena_config(arena), error), .error = error};
    cgr_status status = document.arena ? parse_next(stream, &document, arena, json) : error->status;
    cgr_arena_release(document.arena);
    return status;
}
