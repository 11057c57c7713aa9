#include "sources.h"

#include <fenv.h>

#define XY "{'x': ['a', 'b'], 'y': 'c'}"
#define XY_ROWS "{'x':[[1.5,2.0],[4.0,5.0]],'y':[3.0,-6.0]}"

static cgr_source *table(const char *columns, const char *text)
{
    scratch_file("t.csv", text);
    return open_source("{'type': 'table', 'files': 't.csv', 'batch_size': 2, 'columns': %s}",
                       columns);
}

/* A table of this one cell, under these options. */
static cgr_source *cell(const char *options, const char *text)
{
    return table(cgr_format(arena, &error, "{'v': {'column': 'v', %s}}", options),
                 cgr_format(arena, &error, "n,v\n1,%s\n", text));
}

TEST(large_numbers_raise_no_overflow_that_a_host_could_trap)
{
    feclearexcept(FE_ALL_EXCEPT);
    assert_fails(cell("'dtype': 'float32'", "4e38"), "range");
    assert_fails(cell("'dtype': 'float32'", "400000000000000000000000000000000000000"), "range");
    assert_fails(cell("'dtype': 'float64'", "1E+999"), "range");
    assert_fails(cell("'dtype': 'float32'", "0x1p999"), "a number");
    ck_assert(!fetestexcept(FE_OVERFLOW));
}

TEST(a_sheet_reads_alike_however_it_was_saved)
{
    const char *const forms[] = {
        "a,b,c\n1.5,2,3\n4,5,-6\n",
        "\xef\xbb\xbf\"a\",b,c\r\n1.5,\"2\",3\r\n4,5,-6",
        "a,b,c\r1.5,2,3\r4,5,-6\r",
        "sep=;\na;b;c\n1,5;2;3\n4;5.0;-0,6E+1\n",
        "sep=|\na|b|c\n1.5|2|3\n4|5|-6\n",
        "\xef\xbb\xbf\"sep=:\"\r\na:b:c\r\n1.5:2:3\r\n4:5:-6\r\n",
        "\ta\tb\tc\n0\t1.5\t2\t3\n1, 2\t4\t5\t-6\n",
        "\"Best\" of 2024, a\n,,\n C ,B,A,,\n\n3,2, 1.5\xc2\xa0\n , ,\n-6,+5,4.,,\n,,\n",
        "\"note\n(long)\",a,b,c\n6\" nail,1.5,2,3\n\"x\n\"\"y\"\"\",4,5,-6\n",
        "\"a\", \"b\", \"c\"\n1.5, \"2\" , 3\n4, 5, -6\n",
        "A,a,b ,b,c\n0,1.5,0,2,3\n0,4,0,5,-6\n",
    };
    for (size_t i = 0; i < CGR_COUNT(forms); i++)
        assert_gives(table(XY, forms[i]), XY_ROWS);
}

TEST(a_header_may_differ_in_the_case_of_any_letter)
{
    assert_gives(table("{'x': ['änderung', 'ЦЕНА'], 'y': 'Σ'}",
                       "caf\xe9,ÄNDERUNG,Цена,σ\n0,1.5,2,3\n0,4,5,-6\n"),
                 XY_ROWS);
}

TEST(each_file_has_its_own_header_and_delimiter)
{
    scratch_file("1.csv", "a,b,c\n1.5,2,3\n");
    scratch_file("2.csv", "c;a;b\n");
    scratch_file("3.csv", "c;a;b\n-6;4;5\n");
    assert_gives(
        open_source("{'type': 'table', 'files': '?.csv', 'batch_size': 2, 'columns': " XY "}"),
        XY_ROWS);
}

TEST(a_delimiter_can_be_given)
{
    scratch_file("t.csv", "a|b|c\n1.5|2|3\n4|5|-6\n");
#define GIVEN \
    "{'type': 'table', 'files': 't.csv', 'batch_size': 2, 'columns': " XY ", 'delimiter': '%s'}"
    assert_gives(open_source(GIVEN, "|"), XY_ROWS);
    assert_fails(open_source(GIVEN, "||"), "#/delimiter", "one ASCII character");
}

TEST(cells_become_their_dtype)
{
    assert_gives(cell("'dtype': 'int64'", "-9007199254740993"), "{'v':[-9007199254740993]}");
    assert_gives(cell("'dtype': 'uint8'", " 255"), "{'v':[255]}");
    assert_gives(cell("'dtype': 'float64'", "1e300"), "{'v':[1e300]}");
    assert_gives(cell("'dtype': 'bool'", "TRUE"), "{'v':[true]}");
    assert_gives(cell("'dtype': 'string'", " 007 "), "{'v':[' 007 ']}");
    assert_gives(cell("'categories': ['a', 'b']", "b "), "{'v':[1]}");
    assert_gives(table("{'v': {'column': 'v', 'dtype': 'string'}}", "n, v\n1, \"a, b\"\n2, c\n"),
                 "{'v':['a, b','c']}");
    assert_gives(table("{'v': {'column': 'v', 'dtype': 'string'}}", "\tv\n0\ta\n"), "{'v':['a']}");
}

