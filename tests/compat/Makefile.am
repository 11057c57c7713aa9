COMPAT_TESTS = tests/compat/abi.sh tests/compat/files.sh

TESTS += $(COMPAT_TESTS)
EXTRA_DIST += $(COMPAT_TESTS) \
	tests/compat/README.md \
	tests/compat/abi \
	tests/compat/format-1 \
	tests/compat/host.c \
	tests/compat/keep-abi \
	tests/compat/layout.awk \
	tests/compat/plugin.c
