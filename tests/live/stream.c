/* The client of Arm's protocol, against a server that the test plays. */
#include "core/base/clock.h"
#include "live/peer.h"
#include "subscribers/counters/table.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <time.h>

LIVE_SUITE(stream);

enum {
    FIRST_UID = GPROF_BUILTIN_COUNT
};

static void connect_host(void)
{
    assert_ok(gprof_configure_json("{\"counters\": {\"server\": \"m.sock\"}}"));
}

static peer greet(int listener)
{
    peer host = accept_peer(listener);
    assert_count(next_packet(&host).type, GPROF_ARM_METADATA);
    send_packet(&host, (gprof_arm_packet){.type = GPROF_ARM_ACKNOWLEDGE});
    assert_count(next_packet(&host).type, GPROF_ARM_DIRECTORY);
    return host;
}

static gprof_arm_selection ask(peer *host, uint32_t period_us, const uint16_t *uids, size_t count)
{
    send_packet(host, (gprof_arm_packet){
                          .type = GPROF_ARM_SELECTION,
                          .selection = {.period_us = period_us, .count = count, .uids = uids}});
    return next_packet_of(host, GPROF_ARM_SELECTION).selection;
}

static peer capture_first_counter(int listener, uint32_t period_us)
{
    peer host = greet(listener);
    assert_count(ask(&host, period_us, (uint16_t[]){FIRST_UID}, 1).count, 1);
    return host;
}

/* gatord would keep only the first of a counter's values in one packet. */
static uint64_t sum_values(const gprof_arm_capture *capture)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < capture->count; i++) {
        if (i > 0 && capture->values[i].uid <= capture->values[i - 1].uid) {
            cr_assert_fail("uid %d comes twice, or out of order", capture->values[i].uid);
        }
        sum += capture->values[i].value;
    }
    return sum;
}

static uint64_t next_sum(peer *host)
{
    const gprof_arm_capture capture = next_packet_of(host, GPROF_ARM_CAPTURE).capture;
    return sum_values(&capture);
}

static uint64_t raw_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * GPROF_SECOND + (uint64_t)now.tv_nsec;
}

Test(stream, follows_gatords_conversation)
{
    gprof_counter_add(new_counter("tokens", GPROF_COUNTER_DELTA), 20);
    const int listener = listen_at("m.sock");
    connect_host();
    peer host = accept_peer(listener);
    const gprof_arm_metadata metadata = next_packet(&host).metadata;
    cr_assert(metadata.pid == (uint32_t)getpid() && metadata.version == GPROF_ARM_VERSION);
    const gprof_arm_buffer real = armnn_packet(ARMNN_METADATA);
    const size_t table_bytes = metadata.version_count * sizeof *metadata.versions;
    assert_count(metadata.version_count, 13);
    cr_assert_arr_eq(metadata.versions, real.bytes + real.size - table_bytes, table_bytes);

    /* Nothing counts before the acknowledgement, and a second one does nothing. */
    const uint32_t idle[] = {GPROF_ARM_REQUEST_DIRECTORY, GPROF_ARM_ACKNOWLEDGE,
                             GPROF_ARM_ACKNOWLEDGE,       GPROF_ARM_TIMELINE_OFF,
                             GPROF_ARM_JOB_SELECTION,     0x12345678,
                             GPROF_ARM_SELECTION,         GPROF_ARM_TIMELINE_ON};
    for (size_t i = 0; i < GPROF_COUNT(idle); i++) {
        send_packet(&host, (gprof_arm_packet){.type = idle[i], .selection.empty = true});
    }
    const gprof_arm_directory directory = next_packet(&host).directory;
    assert_count(directory.category_count, 2);
    assert_count(directory.counter_count, FIRST_UID + 1);
    cr_assert_str_eq(directory.counters[FIRST_UID].description, "tokens");
    const gprof_arm_packet stopped = next_packet(&host);
    cr_assert(stopped.type == GPROF_ARM_SELECTION && stopped.selection.period_us == 0);

    const uint64_t before = raw_now();
    const gprof_arm_selection response =
        ask(&host, 1, (uint16_t[]){FIRST_UID, 99, 0, FIRST_UID}, 4);
    assert_count(response.period_us, 1000);
    cr_assert(response.count == 2 && response.uids[0] == 0 && response.uids[1] == FIRST_UID);
    const gprof_arm_capture first = next_packet(&host).capture;
    cr_assert(first.time_ns >= before && first.time_ns <= raw_now());
    cr_assert(first.count == 2 && first.values[1].value == 20);
    assert_count(next_sum(&host), 0);

    assert_count(ask(&host, 1000, (uint16_t[]){99}, 1).period_us, 0);
    const long sleeps = sleeps_of("gprof-stream");
    usleep(100000);
    cr_assert_leq(sleeps_of("gprof-stream"), sleeps + 2);
    send_packet(&host, (gprof_arm_packet){.type = GPROF_ARM_REQUEST_DIRECTORY});
    assert_count(next_packet(&host).type, GPROF_ARM_DIRECTORY);
    cr_assert(gprof_profiling_flags() == 0 && count_files("*.gprof") == 0);
}

