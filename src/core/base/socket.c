#include "core/base/socket.h"

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/lock.h"
#include "core/base/text.h"

#include <poll.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SOCKET_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)

gprof_status gprof_address_of_path(const char *path, gprof_address *address)
{
    *address = (gprof_address){.name.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address->name.sun_path) {
        return gprof_fail(GPROF_ERROR_CONFIG, "a socket's path may have %zu bytes, and %s has %zu",
                          sizeof address->name.sun_path - 1, path, strlen(path));
    }
    gprof_text_copy(address->name.sun_path, sizeof address->name.sun_path, path);
    address->size = sizeof address->name;
    return GPROF_OK;
}

gprof_address gprof_address_of_name(const char *name)
{
    gprof_address address = {.name.sun_family = AF_UNIX};
    char *text = address.name.sun_path + 1;
    gprof_text_copy(text, sizeof address.name.sun_path - 1, name);
    address.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(text));
    return address;
}

void gprof_fd_close(int *fd)
{
    GPROF_KEEP_ERRNO;
    if (*fd >= 0) {
        close(*fd);
    }
    *fd = -1;
}

int gprof_socket_listen(const gprof_address *address)
{
    int fd = gprof_fd_keep(socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0));
    if (fd >= 0 && (bind(fd, (const struct sockaddr *)&address->name, address->size) != 0 ||
                    listen(fd, SOMAXCONN) != 0)) {
        gprof_fd_close(&fd);
    }
    return fd;
}

int gprof_socket_connect(const gprof_address *address)
{
    int fd = gprof_fd_keep(socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0));
    if (fd >= 0 && connect(fd, (const struct sockaddr *)&address->name, address->size) != 0) {
        gprof_fd_close(&fd);
    }
    return fd;
}

int gprof_socket_accept(int listener)
{
    return gprof_fd_keep(accept4(listener, NULL, NULL, SOCKET_FLAGS));
}

static bool find_user(const char *user, uid_t *id)
{
    if (*user && user[strspn(user, "0123456789")] == '\0') {
        const unsigned long long number = strtoull(user, NULL, 10);
        *id = (uid_t)number;
        return number < (uid_t)-1;
    }
    struct passwd entry;
    struct passwd *found = NULL;
    char texts[4 * GPROF_KIB];
    if (getpwnam_r(user, &entry, texts, sizeof texts, &found) != 0 || !found) {
        return false;
    }
    *id = found->pw_uid;
    return true;
}

gprof_status gprof_users_add(gprof_users *users, const char *user)
{
    if (users->count == GPROF_COUNT(users->ids)) {
        return gprof_fail(GPROF_ERROR_CONFIG, "at most %zu users can be admitted",
                          GPROF_COUNT(users->ids));
    }
    if (!find_user(user, &users->ids[users->count])) {
        return gprof_fail(GPROF_ERROR_CONFIG, "there is no user \"%s\"", user);
    }
    users->count++;
    return GPROF_OK;
}

bool gprof_users_admit(const gprof_users *users, int fd, struct ucred *peer)
{
    socklen_t size = sizeof *peer;
    *peer = (struct ucred){.uid = (uid_t)-1};
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size) != 0) {
        return false;
    }
    for (uint32_t i = 0; i < users->count; i++) {
        if (users->ids[i] == peer->uid) {
            return true;
        }
    }
    return peer->uid == 0 || peer->uid == geteuid();
}

static uint64_t inode_of(int fd)
{
    GPROF_KEEP_ERRNO;
    struct stat about;
    return fstat(fd, &about) == 0 && S_ISSOCK(about.st_mode) ? about.st_ino : 0;
}

int gprof_held_take(gprof_held_socket *held, int fd)
{
    *held = (gprof_held_socket){fd, fd >= 0 ? inode_of(fd) : 0};
    if (held->inode == 0) {
        gprof_fd_close(&held->fd);
    }
    return held->fd;
}

int gprof_held_fd(gprof_held_socket *held)
{
    if (held->inode != 0 && inode_of(held->fd) != held->inode) {
        held->inode = 0;
    }
    return held->inode != 0 ? held->fd : -1;
}

void gprof_held_close(gprof_held_socket *held)
{
    int fd = gprof_held_fd(held);
    gprof_fd_close(&fd);
    held->inode = 0;
}

/* An eventfd has no inode of its own. This is connected to itself, so nobody else can ring it. */
static int make_bell(void)
{
    gprof_address own = {.name.sun_family = AF_UNIX, .size = sizeof own.name};
    struct sockaddr *name = (struct sockaddr *)&own.name;
    int fd = gprof_fd_keep(socket(AF_UNIX, SOCK_DGRAM | SOCKET_FLAGS, 0));
    if (fd >= 0 && (bind(fd, name, sizeof(sa_family_t)) != 0 ||
                    getsockname(fd, name, &own.size) != 0 || connect(fd, name, own.size) != 0)) {
        gprof_fd_close(&fd);
    }
    return fd;
}

int gprof_bell_open(gprof_held_socket *bell)
{
    const int fd = gprof_held_fd(bell);
    return fd >= 0 ? fd : gprof_held_take(bell, make_bell());
}

void gprof_bell_ring(gprof_held_socket *bell)
{
    GPROF_KEEP_ERRNO;
    const int fd = gprof_held_fd(bell);
    if (fd >= 0) {
        send(fd, "", 1, MSG_NOSIGNAL);
    }
}

void gprof_bell_silence(gprof_held_socket *bell)
{
    const int fd = gprof_held_fd(bell);
    for (char ring; fd >= 0 && recv(fd, &ring, 1, 0) >= 0;) {
    }
}

bool gprof_socket_wait(int fd, int events, int bell, uint64_t deadline_ns)
{
    const uint64_t now = gprof_now_ns();
    const struct timespec timeout = gprof_timespec(deadline_ns > now ? deadline_ns - now : 0);
    struct pollfd waits[] = {{fd, (short)events, 0}, {bell, POLLIN, 0}};
    const int ready =
        ppoll(waits, GPROF_COUNT(waits), deadline_ns == GPROF_NEVER ? NULL : &timeout, NULL);
    if (ready < 0) {
        /* Callers come straight back, and a failure that lasts must not make them spin. */
        nanosleep(&(struct timespec){.tv_nsec = GPROF_MS}, NULL);
    }
    return ready > 0;
}
