/* Random keys and normal draws. */
#include <cgraph/random.h>

#include <math.h>

/* Box and Muller's transform. */
double cgr_random_normal(uint64_t key, uint64_t index)
{
    uint64_t own = cgr_random_bits(key, index);
    double radius = sqrt(-2 * log(cgr_random_uniform(own, 0)));
    return radius * cos(2 * M_PI * cgr_random_uniform(own, 1));
}

/* FNV-1a over the name, from a start that the seed decides, and mixed once more. */
uint64_t cgr_random_key(uint64_t seed, const char *name)
{
    uint64_t hash = cgr_random_bits(seed, 0);
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001b3);
    return cgr_random_bits(hash, 0);
}