/* Reads captures until two deltas have reached these sums. Returns the last stamp. */
static uint64_t expect_sums(peer *host, uint64_t first, uint64_t second, uint64_t since_ns)
{
    uint64_t sums[2] = {0};
    while (sums[0] < first || sums[1] < second) {
        const gprof_arm_capture capture = next_packet_of(host, GPROF_ARM_CAPTURE).capture;
        sum_values(&capture);
        if (capture.time_ns < since_ns) {
            cr_assert_fail("a stamp goes back");
        }
        since_ns = capture.time_ns;
        for (size_t i = 0; i < capture.count; i++) {
            sums[capture.values[i].uid - FIRST_UID] += capture.values[i].value;
        }
    }
    assert_count(sums[0], first);
    assert_count(sums[1], second);
    return since_ns;
}

Test(stream, deltas_beyond_32_bits_arrive_whole_with_one_value_a_packet)
{
    gprof_counter *flops = new_counter("flops", GPROF_COUNTER_DELTA);
    gprof_counter *bytes = new_counter("bytes", GPROF_COUNTER_DELTA);
    gprof_counter_add(flops, 10000000000);
    gprof_counter_add(bytes, 7);
    const int listener = listen_at("m.sock");
    connect_host();
    peer host = greet(listener);
    const uint64_t before = raw_now();
    ask(&host, 1000, (uint16_t[]){FIRST_UID, FIRST_UID + 1}, 2);
    uint64_t stamp = expect_sums(&host, 10000000000, 7, before);

    /* The last is more than one capture can carry. */
    const int64_t amounts[] = {UINT32_MAX, INT64_C(1) << 32, INT64_C(2) * UINT32_MAX + 1,
                               30000000000007};
    for (size_t i = 0; i < GPROF_COUNT(amounts); i++) {
        gprof_counter_add(flops, amounts[i]);
        gprof_counter_add(bytes, amounts[i] / 3);
        stamp = expect_sums(&host, (uint64_t)amounts[i], (uint64_t)amounts[i] / 3, stamp);
    }
}

Test(stream, the_shares_of_a_last_large_delta_keep_its_rate)
{
    gprof_counter *flops = new_counter("flops", GPROF_COUNTER_DELTA);
    const int listener = listen_at("m.sock");
    connect_host();
    peer host = capture_first_counter(listener, UINT32_MAX);
    uint64_t stamps[4] = {next_packet(&host).capture.time_ns};
    gprof_counter_add(flops, 12000000000);
    assert_ok(gprof_shutdown());
    for (size_t i = 1; i < GPROF_COUNT(stamps); i++) {
        const gprof_arm_capture share = next_packet(&host).capture;
        assert_count(sum_values(&share), 4000000000);
        stamps[i] = share.time_ns;
    }
    assert_count(stamps[2] - stamps[1], (stamps[3] - stamps[0]) / 3);
    assert_count(stamps[3] - stamps[2], (stamps[3] - stamps[0]) / 3);
    assert_count(wait_for_close(&host), 0);
}

