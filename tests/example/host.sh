#!/bin/sh
# The example host reaches its goal, and reports a spec that is missing.
set -eu
host=$BUILD_DIR/plugins/example/host

walk=$("$host" "$SOURCE_DIR/specs/policy.json")
echo "$walk"
test "$walk" = "action 0 leads to (1, 0)
action 0 leads to (2, 0)
action 3 leads to (2, -1)
action 0 leads to (3, -1)
action 3 leads to (3, -2)"

if message=$("$host" absent.json 2>&1); then
    exit 1
fi
echo "$message" | grep absent.json
