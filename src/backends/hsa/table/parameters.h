/* The vocabulary of the function table. Each ARG_ is one or more of the tuples that
 * core/calls/wrapper.h describes. Their statements also see the call's status, as `outcome`.
 * A `kind` such as `agent` stands for both hsa_agent_t and its schema type. */
#ifndef GPROF_HSA_TABLE_PARAMETERS_H
#define GPROF_HSA_TABLE_PARAMETERS_H

#include "core/base/each.h"

/* clang-format off */

#define ARG_WORD(c_type, name, type, word) \
    (c_type, name, type, 0, 0, gprof_capture_word(&call, slot, (uint64_t)(word)), )
#define ARG_VALUE(c_type, name, type) ARG_WORD(c_type, name, type, name)
#define ARG_ADDRESS(c_type, name) ARG_VALUE(c_type, name, gprof_type_address)
#define ARG_U16(name) ARG_VALUE(uint16_t, name, gprof_type_u16)
#define ARG_U32(name) ARG_VALUE(uint32_t, name, gprof_type_u32)
#define ARG_U64(name) ARG_VALUE(uint64_t, name, gprof_type_u64)
#define ARG_I32(name) ARG_VALUE(int32_t, name, gprof_type_i32)
#define ARG_I64(name) ARG_VALUE(int64_t, name, gprof_type_i64)
#define ARG_BOOL(name) ARG_VALUE(bool, name, gprof_type_bool)
#define ARG_AS(c_type, kind, name) ARG_VALUE(c_type, name, gprof_hsa_type_##kind)
#define ARG_ENUM(kind, name) ARG_AS(hsa_##kind##_t, kind, name)
#define ARG_HANDLE(kind, name) ARG_WORD(hsa_##kind##_t, name, gprof_hsa_type_##kind, (name).handle)
#define ARG_STRUCT(kind, name) \
    (hsa_##kind##_t, name, gprof_hsa_type_##kind, 0, 0, gprof_capture_bytes(&call, slot, &(name), sizeof(name), true), )
#define ARG_NONE (void, , gprof_type_bytes, GPROF_PARAMETER_EXTRA, 0, gprof_capture_word(&call, slot, 0), )

/* An object's id is looked up first, since destroying it takes the id away. */
#define ARG_OBJECT(c_type, name, type, map, handle) \
    (c_type, name, type, 0, 0, capture_object(&call, slot, &(map), (uintptr_t)(handle)), )
#define ARG_SIGNAL(name) ARG_OBJECT(hsa_signal_t, name, gprof_hsa_type_signal, gprof_hsa_signals, (name).handle)
#define ARG_EXECUTABLE(name) \
    ARG_OBJECT(hsa_executable_t, name, gprof_hsa_type_executable, gprof_hsa_executables, (name).handle)
#define ARG_QUEUE(c_type) ARG_OBJECT(c_type, queue, gprof_type_address, gprof_hsa_queues, queue)

#define ARG_CALLBACK(returned, name, ...) ARG_ADDRESS(__typeof__(returned (*)(__VA_ARGS__)), name)

/* This callback runs inside the call, and the calls that it makes are the host's. */
#define ARG_VISITOR(name, ...) \
    (__typeof__(hsa_status_t (*)(__VA_ARGS__)), name, gprof_type_address, 0, 0, \
     (gprof_capture_word(&call, slot, (uintptr_t)(name)), call.thread->in_call = 0), \
     (call.thread->in_call = 1, call.thread->correlation = 0))

/* A pointer is followed only after a call that succeeded. */
#define ARG_POINTER(c_type, name, type, after) (c_type, name, type, GPROF_PARAMETER_POINTER, 0, , after)
#define ARG_BYTES(c_type, name, type, size) \
    ARG_POINTER(c_type, name, type, gprof_capture_bytes(&call, slot, (const void *)(name), size, ok))
#define ARG_ARRAY(c_type, name, type, count) ARG_BYTES(c_type, name, type, (count) * sizeof(__typeof__(*(name))))
#define ARG_ONE(c_type, name, type) ARG_ARRAY(c_type, name, type, 1)
#define ARG_IN(kind, name) ARG_ONE(const hsa_##kind##_t *, name, gprof_hsa_type_##kind)
#define ARG_OUT(kind, name) ARG_ONE(hsa_##kind##_t *, name, gprof_hsa_type_##kind)
#define ARG_OUT_ADDRESS(c_type, name) ARG_ONE(c_type, name, gprof_type_address)
#define ARG_OUT_TEXT(name) \
    ARG_POINTER(const char **, name, gprof_type_text, capture_text_at(&call, slot, name, ok))
#define ARG_NEW(c_type, name, type, map) \
    ARG_POINTER(c_type, name, type, capture_new_object(&call, slot, &(map), name, ok))
#define ARG_NEW_SIGNAL(name) ARG_NEW(hsa_signal_t *, name, gprof_hsa_type_signal, gprof_hsa_signals)
#define ARG_NEW_EXECUTABLE(name) \
    ARG_NEW(hsa_executable_t *, name, gprof_hsa_type_executable, gprof_hsa_executables)
#define ARG_NEW_QUEUE ARG_NEW(hsa_queue_t **, queue, gprof_type_address, gprof_hsa_queues)

/* The runtime has also read a name that it says it does not know. It ignores most options. */
#define ARG_NAME(name) \
    ARG_POINTER(const char *, name, gprof_type_text, gprof_capture_text(&call, slot, name, \
        ok || outcome == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME || outcome == HSA_STATUS_ERROR_INVALID_ISA_NAME))
#define ARG_OPTIONS ARG_POINTER(const char *, options, gprof_type_text, gprof_capture_text(&call, slot, options, ok))

/* The attribute, `back` parameters earlier, chooses the value's type. `query` asks for the attribute
 * `length_of` into `length`, and is evaluated only for a value whose length another one gives. */
#define ARG_ATTRIBUTE(kind) ARG_ENUM(kind, attribute)
#define ARG_SIZED_INFO(kind, back, query) \
    (void *, value, gprof_type_bytes, GPROF_PARAMETER_POINTER | GPROF_PARAMETER_CHOSEN, back, , { \
        const gprof_member *member = ok ? gprof_type_member(&gprof_hsa_type_##kind, attribute) : NULL; \
        __attribute__((unused)) const uint32_t length_of = member ? (uint32_t)member->hint : 0; \
        uint32_t length = 0; \
        if (member && member->hint & GPROF_HSA_INFO_SIZED && (query) != HSA_STATUS_SUCCESS) { \
            member = NULL; \
        } \
        capture_info(&call, slot, member, value, length); \
    })
#define ARG_INFO(kind) ARG_ATTRIBUTE(kind), ARG_SIZED_INFO(kind, 1, HSA_STATUS_ERROR)
#define ARG_INFO_FROM(kind, function, ...) \
    ARG_ATTRIBUTE(kind), ARG_SIZED_INFO(kind, 1, GPROF_HSA_DRIVER(function)(__VA_ARGS__, length_of, &length))

/* (form, C type, schema type). wrappers.c and schema.c each say what a form means to them. */
#define RETURNS_STATUS (STATUS, hsa_status_t, )
#define RETURNS_NOTHING (NOTHING, void, )
#define RETURNS_I64 (VALUE, int64_t, gprof_type_i64)
#define RETURNS_U64 (VALUE, uint64_t, gprof_type_u64)
#define RETURNS_U32 (VALUE, uint32_t, gprof_type_u32)

#define GPROF_HSA_FORM(form, c_type, type) form
#define GPROF_HSA_RETURN_TYPE(form, c_type, type) c_type
#define GPROF_HSA_DECLARE_ONE(index, c_type, name, ...) c_type name
#define GPROF_HSA_DECLARE(...) GPROF_EACH(GPROF_HSA_DECLARE_ONE, GPROF_COMMA, __VA_ARGS__)

/* clang-format on */

#endif
