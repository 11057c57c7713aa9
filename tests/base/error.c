#include "support/suite.h"

TEST(a_message_grows_at_both_ends)
{
    cgr_error_set(&error, CGR_ERROR_VALUE, "got %d", 3);
    ck_assert_int_eq(cgr_error_prefix(&error, "at %s: ", "obs"), CGR_ERROR_VALUE);
    cgr_error_append(&error, ", not %d", 2);
    ck_assert_str_eq(error.message, "at obs: got 3, not 2");
}

TEST(control_characters_are_escaped)
{
    cgr_error_set(&error, CGR_ERROR_SPEC, "%s", "two\nlines\x1b[0m%n");
    ck_assert_str_eq(error.message, "two\\nlines\\x1b[0m%n");
}

TEST(a_long_message_is_cut_between_characters)
{
    cgr_error_set(&error, CGR_ERROR_SPEC, "x");
    for (int i = 0; i < CGR_MESSAGE_SIZE; i++)
        cgr_error_append(&error, "é");
    ck_assert_str_eq(error.message + strlen(error.message) - strlen("é..."), "é...");
}

TEST(only_a_near_name_is_suggested)
{
    const char *names[] = {"units", "activation", "layers"};
    cgr_error_set(&error, CGR_ERROR_SPEC, "unknown");
    cgr_error_suggest(&error, "qqqqqq", names, 3);
    ck_assert_str_eq(error.message, "unknown");
    cgr_error_suggest(&error, "Layres", names, 3);
    ck_assert_str_eq(error.message, "unknown; did you mean \"layers\"?");
}

TEST(a_status_has_a_text)
{
    ck_assert_str_eq(cgr_status_text(CGR_ERROR_LIMIT), "past a limit");
    ck_assert_str_eq(cgr_status_text((cgr_status)(CGR_ERROR_RUN + 1)), "unknown status");
}
