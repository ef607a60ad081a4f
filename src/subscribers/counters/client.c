#include "subscribers/counters/client.h"

#include "core/base/error.h"
#include "core/base/worker.h"
#include "core/record/note.h"
#include "subscribers/counters/builtin.h"
#include "subscribers/counters/session.h"
#include "switch/switch.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#define FAREWELL_TIME (GPROF_SECOND / 2)
#define HANDSHAKE_TIME (5 * GPROF_SECOND)
#define RETRY_TIME_MIN (20 * GPROF_MS)
#define RETRY_TIME_MAX GPROF_SECOND

/* Using the socket costs more than a capture does, so those at short periods go several at once. */
#define BATCH_TIME (20 * GPROF_MS)

/* Under the counters' lock. So descriptors are made and closed under it too, and a forked child
 * knows of each one that it has inherited. */
static struct {
    gprof_counter_server server;
    bool server_changed;
    gprof_held_socket socket;
    gprof_held_socket bell;
} client;

/* The thread's own. */
static struct {
    gprof_arm_session *session;
    uint64_t connected_ns;
    uint64_t retry_ns;
    uint64_t pause_ns;
    uint64_t send_ns;
    uint32_t builtins;
    bool stalled; /* the socket did not take all that it was given */
    bool roused;  /* the socket or the bell may have news */
} link_state;

/* A server's first delta holds all that this process has counted, which is not what it inherited.
 */
static uint64_t at_birth[GPROF_COUNTER_LIMIT];

static void select_builtins(uint32_t builtins)
{
    if (builtins != link_state.builtins) {
        link_state.builtins = builtins;
        gprof_builtins_select(GPROF_READER_STREAM, builtins);
        gprof_switch_refresh();
    }
}

static void disconnect(void)
{
    gprof_lock(GPROF_LOCK_COUNTERS);
    gprof_held_close(&client.socket);
    gprof_unlock(GPROF_LOCK_COUNTERS);
    if (link_state.session) {
        free(link_state.session->in.bytes);
        free(link_state.session->out.bytes);
        free(link_state.session);
        link_state.session = NULL;
    }
    select_builtins(0);
}

static bool connect_to(const gprof_counter_server *server)
{
    gprof_lock(GPROF_LOCK_COUNTERS);
    const int fd = gprof_held_take(&client.socket, gprof_socket_connect(&server->address));
    gprof_unlock(GPROF_LOCK_COUNTERS);
    if (fd < 0) {
        return false;
    }
    struct ucred peer;
    if (!gprof_users_admit(&server->users, fd, &peer)) {
        gprof_note_info("counter_server_refused",
                        "the counter server runs as user %u, and gets nothing unless "
                        "counters.server_users lists that user",
                        peer.uid);
        return false;
    }
    link_state.connected_ns = gprof_now_ns();
    link_state.stalled = false;
    link_state.session = calloc(1, sizeof *link_state.session);
    if (!link_state.session) {
        return false;
    }
    memcpy(link_state.session->sent, at_birth, sizeof at_birth);
    return gprof_arm_session_begin(link_state.session);
}

static bool send_out(int fd, gprof_arm_session *session)
{
    const bool goes_on = gprof_arm_send(fd, &session->out);
    link_state.stalled = session->out.size != 0;
    link_state.send_ns = gprof_now_ns() + BATCH_TIME;
    return goes_on;
}

/* Answers until the server has no more questions, or stops reading. */
static bool answer(int fd, gprof_arm_session *session)
{
    if (!link_state.stalled && !gprof_arm_receive(fd, &session->in)) {
        return false;
    }
    do {
        if (!send_out(fd, session) || !gprof_arm_session_answer(session)) {
            return false;
        }
        /* The hooks are in before the response says so. */
        select_builtins(session->builtins);
    } while (!link_state.stalled && session->out.size != 0);
    return true;
}

/* Whether the next capture joins those that wait to be sent. */
static bool is_in_batch(const gprof_arm_session *session)
{
    return session && session->count != 0 && !link_state.stalled &&
           session->due_ns < link_state.send_ns;
}

static bool report(int fd, gprof_arm_session *session)
{
    return gprof_arm_session_report(session, false) &&
           (is_in_batch(session) || send_out(fd, session));
}

/* While the server does not read, nothing more is read or captured. The deltas wait. */
static bool converse(int fd, int bell, gprof_arm_session *session)
{
    if (fd < 0 || bell < 0 || (link_state.roused && !answer(fd, session)) ||
        (!link_state.stalled && !report(fd, session))) {
        return false;
    }
    if (is_in_batch(session)) {
        link_state.roused = true; /* the socket goes unwatched until the batch is sent */
        return true;
    }
    uint64_t deadline = session->count == 0 || link_state.stalled ? GPROF_NEVER : session->due_ns;
    if (!session->acknowledged) {
        deadline = link_state.connected_ns + HANDSHAKE_TIME;
        if (gprof_now_ns() >= deadline) {
            return false;
        }
    }
    /* If the host closes our descriptors, nothing ends the wait. */
    deadline = GPROF_MIN(deadline, gprof_now_ns() + RETRY_TIME_MAX);
    link_state.roused =
        gprof_socket_wait(fd, link_state.stalled ? POLLOUT : POLLIN, bell, deadline);
    return true;
}

