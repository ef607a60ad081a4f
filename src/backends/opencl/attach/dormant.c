#include "backends/opencl/attach/dormant.h"

#include "backends/opencl/attach/loader.h"
#include "core/base/common.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FIRST_FUNCTION "clGetExtensionFunctionAddress"

static gprof_cl_waker *_Atomic waker; /* the rest is set before this, and stays */
static const char *path;
static void *(*vendors_function)(const char *);
static ElfW(Sym) * symbol;
static uintptr_t base; /* of the library, which its symbols' values are relative to */

static bool point_symbol_at(const void *function)
{
    const uintptr_t size = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)&symbol->st_value / size * size);
    const int protection = gprof_cl_protection_at((uintptr_t)page);
    if (protection == 0 || mprotect(page, size, protection | PROT_WRITE) != 0) {
        return false;
    }
    __atomic_store_n(&symbol->st_value, (uintptr_t)function - base, __ATOMIC_RELEASE);
    mprotect(page, size, protection);
    return true;
}

/* The loader keeps this, and may call it for as long as the process lives. */
static void *find_function(const char *name)
{
    gprof_cl_waker *wake = atomic_exchange(&waker, NULL);
    if (wake) {
        GPROF_KEEP_ERRNO;
        point_symbol_at((const void *)vendors_function);
        wake(path, __builtin_return_address(0));
    }
    return vendors_function(name);
}

bool gprof_cl_should_stay_dormant(const char *library)
{
    return fnmatch("*libnvidia-opencl.so*", library, 0) == 0;
}

bool gprof_cl_leave_dormant(const char *library, gprof_cl_waker *wake)
{
    void *vendor = symbol ? NULL : dlopen(library, RTLD_LAZY | RTLD_NODELETE);
    void *function = vendor ? dlsym(vendor, FIRST_FUNCTION) : NULL;
    Dl_info found;
    void *entry = NULL;
    if (!function || !dladdr1(function, &found, &entry, RTLD_DL_SYMENT) || !entry ||
        strcmp(found.dli_sname, FIRST_FUNCTION) != 0) {
        return false;
    }
    path = found.dli_fname;
    vendors_function = function;
    symbol = entry;
    base = (uintptr_t)function - symbol->st_value;
    waker = wake;
    if (!point_symbol_at((const void *)find_function)) {
        waker = NULL;
        return false;
    }
    return true;
}

bool gprof_cl_has_dormant(void)
{
    return waker;
}
