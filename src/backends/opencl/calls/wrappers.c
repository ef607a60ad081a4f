/* The function table, as the wrappers that record each call. */
#include "backends/opencl/calls/dispatch.h"
#include "backends/opencl/calls/follow.h"
#include "backends/opencl/calls/ids.h"
#include "backends/opencl/calls/types.h"
#include "core/calls/wrapper.h"

/* These two read the host's memory before the driver has checked it, so only when they must. */
#define MUST_CHOOSE_DRIVER (!GPROF_LOAD(gprof_cl_sole_inner))
#define FIRST_OF(count, list) \
    (MUST_CHOOSE_DRIVER && (count) != 0 && (list) ? (const void *)(list)[0] : NULL)

static const void *platform_in(const cl_context_properties *properties)
{
    for (; MUST_CHOOSE_DRIVER && properties && properties[0] != 0; properties += 2) {
        if (properties[0] == CL_CONTEXT_PLATFORM) {
            return (const void *)properties[1];
        }
    }
    return NULL;
}

/* These say whether the status shows that the driver read such an argument. */

GPROF_INLINE bool read_work_sizes(cl_int status, cl_uint dimensions)
{
    return status == CL_SUCCESS ||
           (dimensions <= 3 &&
            (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
             status == CL_INVALID_GLOBAL_WORK_SIZE || status == CL_INVALID_GLOBAL_OFFSET));
}

GPROF_INLINE bool read_events(cl_int status)
{
    return status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

GPROF_INLINE bool read_image(cl_int status)
{
    return status == CL_SUCCESS || status == CL_IMAGE_FORMAT_NOT_SUPPORTED ||
           status == CL_INVALID_IMAGE_SIZE;
}

GPROF_INLINE bool is_within(const cl_event *event, const cl_event *list, size_t count)
{
    return list && (uintptr_t)event - (uintptr_t)list < GPROF_MIN(count, 64) * sizeof(cl_event);
}

#define CAPTURE_OBJECT(call, index, handle) \
    gprof_capture_object(call, index, (uintptr_t)(handle), GPROF_CL_OBJECT_ID(handle))

GPROF_INLINE void capture_new_event(gprof_capture *call, unsigned index, const cl_event *event,
                                    cl_int status)
{
    if (event && status == CL_SUCCESS) {
        CAPTURE_OBJECT(call, index, *event);
    } else {
        gprof_capture_word(call, index, (uintptr_t)event);
    }
}

/* A copy, since threads may share the host's variable. It starts with the host's value, which some
 * of PoCL's functions look at and leave. */
GPROF_INLINE cl_int *borrow_error(cl_int *hosts, cl_int **saved, cl_int *status)
{
    *saved = hosts;
    *status = hosts ? *hosts : CL_SUCCESS;
    return status;
}

GPROF_INLINE void hand_error_back(cl_int *hosts, cl_int status)
{
    if (hosts) {
        *hosts = status;
    }
}

/* clang-format off */

#define WRAPPER_STATUS status
#define WRAPPER_LOCALS \
    __attribute__((unused)) union { size_t size; cl_uint count; } spare = {0}; \
    __attribute__((unused)) cl_int *hosts_error = NULL; \
    cl_int status = CL_SUCCESS

#define WORDS_STATUS 0
#define CALL_STATUS(call) const cl_int returned = status = call
#define TAIL_STATUS(slot)
#define FAILED_STATUS (status != CL_SUCCESS)

#define WORDS_BUILT 1
#define CALL_BUILT CALL_STATUS
#define TAIL_BUILT(slot) gprof_cl_capture_log(&call, slot, program, status, pfn_notify)
#define FAILED_BUILT FAILED_STATUS

#define WORDS_OBJECT 1
#define CALL_OBJECT(call) const __auto_type returned = call; hand_error_back(hosts_error, status)
#define TAIL_OBJECT(slot) CAPTURE_OBJECT(&call, slot, returned)
#define FAILED_OBJECT (FAILED_STATUS || !returned)

#define WORDS_LINKED 2
#define CALL_LINKED CALL_OBJECT
#define TAIL_LINKED(slot) \
    TAIL_OBJECT(slot); gprof_cl_capture_log(&call, (slot) + 1, returned, status, pfn_notify)
#define FAILED_LINKED FAILED_OBJECT

#define WORDS_MEMORY 1
#define CALL_MEMORY CALL_OBJECT
#define TAIL_MEMORY(slot) gprof_capture_word(&call, slot, (uintptr_t)returned)
#define FAILED_MEMORY FAILED_STATUS

/* Asking for a function that is not there is no failure; getting no memory is. */
#define WORDS_ADDRESS 1
#define CALL_ADDRESS(call) void *const returned = call
#define TAIL_ADDRESS TAIL_MEMORY
#define FAILED_ADDRESS (!returned && (traits & GPROF_CALL_ALLOCATES))

#define WORDS_NOTHING 0
#define CALL_NOTHING(call) call; const int returned = 0
#define TAIL_NOTHING(slot)
#define FAILED_NOTHING false

/* Hosts set several arguments for each launch, and a driver only copies them. No other function's
 * quick wrapper is used, so no other is compiled. */
#define IS_QUICK(name) \
    (GPROF_CL_INDEX(name) == GPROF_CL_INDEX(clSetKernelArg) || \
     GPROF_CL_INDEX(name) == GPROF_CL_INDEX(clSetKernelArgSVMPointer))

#define WRAP(name, returns, call_traits, object, ...) \
    static __attribute__((noinline)) GPROF_CL_RETURN_TYPE returns CL_API_CALL wrap_##name(GPROF_CL_DECLARE(__VA_ARGS__)) \
    { \
        enum { traits = (call_traits) }; \
        GPROF_WRAPPER_BODY(&gprof_cl_functions[GPROF_CL_INDEX(name)], GPROF_CL_FORM returns, \
                           GPROF_CL_RETURN_TYPE returns, gprof_cl_inner(object)->name, __VA_ARGS__); \
    } \
    static inline GPROF_CL_RETURN_TYPE returns CL_API_CALL quick_##name(GPROF_CL_DECLARE(__VA_ARGS__)) \
    { \
        enum { traits = (call_traits) }; \
        const gprof_cl_table *sole = atomic_load_explicit(&gprof_cl_sole_inner, memory_order_acquire); \
        GPROF_QUICK_WRAPPER_BODY(wrap_##name, sole, &gprof_cl_functions[GPROF_CL_INDEX(name)], \
                                 GPROF_CL_FORM returns, GPROF_CL_RETURN_TYPE returns, sole->name, __VA_ARGS__); \
    }
#define WRAP_AS(name, shown, ...) WRAP(name, __VA_ARGS__)

/* clang-format on */

GPROF_CL_ROWS(WRAP, WRAP_AS) /* NOLINT: the rows fix the signatures */

#define WRAPPER(name, ...) .name = IS_QUICK(name) ? quick_##name : wrap_##name,
const gprof_cl_table gprof_cl_wrappers = {GPROF_CL_ROWS(WRAPPER, WRAPPER)};
