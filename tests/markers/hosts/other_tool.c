/* Somebody else's tool for NVTX, by variable or preloaded. */
#include <stdio.h>

__attribute__((visibility("default"))) int InitializeInjectionNvtx2(void)
{
    fputs("the other tool\n", stderr);
    return 1;
}

int InitializeInjectionNvtx2Preinject(void)
    __attribute__((alias("InitializeInjectionNvtx2"), visibility("default")));
