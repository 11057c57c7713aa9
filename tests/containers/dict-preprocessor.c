/* dict-preprocessor-stack. */
#include "support/model.h"

#define SPEC                                                \
    "{'type': 'dict-preprocessor-stack', 'preprocessors': " \
    "{'a': ['negate'], 'b': {'inner': ['abs']}, 'c': {'type': 'multiply', 'factor': 2}}}"

TEST(listed_entries_change_and_the_others_pass)
{
    assert_value(run_method(load_spec(SPEC), "preprocess",
                            "{'a': [1], 'b': {'inner': [-2], 'other': [-3]}, 'c': [4], 'd': [5]}"),
                 "{'a': [-1], 'b': {'inner': [2], 'other': [-3]}, 'c': [8], 'd': [5]}");
}

TEST(a_listed_key_must_be_there)
{
    assert_refused(SPEC, "{'a': [1], 'b': {'other': [3]}, 'c': [4]}", "b (dict-preprocessor-stack)",
                   "missing key \"inner\"");
    assert_refused(SPEC, "[1]", "missing key \"a\"", "float32[1]");
}

TEST(preprocessors_go_by_key)
{
    assert_refused("{'type': 'dict-preprocessor-stack', 'preprocessors': ['abs']}", NULL,
                   "#/preprocessors");
}
