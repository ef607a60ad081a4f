/* The forwarding libOpenCL.so, for a vendor's library that has no loader. Each function jumps
 * through a slot, and the slots are handed to gprof as a host's own table would be. No argument is
 * looked at.
 *
 * This is a template. src/cli/opencl/tailor.c makes a copy that depends on the vendor's library and
 * exports only the functions which that has. The vendor's other exports are found in the vendor's
 * library, as a dependency's are. */
#include "backends/opencl/calls/table.h"
#include "backends/opencl/shim/entry.h"
#include "backends/opencl/shim/forwarder/rebind.h"
#include "backends/opencl/shim/forwarder/settings.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <pthread.h>

/* Not GPROF_CL_COMMANDS, whose parameters depend on the driver's version. */
#define FORWARDED(X) GPROF_CL_CORE_FUNCTIONS(X) GPROF_CL_PLAIN_EXTENSIONS(X)

/* The first values give it a place in the file. */
GPROF_API gprof_forwarder_settings gprof_forwarder = {.vendor = "-", .gprof = "-"};

static gprof_cl_table slots;

#define ROW(name, ...) {#name, &slots.name},
static const gprof_opencl_function functions[] = {FORWARDED(ROW)};
static gprof_opencl_table table = {
    .size = sizeof table, .functions = functions, .count = GPROF_COUNT(functions)};

static _Atomic bool is_constructed;
static _Atomic bool is_ready;

static void fill_slots(void)
{
    table.library = dlopen(gprof_forwarder.vendor, RTLD_LAZY | RTLD_NOLOAD);
    for (size_t i = 0; table.library && i < table.count; i++) {
        *(void **)functions[i].slot = dlsym(table.library, functions[i].name);
    }
    dlerror();
    gprof_rebind_vendor(&table);
}

static void find_vendor(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    GPROF_KEEP_ERRNO;
    pthread_once(&once, fill_slots);
}

__attribute__((constructor)) static void construct(void)
{
    find_vendor();
    is_constructed = true;
}

/* If gprof cannot be had, the slots stay the vendor's. */
static void attach(void)
{
    const bool is_loaded = gprof_find_instance() || dlopen(gprof_forwarder.gprof, RTLD_NOW);
    const gprof_cl_entry_points *gprof = is_loaded ? gprof_cl_join() : NULL;
    /* The program's own copy of gprof may be of an older version. */
    if (gprof && gprof->size > offsetof(gprof_cl_entry_points, attach_table)) {
        gprof->attach_table(&table);
    }
    dlerror();
    is_ready = true;
}

/* gprof starts with the program's first call, so a process that makes none pays nothing. Calls pass
 * straight through while the vendor's constructors run, which is before ours, and while this thread
 * is attaching. */
static GPROF_COLD void get_ready(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local bool is_attaching;
    GPROF_KEEP_ERRNO;
    find_vendor();
    if (is_constructed && !is_attaching) {
        is_attaching = true;
        pthread_once(&once, attach);
        is_attaching = false;
    }
}

/* The call is a jump, so no frame of ours hides the caller from a stack walk. The C names differ
 * from the exported ones, since the headers declare some of those with other types. */
/* clang-format off */
#define FORWARD(name, returns, traits, object, ...) \
    GPROF_API GPROF_CL_RETURN_TYPE returns CL_API_CALL \
    forward_##name(GPROF_CL_DECLARE(__VA_ARGS__)) __asm__(#name); \
    GPROF_CL_RETURN_TYPE returns CL_API_CALL forward_##name(GPROF_CL_DECLARE(__VA_ARGS__)) \
    { \
        if (GPROF_UNLIKELY(!is_ready)) { \
            get_ready(); \
        } \
        return __atomic_load_n(&slots.name, __ATOMIC_ACQUIRE)(GPROF_CL_NAMES(__VA_ARGS__)); \
    }
/* clang-format on */
FORWARDED(FORWARD) /* NOLINT: the rows fix the signatures */