Test(stream, levels_beyond_32_bits_are_clamped_or_scaled)
{
    gprof_counter_set(new_counter("huge", GPROF_COUNTER_ABSOLUTE), INT64_C(1) << 32);
    gprof_counter_set(new_counter("negative", GPROF_COUNTER_ABSOLUTE), -1);
    const gprof_counter_info info = {sizeof info, "test", "scaled", .kind = GPROF_COUNTER_ABSOLUTE,
                                     .stream_scale = 1024};
    gprof_counter *scaled = NULL;
    assert_ok(gprof_counter_register(&info, &scaled));
    gprof_counter_set(scaled, (INT64_C(80) << 30) + 1);

    const int listener = listen_at("m.sock");
    connect_host();
    peer host = greet(listener);
    const uint64_t expected[] = {UINT32_MAX, 0, (80 << 20) + 1};
    for (size_t i = 0; i < GPROF_COUNT(expected); i++) {
        ask(&host, UINT32_MAX, (uint16_t[]){(uint16_t)(FIRST_UID + i)}, 1);
        assert_count(next_sum(&host), expected[i]);
    }
}

Test(stream, new_counters_bring_a_new_directory_up_to_the_limit)
{
    const int listener = listen_at("m.sock");
    connect_host();
    peer host = greet(listener);
    gprof_counter_info info = {sizeof info, .description = text_of("%0255d", 0)};
    gprof_counter *counter = NULL;
    for (int i = FIRST_UID; i < GPROF_COUNTER_LIMIT; i++) {
        info.category = text_of("c%d", i % 3);
        info.name = text_of("%063d", i);
        assert_ok(gprof_counter_register(&info, &counter));
    }
    info.name = "one more";
    cr_assert_eq(gprof_counter_register(&info, &counter), GPROF_ERROR_LIMIT);
    gprof_arm_directory directory;
    do {
        directory = next_packet(&host).directory;
    } while (directory.counter_count < GPROF_COUNTER_LIMIT);
    assert_count(directory.category_count, 4);
}

Test(stream, finds_a_server_that_is_late_and_then_restarted)
{
    gprof_counter *tokens = new_counter("tokens", GPROF_COUNTER_DELTA);
    gprof_counter_add(tokens, 3);
    connect_host();
    WAIT_UNTIL(sleeps_of("gprof-stream") >= 2);
    for (uint64_t total = 3; total <= 5; total++) {
        const int listener = listen_at("m.sock");
        peer host = capture_first_counter(listener, 1000);
        assert_count(next_sum(&host), total);
        close(listener);
        close(host.fd);
        unlink("m.sock");
        gprof_counter_add(tokens, 1);
    }
}

/* Shrinking the host's send buffer, as the server cannot, makes a stall come soon. */
static void shrink_send_buffers(void)
{
    for (int fd = 3; fd < 64; fd++) {
        struct sockaddr_un name = {0};
        socklen_t size = sizeof name;
        if (getpeername(fd, (struct sockaddr *)&name, &size) == 0 &&
            strcmp(name.sun_path, "m.sock") == 0) {
            setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){1}, sizeof(int));
        }
    }
}

static bool is_stalled(const peer *host)
{
    int before = 0;
    int after = 0;
    ioctl(host->fd, FIONREAD, &before);
    usleep(100000);
    ioctl(host->fd, FIONREAD, &after);
    return before == after && before > 100;
}

Test(stream, a_stalled_server_loses_no_count_and_holds_up_no_shutdown)
{
    gprof_counter *tokens = new_counter("tokens", GPROF_COUNTER_DELTA);
    const int listener = listen_at("m.sock");
    connect_host();
    peer host = capture_first_counter(listener, 1000);
    shrink_send_buffers();
    uint64_t added = 0;
    do {
        gprof_counter_add(tokens, 1);
        added++;
    } while (!is_stalled(&host));
    uint64_t sum = 0;
    while (sum < added) {
        sum += next_sum(&host);
    }
    assert_count(sum + next_sum(&host), added);

    WAIT_UNTIL(is_stalled(&host));
    assert_ok(gprof_shutdown());
    cr_assert_eq(sleeps_of("gprof-stream"), -1);
    wait_for_close(&host);
}

Test(stream, hangs_up_on_nonsense_and_comes_back)
{
    const int listener = listen_at("m.sock");
    connect_host();
    const char *nonsense[] = {"HTTP/1.1 400 Bad Request\r\n", "\x01\x01\x04\x01\xff\xff\xff\xff"};
    for (size_t i = 0; i < GPROF_COUNT(nonsense); i++) {
        const peer host = i == 0 ? accept_peer(listener) : greet(listener);
        send_bytes(&host, nonsense[i], strlen(nonsense[i]));
        wait_for_close(&host);
    }
    greet(listener);
}

