#include "backends/opencl/shim/forwarder/rebind.h"

#include "core/base/relocations.h"

#include <string.h>

static void *own_function(const char *name, void *current, void *context)
{
    (void)current;
    const gprof_opencl_table *table = context;
    for (size_t i = 0; strncmp(name, "cl", 2) == 0 && i < table->count; i++) {
        if (strcmp(name, table->functions[i].name) == 0) {
            return *(void **)table->functions[i].slot;
        }
    }
    return NULL;
}

static int visit_library(struct dl_phdr_info *in, size_t size, void *context)
{
    (void)size;
    const gprof_opencl_table *table = context;
    for (size_t i = 0; i < table->count; i++) {
        if (gprof_library_holds(in, *(uintptr_t *)table->functions[i].slot)) {
            gprof_library_rebind(in, own_function, context);
            break;
        }
    }
    return 0;
}

void gprof_rebind_vendor(const gprof_opencl_table *table)
{
    dl_iterate_phdr(visit_library, (void *)table);
}
