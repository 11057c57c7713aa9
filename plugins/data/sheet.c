/* Feeding libcsv a line at a time, so that each row comes alone and with its line number. */
#include "sheet.h"

#include <csv.h>
#include <errno.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    STRICT = CSV_STRICT | CSV_STRICT_FINI
};

/* The text under one delimiter. */
typedef struct splitter {
    struct csv_parser parser;
    sheet_row row;
    size_t capacity; /* of the cells */
    cgr_text text;   /* of the cells, one after another */
    size_t fed;      /* bytes of this row */
    bool quoted;     /* a quote is among them */
    bool whole;      /* the row is */
} splitter;

struct sheet {
    cgr_reading *reading;
    splitter splitters[4];
    size_t first, end; /* those in use */
    size_t turn;       /* the next to get the piece */
    bool settled;

    char start[8];
    size_t start_size;
    char buffer[16 << 10];
    size_t size, used;
    cgr_string piece; /* a line, or as much of it as the buffer holds; empty at the end */
    size_t line;      /* of the piece */
    char latest;      /* the piece's last byte */
};

cgr_string trimmed(cgr_string text)
{
    for (size_t before = 0; before != text.size;) {
        before = text.size;
        if (text.size > 0 && (text.bytes[0] == ' ' || text.bytes[0] == '\t'))
            text = (cgr_string){text.bytes + 1, text.size - 1};
        if (text.size > 1 && memcmp(text.bytes, NO_BREAK_SPACE, 2) == 0)
            text = (cgr_string){text.bytes + 2, text.size - 2};
        const char *end = text.bytes + text.size;
        if (text.size > 0 && (end[-1] == ' ' || end[-1] == '\t'))
            text.size--;
        else if (text.size > 1 && memcmp(end - 2, NO_BREAK_SPACE, 2) == 0)
            text.size -= 2;
    }
    return text;
}

/* A failure stays in the text. */
static void add_cell(void *bytes, size_t size, void *user)
{
    splitter *self = user;
    cgr_text *text = &self->text;
    sheet_row *row = &self->row;
    if (row->count == self->capacity && !text->failed) {
        size_t limit = cgr_arena_config(text->arena)->max_leaves;
        row->cells =
            row->count < limit
                ? cgr_grow(text->arena, row->cells, self->capacity++, sizeof(cgr_string),
                           text->error)
                : CGR_FAIL_NULL(text->error, CGR_ERROR_LIMIT,
                                "a row is past the limit of %zu cells (max_leaves)", limit);
        text->failed = !row->cells;
    }
    if (size > 0)
        cgr_text_add(text, bytes, size);
    cgr_text_add(text, "", 1);
    if (!text->failed)
        row->cells[row->count++].size = size;
}

static void end_row(int terminator, void *user)
{
    (void)terminator;
    splitter *self = user;
    sheet_row *row = &self->row;
    const char *next = self->text.bytes;
    for (size_t i = 0; !self->text.failed && i < row->count; i++) {
        row->cells[i].bytes = next;
        next += row->cells[i].size + 1;
    }
    row->filled = self->text.failed ? 0 : row->count;
    while (row->filled > 0 && trimmed(row->cells[row->filled - 1]).size == 0)
        row->filled--;
    self->whole = true;
}

/* Spaces are part of a cell, as RFC 4180 says. */
static int never(unsigned char byte)
{
    (void)byte;
    return 0;
}

static void start_parser(splitter *self)
{
    csv_init(&self->parser, STRICT | CSV_REPALL_NL);
    csv_set_delim(&self->parser, (unsigned char)self->row.delimiter);
    csv_set_space_func(&self->parser, never);
    self->row.filled = 0;
    self->whole = true;
}

static void free_parsers(void *object)
{
    sheet *self = object;
    for (size_t i = 0; i < CGR_COUNT(self->splitters); i++)
        csv_free(&self->splitters[i].parser);
}

static cgr_status refill(sheet *self)
{
    const cgr_reading *reading = self->reading;
    self->used = 0;
    self->size = fread(self->buffer, 1, sizeof self->buffer, reading->file);
    if (ferror(reading->file))
        return CGR_FAIL(reading->error, CGR_ERROR_FILE, "%.500s: cannot read: %s", reading->name,
                        strerror(errno));
    return CGR_OK;
}

/* Excel's line "sep=;", which may be in quotes. NUL if the text does not begin with one. */
static char declared_delimiter(const char *text)
{
    bool quoted = *text == '"';
    text += quoted;
    size_t size = strlen("sep=");
    if (strncmp(text, "sep=", size) != 0 || strchr("\"\r\n", text[size]))
        return '\0';
    char after = text[size + 1];
    return (char)((quoted ? after == '"' : after == '\r' || after == '\n') ? text[size] : '\0');
}

