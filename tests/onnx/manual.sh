#!/bin/sh
# The manual lists the operators that the importer has.
page=$SOURCE_DIR/docs/onnx.md
written=$("$BUILD_DIR/tests/list-operators" <"$page") || exit
printf '%s\n' "$written" | diff "$page" - || {
    echo 'run "make update-docs"'
    exit 1
}
