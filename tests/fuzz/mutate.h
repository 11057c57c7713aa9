/* Mutations that keep the syntax whole, which few changes of bytes do. */
#ifndef TESTS_FUZZ_MUTATE_H
#define TESTS_FUZZ_MUTATE_H

#include <cgraph/text.h>

typedef struct mutant {
    char *bytes;
    size_t size, room;
    uint64_t key;
} mutant;

/* libFuzzer's own mutations. Returns the size. */
size_t LLVMFuzzerMutate(char *bytes, size_t size, size_t room);

/* A random number below `count`, or 0. */
size_t draw(mutant *self, size_t count);

/* Puts `new` in the place of `old`, which lies in the mutant, if there is room. */
void replace(mutant *self, cgr_string old, cgr_string new);

/* These change the JSON that lies between the start and the first NUL. */
void mutate_json(mutant *self);
void cross_json(mutant *self, cgr_string other);

/* Changes one field of a Protocol Buffers message, at any depth. */
void mutate_message(mutant *self);

#endif
