/* nest-flatten. */
#include "support/model.h"

TEST(leaves_come_depth_first_in_key_order)
{
    assert_runs("'nest-flatten'", "{'z': [1], 'm': {'$tuple': [[2], {'k': [3]}]}, 'e': {}}",
                "{'$tuple': [[2], [3], [1]]}");
}

TEST(leaves_are_counted_without_input_where_they_are_known)
{
    assert_made(
        load_spec("[{'type': 'select', 'inputs': ['x', 'y', 'z']}, 'nest-flatten', 'subtract']"));
    assert_refused("['concat', 'nest-flatten', 'subtract']", NULL, "nest-flatten", "subtract");
}
