/* A made-up driver's one function, behind the real wrapper skeleton. It returns its argument. */
#ifndef GPROF_TESTS_CALLS_TOY_H
#define GPROF_TESTS_CALLS_TOY_H

#include "core/calls/wrapper.h"

#define WRAPPER_LOCALS
#define WRAPPER_STATUS returned
#define WORDS_STATUS 0
#define CALL_STATUS(call) const int returned = call
#define TAIL_STATUS(slot)
#define FAILED_STATUS (returned < 0)

static inline int toy_driver(int value)
{
    return value;
}

static int (*toy_inner)(int) = toy_driver;

static inline int toy_call(const gprof_function *function, int value)
{
    GPROF_WRAPPER_BODY(
        function, STATUS, int, toy_inner,
        (int, value, gprof_type_i32, 0, 0, gprof_capture_word(&call, slot, (uint64_t)value), ));
}

#endif