TEST(an_empty_cell_takes_the_missing_value)
{
    assert_gives(cell("'missing': 'NaN'", " "), "{'v':['NaN']}");
    assert_gives(cell("'dtype': 'string', 'missing': ''", ""), "{'v':['']}");
    assert_gives(cell("'categories': ['a', 'b'], 'missing': -1", ""), "{'v':[-1]}");
    assert_gives(cell("'categories': ['a', 'b'], 'missing': 'b'", ""), "{'v':[1]}");
    assert_fails(cell("'dtype': 'string'", ""), "empty", "\"missing\"");
}

TEST(the_words_for_no_value_take_the_missing_value)
{
    assert_gives(cell("'missing': -1", "NaN"), "{'v':[-1.0]}");
    assert_gives(cell("'dtype': 'int32', 'missing': -1", " NA"), "{'v':[-1]}");
    assert_gives(cell("'dtype': 'bool', 'missing': true", "#N/A"), "{'v':[true]}");
    assert_gives(cell("'categories': ['EU'], 'missing': -1", "NA"), "{'v':[-1]}");
    assert_gives(cell("'categories': ['EU', 'NA'], 'missing': -1", "NA "), "{'v':[1]}");
    assert_gives(cell("'dtype': 'string', 'missing': ''", "NA"), "{'v':['NA']}");
    assert_fails(cell("'dtype': 'float32'", "NA"), "is NA", "\"missing\"");
}

#define OPTIONAL "{'v': {'column': 'v', 'missing': -1}}"

TEST(empty_quotes_alone_on_a_line_are_a_record)
{
    assert_gives(table(OPTIONAL, "\"\"\nv\n1\n\"\"\r\n\n  \n\"\""),
                 "{'v':[1.0,-1.0]} {'v':[-1.0]}");
    assert_fails(table("{'v': 'v'}", "v\n\"\"\n"), "line 2", "empty");
    assert_fails(table(OPTIONAL, "n,v\n\"\"\n"), "line 2", "expected 2 cells");
}

TEST(a_row_of_only_delimiters_is_skipped_unless_it_is_kept)
{
    const char *text = "n,v\n,\n\n1,2\n\"\",\"\"\n";
    assert_gives(table("{'v': 'v'}", text), "{'v':[2.0]}");
    assert_gives(table(OPTIONAL ", 'empty_rows': 'skip'", text), "{'v':[2.0]}");
    assert_gives(table(OPTIONAL ", 'empty_rows': 'keep'", text), "{'v':[-1.0,2.0]} {'v':[-1.0]}");
    ck_assert_str_eq(warnings, "");
    assert_gives(table(OPTIONAL, text), "{'v':[2.0]}");
    assert_warned("t.csv: line 2", "empty_rows");
    ck_assert_ptr_null(strstr(warnings, "line 5"));
}

TEST(a_comma_that_may_group_thousands_is_refused_beside_decimal_points)
{
    assert_fails(table("{'v': 'v'}", "n;v\n1;1,250\n2;950.5\n"), "line 3", "\"1,250\"");
    assert_fails(table("{'v': 'v'}", "n;v\n1;950.5\n2;-1,250\n"), "line 3", "ambiguous");
    assert_gives(table("{'v': 'v'}", "n;v\n1.1;1,250\n2;0,5\n"), "{'v':[1.25,0.5]}");
    ck_assert_str_eq(warnings, "");
    assert_gives(table("{'v': ['n', 'v']}", "n;v\n0.5;1,250\n"), "{'v':[[0.5,1.25]]}");
    assert_warned("t.csv", "\"1,250\"", "another column");
}

TEST(a_file_of_another_format_is_named)
{
    assert_fails(table(XY, "\x1f\x8b\x08\x08"), "t.csv", "gzip");
    assert_fails(table(XY, "PK\x03\x04"), "t.csv", ".xlsx");
}

TEST(a_cell_is_read_whole_or_refused)
{
    const char *const words[] = {"12kg", "n/a", "nan", "inf", "0x10", "1 2", "\"1,5\"", "-", "1e"};
    for (size_t i = 0; i < CGR_COUNT(words); i++)
        assert_fails(cell("'missing': 0", words[i]), "t.csv: line 2: column \"v\"", "a number");
    assert_fails(cell("'dtype': 'float32'", "1e39"), "1e39", "float32");
    assert_fails(cell("'dtype': 'int64'", "2.0"), "an integer", "2.0");
    assert_fails(cell("'dtype': 'int64'", "9223372036854775808"), "out of range");
    assert_fails(cell("'dtype': 'uint8'", "-1"), "out of range", "uint8");
    assert_fails(cell("'dtype': 'bool'", "2"), "true, false");
    assert_fails(cell("'categories': ['tcp']", "TCP"), "\"TCP\"", "mean \"tcp\"");

    static const char nul[] = "v\n1\0002\n";
    cgr_source *source = table("{'v': 'v'}", "");
    scratch_bytes("t.csv", nul, sizeof nul - 1);
    assert_fails(source, "line 2", "NUL");
}

