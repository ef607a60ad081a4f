/* Unix sockets, as the control socket and the counter stream use them. */
#ifndef GPROF_CORE_SOCKET_H
#define GPROF_CORE_SOCKET_H

#include "core/common.h"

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

/* A bell is a descriptor that ends a gprof_socket_wait(). -1 if there is none to be had. */
int gprof_bell_open(void);
void gprof_bell_ring(int bell);

/* Sleeps until `fd` has one of poll()'s `events`, the bell rings, or a gprof_now_ns() deadline.
 * Either descriptor may be -1. Returns the events that `fd` has, or POLLNVAL if the host has closed
 * either of them. */
int gprof_socket_wait(int fd, int events, int bell, uint64_t deadline_ns);

#endif
