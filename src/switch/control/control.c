/* The control socket. Its thread sleeps until someone connects, and serves one request at a time.
 */
#include "switch/control/control.h"

#include "core/base/error.h"
#include "core/base/socket.h"
#include "core/base/worker.h"
#include "core/record/note.h"
#include "switch/control/timed.h"
#include "switch/module.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define REQUEST_TIME (2 * GPROF_SECOND)
#define RETRY_TIME (100 * GPROF_MS)

/* This is the highest number in the kernel's first table of descriptors. A higher one would make
 * that table grow, which is slow. */
#define HIGH_DESCRIPTOR 63

typedef struct settings {
    bool enabled;
    gprof_text_list user_names;
    gprof_users users;
} settings;

/* These are guarded by the control lock. Descriptors are also opened and closed under it, so that a
 * forked child knows of each one that it has inherited. */
static struct {
    bool enabled;
    bool started;
    gprof_users users;
    gprof_held_socket listener;
    gprof_held_socket client;
    gprof_held_socket bell;
    gprof_address address;
    gprof_address awaited; /* of the listener that the thread sleeps on, if it does */
    uint64_t awaited_bell;
} control;

/* A forked child opens no socket until it shows that it goes on using gprof, since most children
 * only call exec(). */
static _Atomic bool dormant;

static bool is_wanted(void)
{
    gprof_lock(GPROF_LOCK_CONTROL);
    const bool wanted = control.started && control.enabled;
    gprof_unlock(GPROF_LOCK_CONTROL);
    return wanted;
}

/* Waits for the client, and gives its descriptor; -1 if it is no longer to be served. */
static int await_client(uint64_t deadline_ns)
{
    gprof_lock(GPROF_LOCK_CONTROL);
    gprof_bell_silence(&control.bell);
    const int client = control.started ? gprof_held_fd(&control.client) : -1;
    const int bell = gprof_held_fd(&control.bell);
    gprof_unlock(GPROF_LOCK_CONTROL);
    if (client < 0 || gprof_now_ns() >= deadline_ns) {
        return -1;
    }
    gprof_socket_wait(client, POLLIN, bell, deadline_ns);
    return client;
}

/* Reads until the peer closes its side, or has sent too much. */
static gprof_status receive(int client, char *text, size_t *size)
{
    const uint64_t deadline = gprof_now_ns() + REQUEST_TIME;
    while (*size <= GPROF_REQUEST_BYTES_MAX) {
        const ssize_t got = recv(client, text + *size, GPROF_REQUEST_BYTES_MAX + 1 - *size, 0);
        if (got == 0) {
            break;
        }
        if (got > 0) {
            *size += (size_t)got;
        } else if (errno != EAGAIN || await_client(deadline) < 0) {
            return gprof_fail(GPROF_ERROR_TIMEOUT, "the request did not arrive whole in time");
        }
    }
    text[*size] = '\0';
    return GPROF_OK;
}

static char *answer_client(int client, const gprof_users *users)
{
    struct ucred peer;
    if (!gprof_users_admit(users, client, &peer)) {
        gprof_log(GPROF_LOG_WARNING, "the control socket refused pid %d of user %u", peer.pid,
                  peer.uid);
        return gprof_control_refusal(gprof_fail(
            GPROF_ERROR_STATE,
            "user %u is not admitted: ask as the process's user or as root, or list the user in "
            "the config's \"control_users\"",
            peer.uid));
    }
    char *text = malloc(GPROF_REQUEST_BYTES_MAX + 2);
    size_t size = 0;
    const gprof_status status =
        text ? receive(client, text, &size) : gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    char *answer =
        status == GPROF_OK ? gprof_control_answer(text, size) : gprof_control_refusal(status);
    free(text);
    return answer;
}

/* False if a client waits that cannot be taken now. */
static bool serve_client(void)
{
    gprof_lock(GPROF_LOCK_CONTROL);
    control.awaited.size = 0;
    const int listener = gprof_held_fd(&control.listener);
    const int client =
        gprof_held_take(&control.client, listener >= 0 ? gprof_socket_accept(listener) : -1);
    const bool is_stuck = listener >= 0 && client < 0 && errno != EAGAIN;
    const gprof_users users = control.users;
    gprof_unlock(GPROF_LOCK_CONTROL);
    if (client < 0) {
        return !is_stuck;
    }

    char *answer = answer_client(client, &users);
    gprof_lock(GPROF_LOCK_CONTROL);
    if (answer && gprof_held_fd(&control.client) >= 0) {
        /* An answer is far smaller than the socket's buffer. */
        const size_t size = strlen(answer);
        answer[size] = '\n';
        send(client, answer, size + 1, MSG_NOSIGNAL);
    }
    gprof_held_close(&control.client);
    gprof_unlock(GPROF_LOCK_CONTROL);
    free(answer);
    return true;
}

/* After the host has closed all descriptors, the next caller wakes our thread, and poll() then
 * looks at whatever has the listener's number. It returns if nothing has, and a new socket is
 * opened. So the listener takes a number that the host is unlikely to use again. */
static int move_high(int fd)
{
    const int moved = fd >= 0 ? fcntl(fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR) : -1;
    if (moved < 0) {
        return fd;
    }
    close(fd);
    return moved;
}

/* Opens the socket, and the bell that wakes its thread, unless they are open already. */
static bool open_socket(void)
{
    if (gprof_bell_open(&control.bell) >= 0 && gprof_held_fd(&control.listener) < 0) {
        uint64_t number = gprof_now_ns();
        (void)!getrandom(&number, sizeof number, GRND_NONBLOCK);
        char name[64];
        snprintf(name, sizeof name, GPROF_CONTROL_PREFIX "%d-%016" PRIx64, getpid(), number);
        control.address = gprof_address_of_name(name);
        gprof_held_take(&control.listener, move_high(gprof_socket_listen(&control.address)));
    }
    const bool is_open = control.bell.inode != 0 && control.listener.inode != 0;
    if (!is_open) {
        gprof_note_info("control_socket", "cannot open the control socket: %m");
    }
    return is_open;
}

