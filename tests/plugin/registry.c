#include "support/model.h"

#include <cgraph/plugin.h>

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

static const cgr_nest *pass(cgr_call *call)
{
    return call->value;
}

static const char *another_core(void)
{
    return CGR_VERSION;
}

static const cgr_type relay = CGR_TYPE("big-relay", .aliases = CGR_NAMES("wire"),
                                       .methods = CGR_METHODS(CGR_METHOD("apply", .call = pass)));
static const cgr_type rival =
    CGR_TYPE("wire", .methods = CGR_METHODS(CGR_METHOD("apply", .call = pass)));
static const cgr_type broken =
    CGR_TYPE("broken", .methods = CGR_METHODS(CGR_METHOD("apply", .help = "No code.")));

static cgr_plugin plugin_of(const char *name, const cgr_type *const *types)
{
    return (cgr_plugin){.size = sizeof(cgr_plugin),
                        .abi_major = CGR_ABI_MAJOR,
                        .core = cgr_version,
                        .name = name,
                        .types = types};
}

TEST(type_names_ignore_case_and_punctuation)
{
    cgr_plugin plugin = plugin_of("mine", CGR_TYPES(&relay));
    assert_ok(cgr_registry_add(test_registry(), &plugin, &error));
    ck_assert_str_eq(cgr_registry_type(test_registry(), "Big_Relay", &error)->name, "big-relay");
    ck_assert_str_eq(cgr_registry_type(test_registry(), "WIRE", &error)->name, "big-relay");
    ck_assert_ptr_null(cgr_registry_type(test_registry(), "big-realy", &error));
    assert_says("big-realy", "did you mean \"big-relay\"");
}

TEST(the_first_of_two_with_one_name_wins)
{
    cgr_plugin first = plugin_of("first", CGR_TYPES(&rival));
    cgr_plugin again = plugin_of("first", CGR_TYPES(&relay));
    cgr_plugin second = plugin_of("second", CGR_TYPES(&relay));
    assert_ok(cgr_registry_add(test_registry(), &first, &error));
    assert_ok(cgr_registry_add(test_registry(), &again, &error));
    ck_assert_ptr_null(cgr_registry_type(test_registry(), "big-relay", &error));
    assert_ok(cgr_registry_add(test_registry(), &second, &error));
    assert_made(cgr_registry_type(test_registry(), "big-relay", &error));
    ck_assert_str_eq(cgr_registry_type(test_registry(), "wire", &error)->name, "wire");
}

static cgr_status round_to_tens(const cgr_step *step)
{
    for (size_t i = 0; i < step->count; i++)
        ((float *)step->outputs[0])[i] = 10 * roundf(((const float *)step->inputs[0])[i] / 10);
    return CGR_OK;
}

static const cgr_nest *emit_round(cgr_call *call)
{
    return cgr_unary(call, "round", call->arguments[0]);
}

static const cgr_op tens_op = CGR_OP("round", .run = round_to_tens);
static const cgr_type tens_type = CGR_TYPE("tens", .methods = CGR_LAYER(emit_round));
static const cgr_type ones_type = CGR_TYPE("ones", .methods = CGR_LAYER(emit_round));

/* The standard op "round" came with ABI 1.1. */
PROPERTY(only_a_plugin_of_an_earlier_abi_keeps_its_op_and_only_for_itself, 2)
{
    cgr_plugin rounder = plugin_of("rounder", CGR_TYPES(&tens_type));
    cgr_plugin other = plugin_of("other", CGR_TYPES(&ones_type));
    rounder.ops = CGR_OPS(&tens_op);
    rounder.abi_minor = seed ? CGR_ABI_MINOR : 0;
    assert_ok(cgr_registry_add(test_registry(), &rounder, &error));
    assert_ok(cgr_registry_add(test_registry(), &other, &error));
    assert_runs("['tens']", "[17.2]", seed ? "[17]" : "[20]");
    assert_runs("['ones']", "[17.2]", "[17]");
}

TEST(registration_is_all_or_nothing)
{
    cgr_plugin plugin = plugin_of("mine", CGR_TYPES(&relay, &broken));
    ck_assert_int_eq(cgr_registry_add(test_registry(), &plugin, &error), CGR_ERROR_PLUGIN);
    assert_says("broken", "apply");
    ck_assert_ptr_null(cgr_registry_type(test_registry(), "big-relay", &error));
    assert_refused("{'plugins': ['mine']}", NULL, "mine", "not loaded");
}

TEST(another_abi_or_core_is_refused)
{
    cgr_plugin plugin = plugin_of("mine", NULL);
    plugin.abi_major = 2;
    ck_assert(cgr_registry_add(test_registry(), &plugin, &error));
    assert_says("ABI version 2.0", "has 1.");
    plugin.abi_major = CGR_ABI_MAJOR;
    plugin.abi_minor = CGR_ABI_MINOR + 1;
    ck_assert(cgr_registry_add(test_registry(), &plugin, &error));
    plugin.abi_minor = 0;
    plugin.core = another_core;
    ck_assert(cgr_registry_add(test_registry(), &plugin, &error));
    assert_says("another copy");
}

TEST(fields_past_a_descriptors_size_are_zero)
{
    cgr_type older = relay;
    older.size = offsetof(cgr_type, create);
    older.file_ending = ".never";
    cgr_plugin plugin = plugin_of("mine", CGR_TYPES(&older));
    assert_ok(cgr_registry_add(test_registry(), &plugin, &error));
    ck_assert_ptr_null(cgr_registry_type(test_registry(), "wire", &error)->file_ending);
}

static void count_warning(void *user, const char *message)
{
    ck_assert_ptr_nonnull(strstr(message, "junk.so"));
    ++*(int *)user;
}

TEST(a_broken_plugin_is_an_error_if_asked_for_and_else_a_warning)
{
    const char *junk = scratch_file("junk.so", "no code here");
    ck_assert_int_eq(cgr_registry_load(test_registry(), junk, &error), CGR_ERROR_PLUGIN);
    assert_says("junk.so");
    Dl_info c_library;
    ck_assert(dladdr(stdin, &c_library));
    ck_assert(cgr_registry_load(test_registry(), c_library.dli_fname, &error));
    assert_says("not a cgraph plugin");

    int heard = 0;
    const char *folders = cgr_format(arena, &error, ":absent::%s", scratch_path(""));
    assert_ok(cgr_registry_search(test_registry(), folders, count_warning, &heard, &error));
    ck_assert_int_eq(heard, 1);
}
