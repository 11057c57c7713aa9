/* The library's version. */
#include <cgraph/api.h>

const char *cgr_version(void)
{
    return CGR_VERSION;
}
