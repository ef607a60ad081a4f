/* The counter stream: a thread that keeps a connection to a server of Arm's protocol. The host
 * never waits for that server. */
#ifndef GPROF_SUBSCRIBERS_COUNTERS_CLIENT_H
#define GPROF_SUBSCRIBERS_COUNTERS_CLIENT_H

#include "core/base/socket.h"

typedef struct gprof_counter_server {
    gprof_address address; /* of size 0 for none */
    gprof_users users;
} gprof_counter_server;

/* These take the counters' lock, and neither waits. */
void gprof_client_use(const gprof_counter_server *server);
void gprof_client_counters_added(void);

/* Sends a last capture if the socket takes it, and closes. Under no lock. */
void gprof_client_stop(void);
void gprof_client_forked(void);

#endif
