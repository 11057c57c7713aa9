#!/bin/sh
# Usage: installed.sh BINDIR PKGCONFIGDIR
# For "make installcheck": uses an install, shared or static, knowing only what pkg-config says.
# shellcheck source=tests/tools/lib.sh disable=SC2086 # flags are lists of words
. "$SOURCE_DIR/tests/tools/lib.sh"

bindir=$1
export PKG_CONFIG_PATH="$2${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
unset CGRAPH_PLUGIN_PATH

cflags=$($PKG_CONFIG --cflags cgraph-core) &&
    libs=$($PKG_CONFIG --libs cgraph-core) &&
    libdir=$($PKG_CONFIG --variable=libdir cgraph-core) &&
    includedir=$($PKG_CONFIG --variable=includedir cgraph-core) || exit 1
example=$SOURCE_DIR/plugins/example
policy=$SOURCE_DIR/specs/policy

cxx() {
    needs "${CXX:-c++}"
    "${CXX:-c++}" ${CXXFLAGS-} -std=c++11 -Wall -Wextra -Wpedantic -Werror "$@"
}

run_host() {
    run 0 env LD_LIBRARY_PATH="$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" ./host "$@"
}

the_commands_work() {
    run 0 "$bindir/cgraph-run" --expect "$policy.expected.json" "$policy.json" "$policy.input.json"
    [ ! -s stderr ] || fail "$(cat stderr)"
    run 0 "$bindir/cgraph-inspect"
    has stdout containers: layers: ops: train:
    run 0 "$bindir/cgraph-data" --version
    prints "cgraph-data $($PKG_CONFIG --modversion cgraph-core)"
}

# each_header_compiles_alone COMPILER...
each_header_compiles_alone() {
    for header in "$SOURCE_DIR"/core/include/cgraph/*.h; do
        name=${header##*/}
        cmp "$header" "$includedir/cgraph/$name"
        printf '#include <cgraph/%s>\n' "$name" "$name" >"$name.c"
    done
    "$@" -fsyntax-only $cflags ./*.c
}

# a_c_host_works PKG-CONFIG-OPTION...
a_c_host_works() {
    flags=$($PKG_CONFIG "$@" --cflags --libs cgraph-core)
    cc -o host "$example/host.c" $flags
    run_host "$policy.json"
    has stdout 'action 3 leads to (3, -2)'
}

a_cxx_host_works() {
    ! sanitized || skip 'the C++ compiler may lack the sanitizers of the C one'
    cxx -o host "$SOURCE_DIR/tests/install/host.cc" $cflags $libs
    run_host "$policy.json"
    prints 'action 3'
}

# With a static install, the plugin finds the core in the command.
a_plugin_works() {
    [ -e "$libdir/libcgraph-core.so" ] || libs=
    cc -shared -fPIC -o cube.so "$example/cube.c" $cflags $libs
    echo '{"type": "cube", "scale": 2}' >model.json
    feed '[[1, 2]]'
    run 0 "$bindir/cgraph-run" --plugin cube.so model.json
    prints '[[2.0, 16.0]]'
    run 0 "$bindir/cgraph-inspect" --verify cube.so
}

# The names are some that the standard plugins use inside.
a_host_may_use_any_name_without_our_prefix() {
    printf 'int %s;\n' dense_type stack_type add_op onnx__model__descriptor >names.c
    cc -o host names.c "$example/host.c" $cflags $libs
    run_host "$policy.json"
}

check the_commands_work
check each_header_compiles_alone cc -std=c11 -Wpedantic
check each_header_compiles_alone cxx -x c++
check a_c_host_works
check a_c_host_works --static
check a_cxx_host_works
check a_plugin_works
check a_host_may_use_any_name_without_our_prefix
finish
