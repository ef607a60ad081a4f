/* CUPTI's callbacks: which are on, and where each one goes. */
#ifndef GPROF_CUDA_ATTACH_CALLBACKS_H
#define GPROF_CUDA_ATTACH_CALLBACKS_H

#include "backends/cuda/driver.h"

void gprof_cu_callback(void *user, uint32_t domain, uint32_t id, const void *data);

/* Call it once subscribed. Returns CUPTI's result. */
int gprof_cu_callbacks_open(void);

/* Turns the callbacks of all other driver functions on or off, as these needs ask. */
void gprof_cu_callbacks_follow(uint32_t needs);

/* Has new calls go by unseen, and waits a little for those that have begun. False if some remain.
 */
bool gprof_cu_callbacks_close(uint64_t patience_ns);

/* Follows that, so that CUPTI does not go on watching for a subscriber that has left. */
void gprof_cu_callbacks_disable(void);

/* Whether a thread is in a call, such as a blocking copy, that CUPTI's flush would wait for. */
bool gprof_cu_driver_may_be_held(void);

/* In a forked child, or inside exit(): every callback does nothing from here on. */
void gprof_cu_callbacks_silence(void);

#endif
