/* Finds a process's control socket. */
#ifndef GPROF_CLI_SET_CONNECT_H
#define GPROF_CLI_SET_CONNECT_H

#include <stdint.h>
#include <sys/types.h>

/* Connects to the process, or to the one program that it runs if it is `gprofctl run`, and leaves
 * the pid reached in `*pid`. Returns -1, having said what to do, if it cannot. */
int gprof_connect_to_process(pid_t *pid);

/* Waits for the process to open a new socket, and connects. Returns -1 in silence if it does not.
 */
int gprof_reconnect_to_process(pid_t pid, uint64_t deadline_ns);

#endif
