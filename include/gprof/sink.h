/* Sinks: where records go while the host runs. */
#ifndef GPROF_SINK_H
#define GPROF_SINK_H

#include "record.h"

GPROF_BEGIN_DECLS

/* Zero it, then set `size`. A live sink is called on a thread of its own, one call at a time,
 * under no lock, and may call any gprof function. If it falls behind it loses batches, and gets a
 * `loss` record that counts them; the host and other sinks go on. */
typedef struct gprof_sink {
    size_t size; /* sizeof(gprof_sink) */
    /* The records, and all that they point to, are valid during the call. */
    void (*write)(const gprof_record *const *records, size_t count, void *user);
    void (*flush)(void *user); /* optional: on gprof_flush() */
    void (*close)(void *user); /* optional: the last call */
    void *user;
    /* Optional, and asked after each `write` and `flush`. GPROF_OK asks for more. GPROF_PARTIAL
     * says that the sink has seen enough, and a negative status that it has failed. After either, a
     * replay returns that status, and a live sink gets no call but `close`. A live sink's failure
     * is returned by gprof_flush(), and as the sink is removed. */
    gprof_status (*check)(void *user);
} gprof_sink;

typedef enum gprof_file_format {
    GPROF_FILE_TRACE = 0, /* a further trace; only the configured `output` survives a kill whole */
    GPROF_FILE_JSONL = 1,
    GPROF_FILE_CHROME = 2
} gprof_file_format;

/* Adds a sink for what is recorded from now on, and initialises on first use. The struct is
 * copied; `user` stays the caller's. `id` may be NULL. A forked child inherits no sinks.
 * Errors: ARGUMENT, LIMIT (16 sinks), and gprof_init()'s. */
GPROF_API gprof_status gprof_add_sink(const gprof_sink *sink, uint64_t *id) GPROF_OR(GPROF_OK);

/* Adds a built-in sink. The path is expanded as `output` is, and never overwrites a file.
 * Errors: as gprof_add_sink(), and IO. */
GPROF_API gprof_status gprof_add_file_sink(gprof_file_format format, const char *path, uint64_t *id)
    GPROF_OR(GPROF_OK);

/* Delivers what was recorded so far, closes the sink and waits for its last call. Inside a sink
 * it does not wait. Errors: ARGUMENT (an unknown id), IO (a file sink could not write it all),
 * the sink's own, and TIMEOUT (only inside exit(), where a call has not returned for 2 s). */
GPROF_API gprof_status gprof_remove_sink(uint64_t id) GPROF_OR(GPROF_OK);

/* Copies the absolute path of a file sink's file, as gprof_output_path() does the trace's.
 * Errors: ARGUMENT (NULL, or no such file sink), LIMIT (the path does not fit). */
GPROF_API gprof_status gprof_file_sink_path(uint64_t id, char *path, size_t capacity)
    GPROF_OR(GPROF_ERROR_UNSUPPORTED);

GPROF_END_DECLS

#endif
