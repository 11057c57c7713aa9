DOC_TESTS = tests/docs/pages.sh tests/docs/samples.sh

TESTS += $(DOC_TESTS)
EXTRA_DIST += $(DOC_TESTS) tests/docs/extract.awk tests/docs/match.awk
