/* Unix sockets, as the control socket and the counter stream use them. */
#ifndef GPROF_CORE_BASE_SOCKET_H
#define GPROF_CORE_BASE_SOCKET_H

#include "core/base/common.h"

#include <gprof/base.h>
#include <sys/socket.h>
#include <sys/un.h>

typedef struct gprof_address {
    struct sockaddr_un name;
    socklen_t size; /* 0 for none */
} gprof_address;

/* Errors: CONFIG (too long for a socket). */
gprof_status gprof_address_of_path(const char *path, gprof_address *address);

/* A name in the abstract namespace, which has no file to leave behind. */
gprof_address gprof_address_of_name(const char *name);

/* These give a non-blocking, close-on-exec descriptor, or -1 with errno set. None waits. */
int gprof_socket_listen(const gprof_address *address);
int gprof_socket_connect(const gprof_address *address);
int gprof_socket_accept(int listener);

/* Closes `*fd` unless it is -1, and makes it so. */
void gprof_fd_close(int *fd);

/* The users admitted beside our own and root. */
typedef struct gprof_users {
    uint32_t count;
    uid_t ids[16];
} gprof_users;

/* Adds a user by name or number. It may read the user database. Errors: CONFIG. */
gprof_status gprof_users_add(gprof_users *users, const char *user);

/* Asks the kernel who is at the other end. */
bool gprof_users_admit(const gprof_users *users, int fd, struct ucred *peer);

/* A socket that the library keeps. A host may close every descriptor and then open a file of its
 * own under the same number, so each use looks first. Zero is none. The caller serialises all uses.
 */
typedef struct gprof_held_socket {
    int fd;
    uint64_t inode;
} gprof_held_socket;

/* Takes over `fd`, which may be -1, and returns it. */
int gprof_held_take(gprof_held_socket *held, int fd);

/* The descriptor, or -1 if there is none or it is no longer ours. */
int gprof_held_fd(gprof_held_socket *held);
void gprof_held_close(gprof_held_socket *held);

/* A bell is a socket that ends a gprof_socket_wait() from when it is rung until it is silenced.
 * Opening it gives its descriptor, made anew if need be, or -1. */
int gprof_bell_open(gprof_held_socket *bell);
void gprof_bell_ring(gprof_held_socket *bell);
void gprof_bell_silence(gprof_held_socket *bell);

/* Sleeps until `fd` has one of poll()'s `events`, the bell rings, or a gprof_now_ns() deadline.
 * Either descriptor may be -1. False unless one of the two ended the wait. */
bool gprof_socket_wait(int fd, int events, int bell, uint64_t deadline_ns);

#endif
