#!/bin/sh
# The suites that read and write numbers, in a host whose locale has a decimal comma.
# shellcheck source=tests/tools/lib.sh
. "$SOURCE_DIR/tests/tools/lib.sh"

localedef -i de_DE -f UTF-8 "$scratch/de_DE.UTF-8"

passes_in_german() {
    [ -d "$scratch/de_DE.UTF-8" ] || skip 'the German locale cannot be made'
    [ -x "$BUILD_DIR/tests/check-$1" ] || skip "$1 is left out"
    [ "$(LOCPATH=$scratch LC_ALL=de_DE.UTF-8 locale decimal_point)" = , ]
    # Check's own report is kept out of the log, where it would be counted twice.
    LOCPATH=$scratch TEST_LOCALE=de_DE.UTF-8 "$BUILD_DIR/tests/check-$1" >stdout ||
        fail "$(grep -v Checks: stdout)"
}

for suite in value json space tensorfile model layers source train; do
    check passes_in_german "$suite"
done
finish