Test(stream, hangs_up_on_a_server_that_never_acknowledges)
{
    const int listener = listen_at("m.sock");
    connect_host();
    const peer host = accept_peer(listener);
    cr_assert_gt(wait_for_close(&host), 0);
}

Test(stream, shutdown_sends_what_is_left)
{
    gprof_counter *tokens = new_counter("tokens", GPROF_COUNTER_DELTA);
    const int listener = listen_at("m.sock");
    connect_host();
    peer host = capture_first_counter(listener, UINT32_MAX);
    assert_count(next_sum(&host), 0);
    gprof_counter_add(tokens, 42);
    assert_ok(gprof_shutdown());
    assert_count(next_sum(&host), 42);
    assert_count(wait_for_close(&host), 0);
}

Test(stream, a_forked_child_leaves_its_parents_connection_and_makes_its_own)
{
    gprof_counter *tokens = new_counter("tokens", GPROF_COUNTER_DELTA);
    const int listener = listen_at("m.sock");
    connect_host();
    peer host = capture_first_counter(listener, UINT32_MAX);
    gprof_counter_add(tokens, 100);
    const pid_t pid = fork();
    if (pid == 0) {
        alarm(60);
        gprof_counter_add(tokens, 5);
        const gprof_counter_info info = {sizeof info, "test", "child's",
                                         .kind = GPROF_COUNTER_DELTA};
        gprof_counter_register(&info, &tokens);
        pause();
    }
    peer child_host = capture_first_counter(listener, UINT32_MAX);
    assert_count(next_sum(&child_host), 5);
    assert_ok(gprof_shutdown());
    wait_for_close(&host);
    kill(pid, SIGKILL);
}

Test(stream, leaves_alone_the_descriptors_that_the_host_has_closed_and_used_again)
{
    const child monitor = start_monitor("--period 1h");
    bool was_open[64];
    for (int fd = 0; fd < 64; fd++) {
        was_open[fd] = fcntl(fd, F_GETFD) != -1;
    }
    assert_ok(gprof_configure_json("{\"control\": true, \"counters\": {\"server\": \"m.sock\"}}"));
    next_of_kind(&monitor, "counter");
    int pair[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair), 0);
    cr_assert_lt(pair[0], 64);
    for (int fd = 0; fd < pair[0]; fd++) {
        cr_assert(was_open[fd] || dup2(pair[0], fd) == fd);
    }
    new_counter("rings the bell", GPROF_COUNTER_DELTA);

    /* The stream finds out when next it wakes, and makes a new socket. */
    kill(monitor.pid, SIGTERM);
    assert_count(finish(&monitor), 0);
    const child second = start_monitor("--exit-after 1");
    next_of_kind(&second, "counter");
    assert_ok(gprof_shutdown());
    assert_count(recv(pair[1], &(char){0}, 1, 0), -1);
    for (int fd = 0; fd < pair[0]; fd++) {
        cr_assert(was_open[fd] || fcntl(fd, F_GETFD) != -1);
    }
    assert_count(finish(&second), 0);
}

Test(stream, trusts_another_users_server_only_by_config)
{
    const child monitor = start("%s ./gprofctl monitor --socket m.sock --for 2m", as_other_user());
    next_of_kind(&monitor, "listening");
    assert_ok(gprof_configure_json("{\"output\": null}"));
    const records *all = collect(NULL);
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    connect_host();
    WAIT_UNTIL(gprof_flush() == GPROF_OK && sleeps_of("gprof-stream") > 3);
    assert_ok(gprof_flush());
    assert_count(count_records(all, GPROF_RECORD_NOTE, "counter_server_refused"), 1);

    const uint64_t trusted_ns = gprof_now_ns();
    assert_ok(
        gprof_configure_json(text_of("{\"counters\": {\"server_users\": \"%d\"}}", OTHER_USER)));
    cr_assert_geq(json_at(next_of_kind(&monitor, "program"), "time_ns")->valuedouble,
                  (double)trusted_ns);
    assert_ok(gprof_shutdown());
    kill(monitor.pid, SIGTERM);
    assert_count(finish(&monitor), 0);
}