/* Usually one send. Only a huge delta needs the server to read while we wait. */
static void send_last_capture(int fd, gprof_arm_session *session)
{
    const uint64_t deadline = gprof_now_ns() + (link_state.stalled ? 0 : FAREWELL_TIME);
    bool goes_on = gprof_arm_session_report(session, true) && gprof_arm_send(fd, &session->out);
    while (goes_on && (session->out.size != 0 || session->has_rest) && gprof_now_ns() < deadline) {
        gprof_socket_wait(fd, POLLOUT, -1, deadline);
        goes_on = (session->out.size != 0 || gprof_arm_session_report(session, true)) &&
                  gprof_arm_send(fd, &session->out);
    }
    if (session->has_rest) {
        gprof_note_info("counter_clamped", "a delta counter grew faster than its server could be "
                                           "told; give it a larger stream_scale");
    }
}

static void take_leave(int fd, gprof_arm_session *session)
{
    if (fd >= 0 && session) {
        send_last_capture(fd, session);
    }
    disconnect();
    link_state.pause_ns = 0;
    link_state.retry_ns = 0;
}

static uint64_t hang_up(void)
{
    if (link_state.session && gprof_now_ns() - link_state.connected_ns > RETRY_TIME_MAX) {
        link_state.pause_ns = 0;
    }
    disconnect();
    link_state.pause_ns =
        GPROF_MIN(GPROF_MAX(2 * link_state.pause_ns, RETRY_TIME_MIN), RETRY_TIME_MAX);
    link_state.retry_ns = gprof_now_ns() + link_state.pause_ns;
    return link_state.retry_ns;
}

static uint64_t add_to_batch(gprof_arm_session *session)
{
    if (!gprof_arm_session_report(session, false)) {
        return hang_up();
    }
    return is_in_batch(session) ? session->due_ns : 0;
}

static uint64_t run(void *context)
{
    (void)context;
    if (is_in_batch(link_state.session)) {
        return add_to_batch(link_state.session);
    }
    gprof_lock(GPROF_LOCK_COUNTERS);
    const gprof_counter_server server = client.server;
    const bool server_changed = client.server_changed;
    if (link_state.roused) {
        gprof_bell_silence(&client.bell);
    }
    const int fd = gprof_held_fd(&client.socket);
    const int bell = link_state.session ? gprof_bell_open(&client.bell) : -1;
    client.server_changed = false;
    gprof_unlock(GPROF_LOCK_COUNTERS);

    if (server_changed) {
        take_leave(fd, link_state.session);
        return 0;
    }
    if (server.address.size == 0) {
        return GPROF_NEVER;
    }
    if (!link_state.session && gprof_now_ns() < link_state.retry_ns) {
        return link_state.retry_ns;
    }
    const bool goes_on =
        link_state.session ? converse(fd, bell, link_state.session) : connect_to(&server);
    return goes_on ? 0 : hang_up();
}

static gprof_worker worker = {.name = "gprof-stream", .run = run};

void gprof_client_use(const gprof_counter_server *server)
{
    gprof_lock(GPROF_LOCK_COUNTERS);
    const gprof_address *address = &client.server.address;
    if (address->size != server->address.size ||
        memcmp(&address->name, &server->address.name, address->size) != 0 ||
        memcmp(&client.server.users, &server->users, sizeof server->users) != 0) {
        memcpy(&client.server, server, sizeof *server);
        client.server_changed = true;
        gprof_bell_ring(&client.bell);
        gprof_worker_wake(&worker);
    }
    if (server->address.size != 0 && !gprof_worker_start(&worker)) {
        gprof_note_info("counter_stream", "the counter stream has no thread");
    }
    gprof_unlock(GPROF_LOCK_COUNTERS);
}

void gprof_client_counters_added(void)
{
    gprof_lock(GPROF_LOCK_COUNTERS);
    gprof_bell_ring(&client.bell);
    gprof_unlock(GPROF_LOCK_COUNTERS);
}

void gprof_client_stop(void)
{
    static const gprof_counter_server none;
    gprof_client_use(&none);
    if (gprof_worker_is_self(&worker) ||
        !gprof_worker_stop(&worker, gprof_now_ns() + GPROF_SECOND)) {
        return;
    }
    gprof_lock(GPROF_LOCK_COUNTERS);
    const int fd = gprof_held_fd(&client.socket);
    gprof_held_close(&client.bell);
    gprof_unlock(GPROF_LOCK_COUNTERS);
    take_leave(fd, link_state.session);
}

/* The parent's thread may have been in the middle of its session, which is so left alone. */
void gprof_client_forked(void)
{
    gprof_held_close(&client.socket);
    gprof_held_close(&client.bell);
    memset(&link_state, 0, sizeof link_state);
    gprof_builtins_select(GPROF_READER_STREAM, 0);
    for (uint32_t i = 0; i < gprof_counter_count(); i++) {
        at_birth[i] = (uint64_t)gprof_counter_read(i);
    }
}
