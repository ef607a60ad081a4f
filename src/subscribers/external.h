/* The host's own subscribers. */
#ifndef GPROF_SUBSCRIBERS_EXTERNAL_H
#define GPROF_SUBSCRIBERS_EXTERNAL_H

#include <gprof/subscriber.h>

/* gprof_add_subscriber(), once gprof runs. */
gprof_status gprof_subscribers_add(const gprof_subscriber *subscriber, uint64_t *id);

#endif
