/* Every function of the table that the driver has, with NULL handles, and pointers that crash
 * whoever follows them. The loader would refuse a NULL handle itself, so these go straight to the
 * driver's dispatch table, as a host with no loader does. */
#include "backends/opencl/calls/table.h"
#include "calls/hosts/every_function.h"
#include "core/calls/schema.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static void *guard;
static char expected[1024];

static bool is_unsafe(const char *name)
{
    static const char *const names[] = {
        /* PoCL 3.1 does not implement these, and exits. */
        "clCreateFromGLBuffer", "clCreateFromGLRenderbuffer", "clGetGLObjectInfo",
        "clGetGLTextureInfo",
        /* These follow a pointer before they check a handle, so they get bad values of their own.
         */
        "clEnqueueNDRangeKernel", "clEnqueueTask", "clCreateBufferWithProperties",
        "clCreateImageWithProperties", "clCreateSamplerWithProperties",
        "clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform",
        "clGetPlatformIDs",
        /* gprof reads this list first, to add the profiling flag. */
        "clCreateCommandQueueWithProperties"};
    for (size_t i = 0; i < GPROF_COUNT(names); i++) {
        if (strcmp(names[i], name) == 0) {
            return true;
        }
    }
    return strstr(name, "INTEL"); /* PoCL 6 checks no handle in these */
}

static uintptr_t bad_value(const char *name, unsigned flags)
{
    if (strcmp(name, "errcode_ret") == 0) {
        return (uintptr_t)&error;
    }
    if (!(flags & GPROF_PARAMETER_POINTER)) {
        return 0;
    }
    return (uintptr_t)guard;
}

static void expect(const char *name, unsigned flags)
{
    const size_t size = strlen(expected);
    if (bad_value(name, flags) == (uintptr_t)guard) {
        snprintf(expected + size, sizeof expected - size, "%s=%p~", name, guard);
    } else if (*name) {
        snprintf(expected + size, sizeof expected - size, "%s=~", name);
    }
}

/* clang-format off */
#define WORD(...) uintptr_t
#define EXPECT(index, c_type, name, type, flags, ...) expect(#name, flags);
#define VALUE(index, c_type, name, type, flags, ...) bad_value(#name, flags)
#define STATUS_OF_STATUS(call) error = call
#define STATUS_OF_BUILT(call) error = call
#define STATUS_OF_OBJECT(call) call
#define STATUS_OF_LINKED(call) call
#define STATUS_OF_MEMORY(call) call
#define STATUS_OF_ADDRESS(call) call
#define STATUS_OF_NOTHING(call) call

/* Each argument is passed as a word, which both of our platforms allow for integers and pointers. */
#define REFUSE(name, function, returns, ...) \
    static void refuse_##name(const world *all, const cl_icd_dispatch *driver) \
    { \
        (void)all, (void)driver; \
        GPROF_CL_RETURN_TYPE returns (*entry)(GPROF_EACH(WORD, GPROF_COMMA, __VA_ARGS__)) = \
            is_unsafe(#name) ? NULL : (void *)(function); \
        if (entry) { \
            error = CL_SUCCESS; \
            expected[0] = '\0'; \
            GPROF_EACH(EXPECT, GPROF_SPACE, __VA_ARGS__) \
            GPROF_PASTE(STATUS_OF_, GPROF_CL_FORM returns)(entry(GPROF_EACH(VALUE, GPROF_COMMA, __VA_ARGS__))); \
            report(#name, error, "%s", expected); \
        } \
    }
#define REFUSE_CORE(name, returns, traits, object, ...) REFUSE(name, driver->name, returns, __VA_ARGS__)
#define REFUSE_EXTENSION(name, returns, traits, object, ...) REFUSE(name, extension(all, #name), returns, __VA_ARGS__)
#define NO_ROW(...)
/* clang-format on */

GPROF_CL_CORE_FUNCTIONS(REFUSE_CORE)
GPROF_CL_EXTENSION_ROWS(REFUSE_EXTENSION, NO_ROW)

void call_with_bad_arguments(const world *all)
{
    const cl_icd_dispatch *driver = *(const cl_icd_dispatch **)all->cl.platform;
    guard = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#define RUN(name, ...) refuse_##name(all, driver);
    GPROF_CL_ROWS(RUN, NO_ROW)

    cl_context context = all->cl.context;
    const cl_ulong unknown[] = {0x7777, 1, 0};
    CALL(clEnqueueTask(all->cl.queue, all->unset, 0, NULL, guard), "~event=%p", guard);
    clCreateCommandQueueWithProperties(context, all->cl.device, unknown, &error);
    report("clCreateCommandQueueWithProperties", error, "~properties=%p, ~", P(unknown));
    clCreateBufferWithProperties(context, unknown, 0, 8, NULL, &error);
    report("clCreateBufferWithProperties", error, "~properties=%p, ~", P(unknown));
    clCreateImageWithProperties(context, unknown, 0, NULL, NULL, NULL, &error);
    report("clCreateImageWithProperties", error, "~properties=%p, ~", P(unknown));
    clCreateSamplerWithProperties(context, unknown, &error);
    report("clCreateSamplerWithProperties", error, "~sampler_properties=%p, ~", P(unknown));
}
