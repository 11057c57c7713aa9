#!/bin/sh
# An install, after it has been moved.
# shellcheck source=tests/tools/lib.sh
. "$SOURCE_DIR/tests/tools/lib.sh"

! static_build || skip 'these test the shared library'

the_commands_find_the_library_and_its_plugins() {
    use_install 'moved here'
    ldd "$bindir/cgraph-run" >libraries
    has libraries "$bindir/"
    run 0 cgraph-run --expect "$SOURCE_DIR/specs/policy.expected.json" \
        "$SOURCE_DIR/specs/policy.json" "$SOURCE_DIR/specs/policy.input.json"
    [ ! -s stderr ]
    rm "$libdir/cgraph/layers.so"
    run 1 cgraph-inspect dense
}

pkg_config_follows_the_move() {
    use_install moved
    [ "$(realpath "$(pkg-config --variable=plugindir cgraph-core)")" = "$libdir/cgraph" ]
    [ -f "$(pkg-config --variable=includedir cgraph-core)/cgraph/cgr.h" ]
}

examples_are_not_installed() {
    use_install moved
    run 1 cgraph-inspect cube
}

the_core_links_little() {
    ! sanitized || skip 'sanitizers bring libraries'
    use_install moved
    readelf -d "$libdir/libcgraph-core.so" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' >needed
    has needed libc.so
    ! grep -vE '^(lib(c|m|dl|jansson)\.so|ld-linux)' needed || fail 'the core needs more'
}

the_core_is_small() {
    ! sanitized || skip 'sanitizers add code'
    use_install moved
    strip -o stripped.so "$libdir/libcgraph-core.so"
    size=$(wc -c <stripped.so)
    [ "$size" -lt $((300 * 1024)) ] || fail "the core has $size bytes"
}

check the_commands_find_the_library_and_its_plugins
check pkg_config_follows_the_move
check examples_are_not_installed
check the_core_links_little
check the_core_is_small
finish
