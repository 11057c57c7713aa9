check_PROGRAMS += tests/check-value tests/nest-cases
TESTS += tests/check-value tests/nest-cases
EXTRA_DIST += tests/data/nest-cases.json

tests_check_value_SOURCES = \
	tests/embed/heap.c \
	tests/value/nest.c \
	tests/value/shape.c \
	tests/value/values.c \
	tests/value/values.h
tests_check_value_CPPFLAGS = $(TEST_CPPFLAGS)
tests_check_value_CFLAGS = $(TEST_CFLAGS)
tests_check_value_LDADD = $(TEST_LDADD)

tests_nest_cases_SOURCES = tests/value/nest-cases.c
tests_nest_cases_CPPFLAGS = $(TEST_CPPFLAGS)
tests_nest_cases_LDADD = $(CORE)