TEST(a_point_that_may_group_thousands_is_refused_beside_decimal_commas)
{
    assert_gives(table("{'v': 'v'}", "n;v\n1;1.250\n"), "{'v':[1.25]}");
    assert_fails(table("{'v': 'v'}", "n;v\n1;1.250\n2;0,5\n"), "\"1.250\"", "ambiguous");
    assert_fails(table("{'v': 'v'}", "n;v\n-0,5;1.250\n"), "\"1.250\"", "ambiguous");
    assert_gives(table("{'v': 'v'}", "n;v\n1,2,3;1.250\n"), "{'v':[1.25]}");
    assert_fails(table("{'v': 'v'}", "v\n1,5\n"), "1,5", "only with the delimiter \";\"");
    assert_fails(table("{'v': 'v'}", "n;v\n1;1.250,5\n"), "a number", "1.250,5");
}

TEST(damage_names_the_line_and_follows_the_rows_before_it)
{
    assert_gives(table(XY, "a,b,c\r\n1.5,2,3\r\n\r\n4,5,-6\r\n7,8\r\n"), XY_ROWS "!");
    assert_says("t.csv: line 5", "expected 3 cells", "got 2");
    assert_fails(table(XY, "a,b,c\n1,5,2,3\n"), "line 2", "got 4");
    assert_fails(table(XY, "a,b,c,d\n1,2,3,\"x\ny\"\n1,2,3,\"z\n1,2,3,4\n"), "line 4",
                 "never closed");
    assert_fails(table(XY, "a,b,c,d\n1,2,3,\"x\"y\n1,2,3,\"z\"\n"), "line 2", "closing quote");
    assert_fails(table(XY, "title\na,depth,c\n1,2,3\n"), "line 2", "no column \"b\"");
    assert_fails(table(XY, "a,b,c,b\n"), "2 columns named \"b\"");
    assert_fails(table(XY, ""), "t.csv", "no row names");
}

TEST(a_row_keeps_to_the_limits)
{
    scratch_file("t.csv", cgr_format(arena, &error, "v\n%0300d\n", 1));
    const char *json =
        "{'type': 'table', 'files': 't.csv', 'batch_size': 1, 'columns': {'v': 'v'}}";
    assert_fails(open_source_in(sources_registry(CGR_SIZED(cgr_config, .max_record = 200)), json),
                 "line 2", "200 bytes");
    scratch_file("t.csv", "v,\n1,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,\n");
    assert_fails(open_source_in(sources_registry(CGR_SIZED(cgr_config, .max_leaves = 20)), json),
                 "line 2", "20 cells");
}

TEST(mistakes_in_columns_name_their_place)
{
    assert_fails(table("{}", ""), "#/columns", "at least one");
    assert_fails(table("{'x': ['a', 1]}", ""), "#/columns/x/1");
    assert_fails(cell("'dtype': 'int64', 'categories': ['a']", ""), "not both");
    assert_fails(cell("'categories': ['a', 'a']", ""), "#/columns/v/categories/1", "repeated");
    assert_fails(cell("'dtype': 'int64', 'missing': 1.5", ""), "#/columns/v/missing");
    assert_fails(cell("'mising': 1", ""), "mean \"missing\"");
}

/* Enough text to cross the reader's buffers and blocks at every kind of place. */
PROPERTY(written_rows_read_back, 6)
{
    enum {
        ROWS = 5000
    };
    const char *ending = (const char *[]){"\n", "\r\n", "\r"}[seed % 3];
    char delimiter = seed % 2 ? ',' : '\t';
    cgr_text text = {.arena = arena, .error = &error};
    cgr_text_format(&text, "note%cvalue%s", delimiter, ending);
    for (size_t i = 0; i < ROWS; i++)
        cgr_text_format(&text, "\"%*s\"\"%c%s\"%c%zu.25%s", (int)(cgr_random_bits(seed, i) % 60),
                        "", delimiter, ending, delimiter, i, ending);
    cgr_text_format(&text, "cut");
    cgr_source *source = table("{'note': {'column': 'note', 'dtype': 'string'}, 'value': 'value'}",
                               cgr_text_finish(&text));
    size_t wrong = 0;
    for (size_t i = 0; i < ROWS; i += 2) {
        const cgr_nest *batch = next_batch(source);
        const cgr_string *notes = cgr_tensor_data(cgr_nest_get(batch, "note"));
        wrong += notes[1].size != (cgr_random_bits(seed, i + 1) % 60) + 2 + strlen(ending);
        wrong += cgr_tensor_number(cgr_nest_get(batch, "value"), 0) != (double)i + 0.25;
    }
    ck_assert_uint_eq(wrong, 0);
    assert_fails(source, "line 10002:");
}
