/* The one skeleton of a wrapper that records a driver call, and of the function's description.
 *
 * A backend lists its functions as rows, in which each parameter is a tuple:
 *
 *     (C type, name, schema type, GPROF_PARAMETER_* flags, how far back its chooser is, before,
 * after)
 *
 * `before` and `after` are statements that run around the driver's call, and one of them captures
 * the parameter. They see `call`, the parameter's `slot`, the other parameters, the backend's own
 * locals and, after, `returned` and `ok`. Parameters past GPROF_PARAMETER_LIMIT are not recorded.
 *
 * What a function returns has a form, such as STATUS. For each form the backend defines:
 *
 *     WORDS_form       how many values follow the parameters, such as the returned one
 *     CALL_form(call)  makes the driver's call, and declares `returned`
 *     TAIL_form(slot)  captures those values
 *     FAILED_form      whether the call failed
 *
 * It also defines WRAPPER_LOCALS, its declarations, and WRAPPER_STATUS, the call's error code. */
#ifndef GPROF_CORE_CALLS_WRAPPER_H
#define GPROF_CORE_CALLS_WRAPPER_H

#include "core/base/each.h"
#include "core/calls/capture.h"

/* clang-format off */

/* For GPROF_EACH: the tuple as a gprof_parameter. */
#define GPROF_PARAMETER_OF(at, c_type, name, type, flags, back, ...) \
    {#name, &(type), flags, (back) ? (at) - (back) : 0},

#define GPROF_IN_SLOT(at, statement) \
    if ((at) < GPROF_PARAMETER_LIMIT) { \
        __attribute__((unused)) const unsigned slot = (at) % GPROF_PARAMETER_LIMIT; \
        statement; \
    }
#define GPROF_BEFORE(at, c_type, name, type, flags, back, before, after) GPROF_IN_SLOT(at, before)
#define GPROF_AFTER(at, c_type, name, type, flags, back, before, after) GPROF_IN_SLOT(at, after)
#define GPROF_PASS(at, c_type, name, ...) name
#define GPROF_CALL_INNER(inner, ...) \
    (gprof_assert_unlocked(), __atomic_load_n(&(inner), __ATOMIC_RELAXED))(GPROF_EACH(GPROF_PASS, GPROF_COMMA, __VA_ARGS__))

/* Makes the call for a `thread` that has entered it. `start` and `stop` read the clock. */
#define GPROF_CAPTURED_CALL(start, stop, form, inner, ...) \
    enum { gprof_slots = GPROF_MIN(GPROF_ARITY(__VA_ARGS__), GPROF_PARAMETER_LIMIT) }; \
    GPROF_CAPTURE(call, thread, gprof_slots + GPROF_PASTE(WORDS_, form)); \
    WRAPPER_LOCALS; \
    GPROF_EACH(GPROF_BEFORE, GPROF_SPACE, __VA_ARGS__) \
    __attribute__((unused)) const uint32_t usual_count = call.word_count; \
    start; \
    GPROF_PASTE(CALL_, form)(GPROF_CALL_INNER(inner, __VA_ARGS__)); \
    stop; \
    const bool ok = !(GPROF_PASTE(FAILED_, form)); \
    GPROF_EACH(GPROF_AFTER, GPROF_SPACE, __VA_ARGS__) \
    GPROF_PASTE(TAIL_, form)(gprof_slots)

/* A wrapper's body. `function` is its gprof_function, and `inner` the variable that points to what
 * it wraps, which may change at any time. The tuples follow. */
#define GPROF_WRAPPER_BODY(function, form, c_type, inner, ...) \
    gprof_thread *thread = GPROF_LIKELY(gprof_needs() & GPROF_NEED_CALLS) ? gprof_call_enter() : NULL; \
    if (GPROF_UNLIKELY(!thread)) { \
        return GPROF_CALL_INNER(inner, __VA_ARGS__); \
    } \
    GPROF_CAPTURED_CALL(gprof_capture_start(&call), gprof_capture_stop(&call), form, inner, __VA_ARGS__); \
    gprof_call_leave(&call, function, (int32_t)(WRAPPER_STATUS), !ok); \
    return (c_type)returned

/* The body of a second wrapper, for a function that is called often and takes its driver only
 * nanoseconds. It encodes a plain call by itself, which takes 2 KiB of code, and passes any other to
 * `wrapper`, the first. So does a false `condition`. */
#define GPROF_QUICK_WRAPPER_BODY(wrapper, condition, function, form, c_type, inner, ...) \
    gprof_thread *thread = GPROF_LIKELY(condition) ? gprof_call_enter_plainly(function) : NULL; \
    if (GPROF_UNLIKELY(!thread)) { \
        return wrapper(GPROF_EACH(GPROF_PASS, GPROF_COMMA, __VA_ARGS__)); \
    } \
    GPROF_CAPTURED_CALL(call.start_ticks = gprof_cycle_counter(), call.end_ticks = gprof_cycle_counter(), \
                        form, inner, __VA_ARGS__); \
    gprof_call_leave_quickly(&call, function, (int32_t)(WRAPPER_STATUS), !ok, usual_count); \
    return (c_type)returned

/* clang-format on */

#endif
