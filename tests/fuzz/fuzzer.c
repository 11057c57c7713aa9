/* What libFuzzer calls. FUZZ_TARGET names the target.
 *
 * Few changes of bytes leave JSON well formed, so half of the mutations move whole items. */
#include "trial.h"

#include <cgraph/random.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const char *bytes, size_t size);
size_t LLVMFuzzerMutate(char *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(char *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const char *first, size_t first_size, const char *second,
                                 size_t second_size, char *bytes, size_t room, unsigned seed);

static cgr_registry *registry;
static target *fuzz;

static const char *const extremes[] = {"0",
                                       "1",
                                       "2",
                                       "3",
                                       "-1",
                                       "-2",
                                       "7",
                                       "17",
                                       "65",
                                       "256",
                                       "65536",
                                       "2147483647",
                                       "2147483648",
                                       "4294967296",
                                       "4611686018427387904",
                                       "9223372036854775807",
                                       "-9223372036854775808",
                                       "0.5",
                                       "1e-320",
                                       "1e39",
                                       "-1e308",
                                       "null",
                                       "true",
                                       "false",
                                       "\"\"",
                                       "\"NaN\"",
                                       "[]",
                                       "[[]]",
                                       "[0]",
                                       "[1,1]",
                                       "[2,0]",
                                       "{}"};

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    (void)count, (void)arguments;
    const char *name = getenv("FUZZ_TARGET");
    REQUIRE(name && target_named(name));
    fuzz = target_named(name);
    registry = trial_registry();
    return 0;
}

int LLVMFuzzerTestOneInput(const char *bytes, size_t size)
{
    trial_run(registry, fuzz, (cgr_string){bytes, size});
    return 0;
}

static size_t draw(uint64_t *key, size_t count)
{
    *key = cgr_random_bits(*key, 0);
    return count ? *key % count : 0;
}

/* A safetensors file starts with the length of its JSON. */
static size_t prefix_size(void)
{
    return fuzz == fuzz_safetensors ? sizeof(uint64_t) : 0;
}

/* What stands between one of the `openers` and the next comma or closing bracket of that level.
 * Strings are not minded: a wrong guess only costs one execution. */
static cgr_string some_item(cgr_string input, const char *openers, uint64_t *key)
{
    if (input.size <= prefix_size())
        return (cgr_string){0};
    const char *text = input.bytes + prefix_size();
    size_t size = strnlen(text, input.size - prefix_size());
    size_t start = draw(key, size);
    while (start < size && !strchr(openers, text[start]))
        start++;
    size_t depth = 0;
    for (size_t end = ++start; end < size; end++) {
        if (depth == 0 && strchr(",]})", text[end]))
            return (cgr_string){text + start, end - start};
        depth += strchr("[{(", text[end]) != NULL;
        depth -= strchr("]})", text[end]) != NULL;
    }
    return (cgr_string){0};
}

/* Puts `new` in the place of `old`, which lies in `bytes`. Returns the size. */
static size_t replace(char *bytes, size_t size, size_t room, cgr_string old, cgr_string new)
{
    if (!old.bytes || !new.bytes || size - old.size + new.size > room)
        return size;
    size_t start = (size_t)(old.bytes - bytes);
    memmove(bytes + start + new.size, old.bytes + old.size, size - start - old.size);
    memcpy(bytes + start, new.bytes, new.size);
    uint64_t length = 0;
    memcpy(&length, bytes, prefix_size());
    length += new.size - old.size;
    memcpy(bytes, &length, prefix_size());
    return size - old.size + new.size;
}

size_t LLVMFuzzerCustomMutator(char *bytes, size_t size, size_t room, unsigned seed)
{
    uint64_t key = seed;
    cgr_string old = some_item((cgr_string){bytes, size}, draw(&key, 2) ? ":" : "[(,", &key);
    if (!old.bytes || fuzz == fuzz_onnx || draw(&key, 2))
        return LLVMFuzzerMutate(bytes, size, room);
    const char *new = extremes[draw(&key, CGR_COUNT(extremes))];
    return replace(bytes, size, room, old, (cgr_string){new, strlen(new)});
}

/* An item of the second input replaces one of the first, or goes ahead of it. */
size_t LLVMFuzzerCustomCrossOver(const char *first, size_t first_size, const char *second,
                                 size_t second_size, char *bytes, size_t room, unsigned seed)
{
    uint64_t key = seed;
    size_t size = first_size < room ? first_size : room;
    memcpy(bytes, first, size);
    const char *opener = CGR_NAMES(":", "[", "{", ",")[draw(&key, 4)];
    cgr_string old = some_item((cgr_string){bytes, size}, opener, &key);
    cgr_string new = some_item((cgr_string){second, second_size}, opener, &key);
    if (*opener != ':' && draw(&key, 2)) {
        old.size = 0;
        size = replace(bytes, size, room, old, (cgr_string){",", 1});
    }
    return replace(bytes, size, room, old, new);
}