static uint64_t serve(void *context)
{
    (void)context;
    gprof_lock(GPROF_LOCK_CONTROL);
    gprof_bell_silence(&control.bell);
    const bool is_open = control.started && control.enabled && open_socket();
    if (!is_open) {
        gprof_held_close(&control.listener);
    }
    const int listener = control.listener.fd;
    const int bell = control.bell.fd;
    control.awaited = is_open ? control.address : (gprof_address){0};
    control.awaited_bell = control.bell.inode;
    gprof_unlock(GPROF_LOCK_CONTROL);
    if (!is_open) {
        return GPROF_NEVER;
    }
    gprof_socket_wait(listener, POLLIN, bell, GPROF_NEVER);
    return serve_client() ? 0 : gprof_now_ns() + RETRY_TIME;
}

/* Wakes the control thread. If the host has closed our descriptors, the bell no longer reaches it:
 * it still sleeps on the old listener, which the kernel keeps open during that sleep. Connecting to
 * the old listener then wakes it. */
static void rouse(void)
{
    GPROF_KEEP_ERRNO;
    gprof_bell_ring(&control.bell);
    if (control.awaited.size != 0 &&
        control.awaited_bell != (gprof_held_fd(&control.bell) >= 0 ? control.bell.inode : 0)) {
        int caller = gprof_socket_connect(&control.awaited);
        gprof_fd_close(&caller);
    }
}

static void interrupt(void)
{
    if (gprof_lock_by(GPROF_LOCK_CONTROL, gprof_now_ns() + GPROF_MS)) {
        rouse();
        gprof_unlock(GPROF_LOCK_CONTROL);
    }
}

static gprof_worker worker = {.name = "gprof-control", .run = serve, .interrupt = interrupt};

/* Opens the socket at once, so that it is there when gprof_init() returns. Its thread closes it. */
static void follow_settings(void)
{
    GPROF_STORE(dormant, false);
    if (control.started && control.enabled && open_socket() && !gprof_worker_start(&worker)) {
        gprof_note_info("control_socket", "the control socket has no thread");
        gprof_held_close(&control.listener);
    }
    rouse();
    gprof_worker_wake(&worker);
}

static gprof_status check(void *draft)
{
    settings *given = draft;
    gprof_status status = GPROF_OK;
    given->users = (gprof_users){0};
    for (const char *user = NULL;
         status == GPROF_OK && (user = gprof_text_list_next(&given->user_names, user));) {
        status = gprof_users_add(&given->users, user);
    }
    return status == GPROF_OK ? status
                              : gprof_fail(status, "control_users: %s", gprof_last_error());
}

static void apply(const void *draft)
{
    const settings *given = draft;
    gprof_lock(GPROF_LOCK_CONTROL);
    control.enabled = given->enabled;
    control.users = given->users;
    follow_settings();
    gprof_unlock(GPROF_LOCK_CONTROL);
}

static void start(bool from_driver)
{
    (void)from_driver;
    gprof_lock(GPROF_LOCK_CONTROL);
    control.started = true;
    follow_settings();
    gprof_unlock(GPROF_LOCK_CONTROL);
}

static void close_all(void)
{
    gprof_lock(GPROF_LOCK_CONTROL);
    control.awaited.size = 0;
    gprof_held_close(&control.listener);
    gprof_held_close(&control.client);
    gprof_held_close(&control.bell);
    gprof_unlock(GPROF_LOCK_CONTROL);
}

static void stop(void)
{
    gprof_lock(GPROF_LOCK_CONTROL);
    control.started = false;
    follow_settings();
    gprof_unlock(GPROF_LOCK_CONTROL);
    if (!gprof_worker_is_self(&worker) &&
        gprof_worker_stop(&worker, gprof_now_ns() + GPROF_SECOND)) {
        close_all();
    }
    gprof_timed_stop();
}

static void forked(void)
{
    close_all();
    gprof_timed_forked();
    GPROF_STORE(dormant, true);
}

static void awaken(void)
{
    if (GPROF_LOAD(dormant)) {
        gprof_lock(GPROF_LOCK_CONTROL);
        follow_settings();
        gprof_unlock(GPROF_LOCK_CONTROL);
    }
}

static void on_device(gprof_thread *thread, const gprof_device_event *event)
{
    GPROF_KEEP_ERRNO;
    (void)thread;
    (void)event;
    awaken();
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)profiling;
    (void)dump;
    (void)needs;
    awaken();
    return GPROF_OK;
}

static bool is_on(uint32_t *needs)
{
    *needs = 0;
    return is_wanted();
}

static const gprof_config_key keys[] = {
    {.name = "control",
     .type = GPROF_KEY_BOOL,
     .offset = offsetof(settings, enabled),
     .help = "open a socket for 'gprofctl set'"},
    {.name = "control_users",
     .type = GPROF_KEY_LIST,
     .offset = offsetof(settings, user_names),
     .help = "users who may use it, beside the process's own and root"},
    {0},
};

const gprof_module gprof_control_module = {
    .name = "control",
    .config = &(const gprof_config_section){keys, sizeof(settings), check, apply},
    .listener = &(const gprof_listener){.is_on = is_on, .on_device = on_device},
    .start = start,
    .stop = stop,
    .forked = forked,
    .change = change,
};
