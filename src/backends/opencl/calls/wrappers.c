/* The function table, as the wrappers that record each call. */
#include "backends/opencl/calls/dispatch.h"
#include "backends/opencl/calls/follow.h"
#include "backends/opencl/calls/ids.h"
#include "backends/opencl/calls/types.h"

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

/* For each form: how many words follow the parameters', the driver's call, the capture of those
 * words, and whether the call failed. */
#define WORDS_STATUS 0
#define CALL_STATUS(call) const cl_int result = status = call
#define TAIL_STATUS(index)
#define FAILED_STATUS (status != CL_SUCCESS)

#define WORDS_BUILT 1
#define CALL_BUILT CALL_STATUS
#define TAIL_BUILT(index) gprof_cl_capture_log(&call, index, program, status, pfn_notify)
#define FAILED_BUILT FAILED_STATUS

#define WORDS_OBJECT 1
#define CALL_OBJECT(call) const __auto_type result = call; hand_error_back(hosts_error, status)
#define TAIL_OBJECT(index) CAPTURE_OBJECT(&call, index, result)
#define FAILED_OBJECT (FAILED_STATUS || !result)

#define WORDS_LINKED 2
#define CALL_LINKED CALL_OBJECT
#define TAIL_LINKED(index) \
    TAIL_OBJECT(index); gprof_cl_capture_log(&call, (index) + 1, result, status, pfn_notify)
#define FAILED_LINKED FAILED_OBJECT

#define WORDS_MEMORY 1
#define CALL_MEMORY CALL_OBJECT
#define TAIL_MEMORY(index) gprof_capture_word(&call, index, (uintptr_t)result)
#define FAILED_MEMORY FAILED_STATUS

/* Asking for a function that is not there is no failure; getting no memory is. */
#define WORDS_ADDRESS 1
#define CALL_ADDRESS(call) void *const result = call
#define TAIL_ADDRESS TAIL_MEMORY
#define FAILED_ADDRESS (!result && (traits & GPROF_CALL_ALLOCATES))

#define WORDS_NOTHING 0
#define CALL_NOTHING(call) call; const int result = 0
#define TAIL_NOTHING(index)
#define FAILED_NOTHING false

#define FORM(part, returns) GPROF_PASTE(part##_, GPROF_CL_FORM returns)

/* Two functions have more than fifteen parameters, and the last of those are not recorded. */
#define AT(at, statement) \
    if ((at) < GPROF_PARAMETER_LIMIT) { \
        __attribute__((unused)) const unsigned index = (at) % GPROF_PARAMETER_LIMIT; \
        statement; \
    }
#define BEFORE(at, c_type, name, type, flags, back, before, after) AT(at, before)
#define AFTER(at, c_type, name, type, flags, back, before, after) AT(at, after)
#define INNER(name, object, ...) \
    __atomic_load_n(&gprof_cl_inner(object)->name, __ATOMIC_RELAXED)(GPROF_CL_NAMES(__VA_ARGS__))

#define WRAP_AS(name, shown, returns, call_traits, object, ...) \
    static GPROF_CL_RETURN_TYPE returns CL_API_CALL wrap_##name(GPROF_CL_DECLARE(__VA_ARGS__)) \
    { \
        enum { \
            traits = (call_traits), \
            declared = GPROF_MIN(GPROF_ARITY(__VA_ARGS__), GPROF_PARAMETER_LIMIT) \
        }; \
        gprof_thread *thread = gprof_needs() & GPROF_NEED_CALLS ? gprof_call_enter() : NULL; \
        if (GPROF_UNLIKELY(!thread)) { \
            return INNER(name, object, __VA_ARGS__); \
        } \
        GPROF_CAPTURE(call, thread, declared + FORM(WORDS, returns)); \
        __attribute__((unused)) union { size_t size; cl_uint count; } spare = {0}; \
        __attribute__((unused)) cl_int *hosts_error = NULL; \
        cl_int status = CL_SUCCESS; \
        GPROF_EACH(BEFORE, GPROF_SPACE, __VA_ARGS__) \
        gprof_capture_start(&call); \
        FORM(CALL, returns)(INNER(name, object, __VA_ARGS__)); \
        gprof_capture_stop(&call); \
        GPROF_EACH(AFTER, GPROF_SPACE, __VA_ARGS__) \
        FORM(TAIL, returns)(declared); \
        gprof_call_leave(&call, GPROF_FIRST_OPENCL_FUNCTION + GPROF_CL_INDEX(name), "opencl", \
                         #shown, status, FORM(FAILED, returns)); \
        return (GPROF_CL_RETURN_TYPE returns)result; \
    }
#define WRAP(name, ...) WRAP_AS(name, name, __VA_ARGS__)

/* clang-format on */

GPROF_CL_ROWS(WRAP, WRAP_AS) /* NOLINT: the rows fix the signatures */

#define WRAPPER(name, ...) .name = wrap_##name,
const gprof_cl_table gprof_cl_wrappers = {GPROF_CL_ROWS(WRAPPER, WRAPPER)};
