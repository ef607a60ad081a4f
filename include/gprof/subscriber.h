/* The host's own subscribers: backend events as they happen, whatever the switches say. */
#ifndef GPROF_SUBSCRIBER_H
#define GPROF_SUBSCRIBER_H

#include "base.h"

GPROF_BEGIN_DECLS

#define GPROF_EVENT_CALL 0x01u      /* a driver call returned */
#define GPROF_EVENT_SUBMIT 0x02u    /* a command is about to go to the driver */
#define GPROF_EVENT_SUBMITTED 0x04u /* the driver took it, or refused it with `status` */
#define GPROF_EVENT_COMPLETE 0x08u  /* it ended; asking for this times every command */
#define GPROF_EVENT_ALLOC 0x10u
#define GPROF_EVENT_FREE 0x20u
#define GPROF_EVENT_FAULT 0x40u
#define GPROF_EVENT_ALL 0x7fu

/* Fields that do not apply are 0 or NULL. */
typedef struct gprof_event {
    uint32_t size; /* sizeof(gprof_event) in the library */
    uint32_t type; /* one GPROF_EVENT_* bit */
    const char *backend;
    const char *name; /* of the function, kernel, command, sort of memory or error */
    const char *op;   /* not for COMPLETE, FREE and FAULT, which match by correlation or address */
    uint64_t step;    /* likewise; else GPROF_NO_STEP */
    uint64_t correlation;
    uint64_t kernel_id; /* 0 for a command that is no kernel */
    uint64_t queue;
    uint64_t address;
    uint64_t bytes;
    uint64_t start_ns; /* of a call, or of a command that could be timed */
    uint64_t end_ns;
    int64_t status;
} gprof_event;

/* Zero it, then set `size`. */
typedef struct gprof_subscriber {
    size_t size;     /* sizeof(gprof_subscriber) */
    uint64_t events; /* the GPROF_EVENT_* bits wanted */
    /* Runs on the thread of the event, which may be a driver's, on several at once, under no lock.
     * It must not block. It may annotate and flip switches. Driver calls that it makes raise no
     * events. The event is valid during the call. */
    void (*on_event)(const gprof_event *event, void *user);
    void *user;
} gprof_subscriber;

/* Adds a subscriber until shutdown, and initialises on first use. The struct is copied. `id` may
 * be NULL. Errors: ARGUMENT, LIMIT (8 subscribers), and gprof_init()'s. */
GPROF_API gprof_status gprof_add_subscriber(const gprof_subscriber *subscriber, uint64_t *id)
    GPROF_OR(GPROF_OK);

/* Waits for its running calls, unless made from inside one. Errors: ARGUMENT (an unknown id),
 * TIMEOUT (only inside exit(), where a call has not returned for 2 s). */
GPROF_API gprof_status gprof_remove_subscriber(uint64_t id) GPROF_OR(GPROF_OK);

GPROF_END_DECLS

#endif
