/* gprof: an embeddable profiler for ML runtimes on OpenCL and HSA. This header includes the rest.
 *
 * Unless a declaration says otherwise, a function may be called from any thread, copies what it
 * keeps of its arguments, leaves errno alone and is not async-signal-safe. */
#ifndef GPROF_GPROF_H
#define GPROF_GPROF_H

#include "annotate.h"
#include "base.h"
#include "call.h"
#include "context.h"
#include "counter.h"
#include "device.h"
#include "lifecycle.h"
#include "opencl.h"
#include "pool.h"
#include "record.h"
#include "sink.h"
#include "subscriber.h"
#include "switches.h"
#include "tensor.h"
#include "trace.h"

/* These functions look at their return address, to tell a library's call from the application's.
 * So the compiler is kept from turning a call to one into a jump. */
#if defined(__GNUC__) && !defined(GPROF_DISABLE)
#ifdef __clang__
#define GPROF_KEEP_CALL(name, parameters, arguments) \
    __attribute__((not_tail_called)) gprof_status name parameters
#else
#define GPROF_KEEP_CALL(name, parameters, arguments)                                               \
    __attribute__((__visibility__("default"))) gprof_status name##_call parameters __asm__(#name); \
    extern __inline__ __attribute__((gnu_inline)) gprof_status name parameters                     \
    {                                                                                              \
        const gprof_status status = name##_call arguments;                                         \
        __asm__ __volatile__("");                                                                  \
        return status;                                                                             \
    }                                                                                              \
    struct gprof_disabled
#endif
/* NOLINTBEGIN(readability-redundant-declaration) */
GPROF_BEGIN_DECLS
GPROF_KEEP_CALL(gprof_init, (const gprof_options *options), (options));
GPROF_KEEP_CALL(gprof_shutdown, (void), ());
GPROF_KEEP_CALL(gprof_configure_file, (const char *path), (path));
GPROF_KEEP_CALL(gprof_configure_json, (const char *text), (text));
GPROF_KEEP_CALL(gprof_enable_profiling, (uint64_t flags), (flags));
GPROF_KEEP_CALL(gprof_enable_dump, (uint64_t flags), (flags));
GPROF_KEEP_CALL(gprof_add_sink, (const gprof_sink *sink, uint64_t *id), (sink, id));
GPROF_KEEP_CALL(gprof_add_subscriber, (const gprof_subscriber *subscriber, uint64_t *id),
                (subscriber, id));
GPROF_END_DECLS
/* NOLINTEND(readability-redundant-declaration) */
#undef GPROF_KEEP_CALL
#endif

#endif
