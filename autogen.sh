#!/bin/sh
# Generates ./configure from a checkout. A release tarball has it already.
set -eu
cd "$(dirname "$0")"
mkdir -p m4
exec autoreconf --install
