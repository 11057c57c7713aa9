/* What libFuzzer calls. FUZZ_TARGET names the target. */
#include "mutate.h"
#include "trial.h"

#include <cgraph/random.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const char *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(char *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const char *first, size_t first_size, const char *second,
                                 size_t second_size, char *bytes, size_t room, unsigned seed);

static cgr_registry *registry;
static target *fuzz;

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

size_t draw(mutant *self, size_t count)
{
    self->key = cgr_random_bits(self->key, 0);
    return count ? self->key % count : 0;
}

void replace(mutant *self, cgr_string old, cgr_string new)
{
    if (!old.bytes || !new.bytes || self->size - old.size + new.size > self->room)
        return;
    size_t start = (size_t)(old.bytes - self->bytes);
    memmove(self->bytes + start + new.size, old.bytes + old.size, self->size - start - old.size);
    memcpy(self->bytes + start, new.bytes, new.size);
    self->size += new.size - old.size;
}

/* Where the part that has a syntax starts: behind the length of a header, or a source's options. */
static size_t start_of_part(const char *bytes, size_t size, bool message)
{
    size_t start = 0;
    if (fuzz == fuzz_safetensors)
        start = 8;
    else if (fuzz == fuzz_npy)
        start = 10;
    else if (fuzz == fuzz_record && message)
        start = strnlen(bytes, size) + 1;
    return start < size ? start : size;
}

/* Changes that part, with an item of `other` if given, and keeps the header's length true. */
static size_t change(mutant whole, const cgr_string *other)
{
    bool message = fuzz == fuzz_onnx || (fuzz == fuzz_record && !other && draw(&whole, 4));
    size_t start = start_of_part(whole.bytes, whole.size, message);
    mutant part = {whole.bytes + start, whole.size - start, whole.room - start, whole.key};
    if (message) {
        mutate_message(&part);
    } else if (other) {
        size_t skipped = start_of_part(other->bytes, other->size, false);
        cross_json(&part, (cgr_string){other->bytes + skipped, other->size - skipped});
    } else {
        mutate_json(&part);
    }

    uint16_t length = 0;
    if (!message && start >= 8) {
        char *stored = whole.bytes + (fuzz == fuzz_npy ? start - sizeof length : 0);
        memcpy(&length, stored, sizeof length);
        length = (uint16_t)(length + start + part.size - whole.size);
        memcpy(stored, &length, sizeof length);
    }
    return start + part.size;
}

size_t LLVMFuzzerCustomMutator(char *bytes, size_t size, size_t room, unsigned seed)
{
    mutant whole = {bytes, size, room, seed};
    return size <= room && draw(&whole, 3) ? change(whole, NULL)
                                           : LLVMFuzzerMutate(bytes, size, room);
}

size_t LLVMFuzzerCustomCrossOver(const char *first, size_t first_size, const char *second,
                                 size_t second_size, char *bytes, size_t room, unsigned seed)
{
    size_t size = first_size < room ? first_size : room;
    return change((mutant){memcpy(bytes, first, size), size, room, seed},
                  &(cgr_string){second, second_size});
}
