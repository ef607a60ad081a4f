#include "calls/hosts/every_function.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

cl_int error;
static uint64_t digest;

void output(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        digest = digest * 31 + ((const uint8_t *)bytes)[i];
    }
}

void report(const char *call, cl_int status, const char *format, ...)
{
    printf("%.*s\t%d\t%llx\t", (int)strcspn(call, "("), call, status, (unsigned long long)digest);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
    digest = 0;
}

void *extension(const world *all, const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(all->cl.platform, name);
    output(&(int){function != NULL}, sizeof(int));
    report("clGetExtensionFunctionAddressForPlatform", CL_SUCCESS, "platform=%p, func_name=\"%s\"",
           P(all->cl.platform), name);
    return function;
}

int main(void)
{
    world all = {0};
    CL_OK(clGetPlatformIDs(1, &all.cl.platform, NULL));
    call_object_functions(&all);
    call_command_functions(&all);
    call_with_bad_arguments(&all);
    return 0;
}
