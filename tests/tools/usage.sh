#!/bin/sh
# What all commands share: options, plugins, exit statuses and failed writes.
# shellcheck source=tests/tools/lib.sh
. "$SOURCE_DIR/tests/tools/lib.sh"

help_and_version() {
    for command in cgraph-run cgraph-inspect; do
        run 0 "$command" --help
        has stdout "Usage: $command" '--plugin FILE' '--max-memory BYTES' '--weights FILE'
        run 0 "$command" --version
        grep -qE "^$command [0-9]+\.[0-9]+\.[0-9]+$" stdout
    done
}

unknown_options_are_named() {
    run 2 cgraph-run --wieghts w model.json
    has stderr --wieghts '"weights"'
    prints
    run 2 cgraph-inspect -x
    has stderr -x
    run 2 cgraph-run model.json --save
    has stderr '--save takes FILE'
    run 2 cgraph-run --typed=yes model.json
    has stderr '--typed takes no value'
}

numbers_are_strict() {
    for option in --seed=many --seed=-1 --seed= '--seed= 1' --seed=1.5 --seed=18446744073709551616 \
        --batch=0 --max-memory=0 --max-memory=1G --bench=-1 --bench=nan --bench=1e999 \
        --tolerance=0x1 --tolerance=1e; do
        run 2 cgraph-run "$option" model.json
        has stderr "${option%%=*}"
    done
}

options_that_clash() {
    run 2 cgraph-run
    run 2 cgraph-run --check --bench 1 model.json
    run 2 cgraph-run --bench 1 model.json input.json
    run 2 cgraph-run --check --expect want.json model.json
    run 2 cgraph-inspect dense stack
    run 2 cgraph-inspect --dot
    run 2 cgraph-inspect --schema --markdown
    run 2 cgraph-inspect --schema dense
}

plugins_are_loaded_by_name() {
    echo '{"type": "cube", "scale": 2}' >model.json
    feed '[3]'
    run 1 cgraph-run model.json
    run 0 cgraph-run --plugin "$BUILD_DIR/tests/tools/.libs/total.so" \
        --plugin "$BUILD_DIR/plugins/example/.libs/cube.so" model.json
    prints '[54.0]'
}

a_broken_plugin_fails_only_if_asked_for() {
    echo 'not code' >junk.so
    run 1 cgraph-inspect --plugin ./junk.so
    has stderr junk.so
    run 0 env CGRAPH_PLUGIN_PATH="$PWD:$CGRAPH_PLUGIN_PATH" cgraph-inspect
    has stderr warning junk.so
}

a_full_device_is_a_failure() {
    [ -c /dev/full ] || skip 'there is no /dev/full'
    echo '"negate"' >model.json
    feed 1
    for command in 'cgraph-run model.json' 'cgraph-run --help' cgraph-inspect; do
        run 1 sh -c "exec $command >/dev/full"
        has stderr 'standard output'
    done
}

a_closed_pipe_is_a_failure() {
    echo '"negate"' >model.json
    yes 1 2>/dev/null | { cgraph-run model.json 2>stderr || echo $? >status; } | head -n 1 >stdout
    prints -1.0
    [ "$(cat status)" = 1 ]
}

check help_and_version
check unknown_options_are_named
check numbers_are_strict
check options_that_clash
check plugins_are_loaded_by_name
check a_broken_plugin_fails_only_if_asked_for
check a_full_device_is_a_failure
check a_closed_pipe_is_a_failure
finish
