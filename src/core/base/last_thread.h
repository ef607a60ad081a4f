/* A process ends when its last thread does, and our threads must not count for that.
 *
 * The main thread, and each of the host's that starts one of ours, tells us when it ends. While one
 * of those lives, nothing needs doing. After the last, a watcher sleeps until the host's remaining
 * threads have ended too, and then calls exit(0), as the C library would have. */
#ifndef GPROF_CORE_BASE_LAST_THREAD_H
#define GPROF_CORE_BASE_LAST_THREAD_H

#include "core/base/common.h"

/* A thread of ours has been started, by a thread of the host's or by another of ours. Call it on
 * the starting thread, under the workers' lock. */
void gprof_last_thread_guard(bool by_host);

#endif
