#!/bin/sh
# Generates ./configure from a checkout. A release tarball has it already.
set -eu
cd "$(dirname "$0")"
mkdir -p m4
autoreconf --install

# Autoconf tidies up a crash dump named "core", and complains on finding our folder there.
sed -i 's/rm -f core /rm -f /' configure
