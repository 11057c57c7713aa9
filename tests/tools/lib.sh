# shellcheck shell=sh
# For test scripts, which "make check" gives SOURCE_DIR, BUILD_DIR and the commands on PATH:
#
#     . "$SOURCE_DIR/tests/tools/lib.sh"
#     negates() { echo '"negate"' >model.json; feed 2; run 0 cgraph-run model.json; prints -2.0; }
#     check negates
#     finish
set -u

checks=0 failures=0
scratch=$(mktemp -d) || exit 99
trap 'rm -rf "$scratch"' EXIT

# check COMMAND...: one test, in a subshell and an empty folder. Any command that fails ends it.
check() {
    checks=$((checks + 1))
    mkdir "$scratch/$checks"
    (
        set -e
        cd "$scratch/$checks"
        : >stdin
        "$@"
    )
    case $? in
    0) echo "ok: $*" ;;
    77) echo "skipped: $*" && checks=$((checks - 1)) && rm -r "${scratch:?}/$((checks + 1))" ;;
    *) echo "FAILED: $*" && failures=$((failures + 1)) ;;
    esac
}

# A script's last command: prints the line that a Check program ends with, and gives the status.
finish() {
    echo "Checks: $checks, Failures: $failures, Errors: 0"
    [ "$failures" -eq 0 ]
}

fail() {
    printf '%s\n' "$*" >&2
    exit 1
}

skip() {
    printf '%s\n' "$*" >&2
    exit 77
}

needs() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

sanitized() {
    case "${CC-} ${CFLAGS-}" in *-fsanitize=*) true ;; *) false ;; esac
}

static_build() {
    [ ! -e "$BUILD_DIR/core/.libs/libcgraph-core.so" ]
}

# The compiler of the build, with its flags.
cc() {
    # shellcheck disable=SC2086 # both are lists of words
    command ${CC:-cc} ${CFLAGS-} -Wall -Wextra -Werror "$@"
}

# feed LINE...: the standard input of each later run.
feed() {
    printf '%s\n' "$@" >stdin
}

# run STATUS COMMAND...: leaves the files stdout and stderr. A failure must come with a message.
run() {
    wanted=$1 status=0
    shift
    "$@" <stdin >stdout 2>stderr || status=$?
    [ "$status" -eq "$wanted" ] || fail "$* ended with $status, not $wanted: $(cat stderr)"
    [ "$status" -eq 0 ] || [ -s stderr ] || fail "$* failed without a message"
}

# prints [LINE...]: the latest run printed just these lines, spaces aside.
prints() {
    [ "$(tr -d ' ' <stdout)" = "$(printf '%s\n' "$@" | tr -d ' ')" ] ||
        fail "expected $*, but got $(cat stdout)"
}

# has FILE TEXT...
has() {
    file=$1
    shift
    for text; do
        grep -qF -e "$text" "$file" || fail "no \"$text\" in $file: $(cat "$file")"
    done
}

# use_install FOLDER: copies the staged install there, far from its prefix, and has the shell and
# pkg-config find that copy alone. Sets bindir and libdir.
use_install() {
    cp -RP "$BUILD_DIR/tests/stage" "$1"
    { read -r bindir && read -r libdir; } <"$1/paths"
    bindir=$(realpath "$1$bindir") libdir=$(realpath "$1$libdir")
    unset CGRAPH_PLUGIN_PATH LD_LIBRARY_PATH
    export PATH="$bindir:$PATH"
    export PKG_CONFIG_PATH="$libdir/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
}

# spares FILE COMMAND...: the command refuses to save over a file that it reads, and does no work.
spares() {
    spared=$1
    shift
    cp "$spared" before
    run 1 "$@"
    has stderr 'would overwrite'
    [ ! -s stdout ] || fail "it printed $(cat stdout)"
    cmp before "$spared"
}