sheet *sheet_new(cgr_reading *reading, char delimiter)
{
    sheet *self = cgr_alloc(reading->arena, 1, sizeof *self, reading->error);
    if (!self || cgr_arena_defer(reading->arena, free_parsers, self, reading->error))
        return NULL;
    self->reading = reading;
    if (refill(self))
        return NULL;
    self->start_size = self->size < sizeof self->start ? self->size : sizeof self->start;
    memcpy(self->start, self->buffer, self->start_size);
    if (memcmp(self->buffer, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        self->used = strlen(BYTE_ORDER_MARK);

    /* The tab goes early, since under another delimiter it could pass for a name's outer space. */
    const char likely[] = {declared_delimiter(self->buffer + self->used), '\t', ',', ';', '\0'};
    const char given[] = {delimiter, '\0'};
    const char *delimiters = delimiter ? given : likely + !likely[0];
    self->end = self->turn = strlen(delimiters);
    for (splitter *each = self->splitters; *delimiters; each++) {
        each->row.delimiter = *delimiters++;
        each->text = (cgr_text){.arena = reading->arena, .error = reading->error};
        start_parser(each);
    }
    return self;
}

cgr_string sheet_start(const sheet *self)
{
    return (cgr_string){self->start, self->start_size};
}

static bool is_padded(const sheet_row *row)
{
    for (size_t i = 1; i < row->filled; i++)
        if (row->cells[i].bytes[0] != ' ')
            return false;
    return row->filled > 1;
}

void sheet_settle(sheet *self)
{
    splitter *chosen = &self->splitters[self->turn - 1];
    if (is_padded(&chosen->row))
        csv_set_space_func(&chosen->parser, NULL);
    self->first = self->turn - 1;
    self->end = self->turn;
    self->settled = true;
}

static cgr_status next_piece(sheet *self)
{
    if (self->used == self->size && refill(self))
        return CGR_ERROR_FILE;
    const char *start = self->buffer + self->used;
    self->line +=
        self->line == 0 || self->latest == '\n' || (self->latest == '\r' && *start != '\n');
    while (self->used < self->size) {
        self->latest = self->buffer[self->used++];
        if (self->latest == '\n' || self->latest == '\r')
            break;
    }
    self->piece = (cgr_string){start, (size_t)(self->buffer + self->used - start)};
    self->turn = self->first;
    return CGR_OK;
}

/* Strictly, lest a stray quote swallow rows; but one inside an unquoted cell is just text. */
static bool parse(splitter *self, cgr_string piece)
{
    struct csv_parser *parser = &self->parser;
    if (piece.size == 0)
        return csv_fini(parser, add_cell, end_row, self) == 0;
    csv_set_blk_size(parser, self->fed); /* so that its buffer doubles */
    for (size_t done = 0;;) {
        done += csv_parse(parser, piece.bytes + done, piece.size - done, add_cell, end_row, self);
        if (done == piece.size || csv_error(parser) != CSV_EPARSE || parser->quoted)
            return done == piece.size;
        csv_set_opts(parser, CSV_REPALL_NL);
        done += csv_parse(parser, piece.bytes + done, 1, add_cell, end_row, self);
        csv_set_opts(parser, STRICT | CSV_REPALL_NL);
    }
}

static cgr_status split(const sheet *self, splitter *each)
{
    cgr_error *error = self->reading->error;
    if (each->whole) {
        each->row.count = each->row.filled = each->text.size = each->fed = 0;
        each->row.line = self->line;
        each->whole = each->quoted = false;
    }
    each->fed += self->piece.size;
    each->quoted |= memchr(self->piece.bytes, '"', self->piece.size) != NULL;
    size_t limit = cgr_arena_config(self->reading->arena)->max_record;
    if (each->fed > limit)
        return CGR_FAIL(error, CGR_ERROR_LIMIT,
                        "a row is past the size limit of %zu bytes (max_record)", limit);
    if (parse(each, self->piece))
        return each->text.failed ? error->status : CGR_OK;
    if (csv_error(&each->parser) != CSV_EPARSE)
        return CGR_FAIL(error, CGR_ERROR_MEMORY, "out of memory");
    if (self->settled)
        return CGR_FAIL(error, CGR_ERROR_FORMAT, "cell %zu %s", each->row.count + 1,
                        self->piece.size ? "goes on after its closing quote"
                                         : "opens a quote that is never closed");
    csv_free(&each->parser);
    start_parser(each);
    return CGR_OK;
}

cgr_status sheet_next(sheet *self, const sheet_row **row)
{
    const cgr_reading *reading = self->reading;
    for (*row = NULL; !*row;) {
        if (self->turn == self->end) {
            if (self->line > 0 && self->piece.size == 0)
                break;
            if (next_piece(self))
                return reading->error->status;
        }
        splitter *each = &self->splitters[self->turn++];
        if (split(self, each))
            return cgr_error_prefix(reading->error, "%.500s: line %zu: ", reading->name,
                                    each->row.line);
        bool has_cells = each->row.count > 1 || (each->row.count == 1 && each->quoted);
        if (each->whole && (each->row.filled > 0 || (self->settled && has_cells)))
            *row = &each->row;
    }
    return CGR_OK;
}
