/* What every other header needs: the version, statuses, errors and the log. */
#ifndef GPROF_BASE_H
#define GPROF_BASE_H

#include <stddef.h>
#include <stdint.h>

#define GPROF_VERSION_MAJOR 0
#define GPROF_VERSION_MINOR 2
#define GPROF_VERSION_PATCH 0

#ifdef __cplusplus
#define GPROF_EXTERN_C_BEGIN extern "C" {
#define GPROF_EXTERN_C_END }
#else
#define GPROF_EXTERN_C_BEGIN
#define GPROF_EXTERN_C_END
#endif

/* With -DGPROF_DISABLE each function becomes an empty inline one that returns the value in its
 * GPROF_OR(). The struct declaration only takes up the semicolon that follows. */
#ifdef GPROF_DISABLE
#define GPROF_API static inline __attribute__((always_inline, unused))
#define GPROF_OR(value) \
    {                   \
        return value;   \
    }                   \
    struct gprof_disabled
#define GPROF_BEGIN_DECLS                               \
    GPROF_EXTERN_C_BEGIN _Pragma("GCC diagnostic push") \
        _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"")
#define GPROF_END_DECLS _Pragma("GCC diagnostic pop") GPROF_EXTERN_C_END
#else
#define GPROF_API __attribute__((visibility("default")))
#define GPROF_OR(value)
#define GPROF_BEGIN_DECLS GPROF_EXTERN_C_BEGIN
#define GPROF_END_DECLS GPROF_EXTERN_C_END
#endif
#define GPROF_OR_NOTHING GPROF_OR()

GPROF_BEGIN_DECLS

/* Negative is a failure that changed nothing. After anything but GPROF_OK, gprof_last_error()
 * gives the reason. */
typedef enum gprof_status {
    GPROF_OK = 0,
    GPROF_PARTIAL = 1,            /* done, but part of it cannot work here; the trace says so too */
    GPROF_ERROR_ARGUMENT = -1,    /* NULL, an unknown bit or id, a struct of the wrong size */
    GPROF_ERROR_CONFIG = -2,      /* a config that does not parse, or holds a bad key or value */
    GPROF_ERROR_IO = -3,          /* a file cannot be made, read or written */
    GPROF_ERROR_UNSUPPORTED = -4, /* not in this build, or a trace of a later version */
    GPROF_ERROR_LIMIT = -5,       /* out of memory, or past a documented limit */
    GPROF_ERROR_STATE = -6,       /* the wrong moment, such as while the process exits */
    GPROF_ERROR_CONFLICT = -7,    /* another copy of gprof already runs in this process */
    GPROF_ERROR_TIMEOUT = -8,     /* a sink or the disk made no progress */
    GPROF_ERROR_FORMAT = -9,      /* the file is no trace */
    GPROF_ERROR_DRIVER = -10      /* a driver refused */
} gprof_status;

/* The step of work that belongs to none. */
#define GPROF_NO_STEP UINT64_MAX

/* The library's version, as "major.minor.patch". A static string. Cannot fail. */
GPROF_API const char *gprof_version(void) GPROF_OR("disabled");

/* This thread's last failure, in words; "" if it had none. The library owns the text, which
 * lasts until the thread's next failure. */
GPROF_API const char *gprof_last_error(void) GPROF_OR("");

typedef enum gprof_log_level {
    GPROF_LOG_ERROR = 0,
    GPROF_LOG_WARNING = 1,
    GPROF_LOG_INFO = 2
} gprof_log_level;

/* May run on any thread, several at once, never under a lock of gprof's. The message is valid
 * during the call. */
typedef void (*gprof_log_callback)(gprof_log_level level, const char *message, void *user);

/* Sends diagnostics to a callback; NULL restores the default, which is silence, or stderr when
 * GPROF_LOG is set. A call already under way may still finish. Cannot fail. */
GPROF_API void gprof_set_log_callback(gprof_log_callback callback, void *user) GPROF_OR_NOTHING;

GPROF_END_DECLS

#endif
