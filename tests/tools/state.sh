#!/bin/sh
# cgraph-run on a model with state: resets, changing shapes and bad values.
# shellcheck source=tests/tools/lib.sh
. "$SOURCE_DIR/tests/tools/lib.sh"

reset="\"\$reset\""

run_total() {
    [ -e model.json ] || echo '["total"]' >model.json
    run "$@" --plugin "$BUILD_DIR/tests/tools/.libs/total.so" model.json
}

state_carries_over_until_a_reset() {
    feed "{$reset: true}" "{$reset: [0]}" '[1, 2]' '[1, 2]' "{$reset: [1]}" '[1, 2]' \
        "{$reset: true}" '[1, 2]'
    run_total 0 cgraph-run
    prints '[1.0, 2.0]' '[2.0, 4.0]' '[3.0, 2.0]' '[1.0, 2.0]'
}

state_follows_a_change_of_shape() {
    narrow='{"amount": [1], "unused": [[0]]}' wide='{"amount": [1], "unused": [[0, 0]]}'
    feed "$narrow" "$wide" "$narrow" "$wide"
    run_total 0 cgraph-run
    prints '[1.0]' '[2.0]' '[3.0]' '[4.0]'
}

the_batch_size_changes_only_after_a_reset() {
    feed '[1]' "{$reset: true}" '[1, 2]' "{$reset: true}" '[5]' '[1, 2]'
    run_total 1 cgraph-run
    prints '[1.0]' '[1.0, 2.0]' '[5.0]'
    has stderr stdin:6
}

a_reset_is_strict() {
    for rows in false null 1 '[-1]' '[0.0]' '[[0]]' '[2]' 'true, "k": 1'; do
        feed '[1, 2]' "{$reset: $rows}"
        run_total 1 cgraph-run
        prints '[1.0, 2.0]'
    done
}

bad_values_leave_the_state_alone() {
    echo '["total", {"type": "convert-type", "to_dtype": "uint8"}]' >model.json
    feed '[1]' '[1, 2]' '[1000]' '{"amount": [1000], "unused": [[0]]}' "{$reset: [0, 9]}" '[1]' \
        '{"amount": [1], "unused": [[0]]}'
    run_total 1 cgraph-run --keep-going
    has stderr '4 values failed'
    sed -i '/error/d' stdout
    prints '[1]' '[2]' '[3]'
}

check state_carries_over_until_a_reset
check state_follows_a_change_of_shape
check the_batch_size_changes_only_after_a_reset
check a_reset_is_strict
check bad_values_leave_the_state_alone
finish
