/* Tests each table of vector kernels that this processor can run against the scalar one. */
#include "arrays.h"

#include <stdio.h>

int main(void)
{
    test_exceptions(&scalar_kernels);
    for (size_t i = 0; vector_kernels(i); i++) {
        const kernel_table *kernels = vector_kernels(i);
        printf("%s: ", kernels->name);
        fflush(stdout);
        test_elements(kernels);
        test_links(kernels);
        test_rows(kernels);
        test_products(kernels);
        test_networks(kernels);
        test_quantized(kernels);
        test_rules(kernels);
        test_exceptions(kernels);
        puts("agrees with scalar");
    }
    return 0;
}
