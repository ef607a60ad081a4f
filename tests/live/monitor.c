/* gprofctl monitor, with gprof hosts and with Arm NN's captured packets. */
#include "live/peer.h"

#include <poll.h>
#include <signal.h>
#include <sys/stat.h>

LIVE_SUITE(monitor);

#define COUNTING(server) \
    "env GPROF_CONFIG_JSON='{\"counters\": {\"server\": \"" server "\"}}' " HOST("counting")

static double number_at(const cJSON *root, const char *path)
{
    return cJSON_GetNumberValue(json_at(root, path));
}

static void replay(const peer *server, size_t index)
{
    const gprof_arm_buffer packet = armnn_packet(index);
    send_bytes(server, packet.bytes, packet.size);
}

static peer connect_as_armnn(void)
{
    peer server = connect_peer("m.sock");
    replay(&server, ARMNN_METADATA);
    assert_count(next_packet(&server).type, GPROF_ARM_ACKNOWLEDGE);
    replay(&server, ARMNN_DIRECTORY);
    return server;
}

/* The connection is open, and someone reads it: more goes in than its buffer holds. */
static void assert_held_open(const peer *server)
{
    static const uint8_t zeros[GPROF_MIB];
    send_bytes(server, zeros, sizeof zeros);
    struct pollfd wait = {server->fd, POLLRDHUP, 0};
    assert_count(poll(&wait, 1, 0), 0);
    close(server->fd);
}

static void stop_monitor(const child *monitor)
{
    kill(monitor->pid, SIGINT);
    assert_count(finish(monitor), 0);
    assert_count(count_files("m.sock"), 0);
}

Test(monitor, serves_several_programs_and_totals_each)
{
    const child monitor = start_monitor("--select 'model.*, steps' --period 2500us --exit-after 3");
    child hosts[3];
    for (size_t i = 0; i < 3; i++) {
        hosts[i] = start(COUNTING("m.sock"));
        const cJSON *program = next_of_kind(&monitor, "program");
        assert_count(number_at(program, "pid"), hosts[i].pid);
        cr_assert_str_eq(json_at(program, "name")->valuestring, "counting");
        counter_in(next_of_kind(&monitor, "directory"), "launches");
        const cJSON *response = next_of_kind(&monitor, "selection");
        assert_count(number_at(response, "interval_us"), 2500);
        assert_count(number_at(response, "active"), 2);
    }
    for (size_t i = 0; i < 3; i++) {
        assert_count(finish(&hosts[i]), 0);
        const cJSON *end = next_of_kind(&monitor, "end");
        assert_count(number_at(end, "pid"), hosts[i].pid);
        assert_count(number_at(counter_in(end, "tokens"), "total"), 1234);
        assert_count(cJSON_GetArraySize(json_at(end, "counters")), 2);
    }
    assert_count(finish(&monitor), 0);
}

Test(monitor, gives_rates_by_the_programs_clock_and_none_for_a_first_sample)
{
    const child monitor = start_monitor("--select 'inferences run' --quiet");
    peer server = connect_as_armnn();
    const gprof_arm_selection asked = next_packet_of(&server, GPROF_ARM_SELECTION).selection;
    cr_assert(asked.period_us == 100000 && asked.count == 1 && asked.uids[0] == 4);
    next_of_kind(&monitor, "directory");
    replay(&server, ARMNN_RESPONSE);
    replay(&server, ARMNN_TIMELINE_DIRECTORY);
    replay(&server, ARMNN_TIMELINE_MESSAGES);
    replay(&server, ARMNN_CAPTURE_1);
    replay(&server, ARMNN_CAPTURE_2);
    const cJSON *lines[4];
    for (size_t i = 0; i < 4; i++) {
        lines[i] = parse_json(next_line(&monitor));
        cr_assert_str_eq(json_at(lines[i], "kind")->valuestring, "counter");
    }
    cr_assert(number_at(lines[1], "value") == 20 && cJSON_IsNull(json_at(lines[1], "rate")));
    assert_count(number_at(lines[3], "total"), 22);
    cr_assert_float_eq(number_at(lines[3], "rate"), 2 / 0.010197830, 1e-6);
    close(server.fd);
    stop_monitor(&monitor);
}

Test(monitor, shows_arm_nns_timeline_on_request_but_never_turns_it_on)
{
    const child monitor = start_monitor("--timeline");
    peer server = connect_as_armnn();
    assert_count(next_packet(&server).type, GPROF_ARM_SELECTION);
    replay(&server, ARMNN_TIMELINE_MESSAGES);
    const cJSON *label = next_of_kind(&monitor, "timeline");
    cr_assert_str_eq(json_at(label, "value")->valuestring, "name");
    cr_assert_str_eq(json_at(label, "guid")->valuestring, "0x909d3eebf6bfcd62");
    close(server.fd);
    stop_monitor(&monitor);
}

Test(monitor, never_closes_on_arm_nn_however_it_ends)
{
    const int signals[] = {SIGINT, SIGTERM, SIGKILL};
    for (size_t i = 0; i < GPROF_COUNT(signals); i++) {
        const child monitor = start_monitor("");
        peer server = connect_as_armnn();
        next_packet_of(&server, GPROF_ARM_SELECTION);
        kill(monitor.pid, signals[i]);
        assert_count(finish(&monitor), signals[i] == SIGKILL ? 128 + SIGKILL : 0);
        assert_count(next_packet(&server).type, GPROF_ARM_TIMELINE_OFF);
        cr_assert(next_packet(&server).selection.empty);
        assert_held_open(&server);
    }
    /* The killed one left its socket behind, which is no obstacle. */
    const child monitor = start_monitor("");
    stop_monitor(&monitor);
}

Test(monitor, drops_a_program_that_talks_nonsense_and_serves_the_rest)
{
    const child monitor = start_monitor("");
    const peer stranger = connect_peer("m.sock");
    send_bytes(&stranger, "GET / HTTP/1.1\r\n", 16);
    assert_contains(json_at(next_of_kind(&monitor, "notice"), "detail")->valuestring,
                    "the limit is");
    assert_held_open(&stranger);

    const peer server = connect_as_armnn();
    const gprof_arm_buffer damaged = armnn_packet(ARMNN_DIRECTORY);
    damaged.bytes[GPROF_ARM_HEADER_BYTES + 23] = 0xff;
    send_bytes(&server, damaged.bytes, damaged.size);
    assert_contains(json_at(next_of_kind(&monitor, "notice"), "detail")->valuestring,
                    "bad counter directory");
    assert_held_open(&server);

    const child host = start(COUNTING("m.sock"));
    next_of_kind(&monitor, "counter");
    assert_count(finish(&host), 0);
    stop_monitor(&monitor);
}

static const char hostile[] = "\x1b]0;\"x\"\n\xff</script>";

static peer connect_as_hostile(void)
{
    peer server = connect_peer("m.sock");
    server.dialect.big_endian = true;
    send_packet(&server, (gprof_arm_packet){.type = GPROF_ARM_METADATA,
                                            .metadata = {GPROF_ARM_VERSION, 4096, 1, "", "",
                                                         hostile, hostile, 0, NULL}});
    assert_count(next_packet(&server).type, GPROF_ARM_ACKNOWLEDGE);
    const gprof_arm_counter per_core = {7, 8, 1, 0, true, true, 0.5, hostile, hostile, hostile};
    send_packet(&server,
                (gprof_arm_packet){.type = GPROF_ARM_DIRECTORY,
                                   .directory = {1, 0, 1, 1, &(gprof_arm_group){1, 2, "npu"}, NULL,
                                                 &(gprof_arm_category){hostile, 1}, &per_core}});
    return server;
}

Test(monitor, answers_in_the_programs_byte_order_and_keeps_its_text_text)
{
    const child monitor = start_monitor("");
    peer server = connect_as_hostile();
    assert_count(next_packet_of(&server, GPROF_ARM_SELECTION).selection.count, 2);
    send_packet(&server, (gprof_arm_packet){.type = GPROF_ARM_CAPTURE,
                                            .capture = {1, 0, 1, &(gprof_arm_value){8, 5}}});
    const cJSON *program = next_of_kind(&monitor, "program");
    assert_count(number_at(program, "pid"), getpid());
    const cJSON *sample = next_of_kind(&monitor, "counter");
    cr_assert_str_eq(json_at(sample, "name")->valuestring,
                     "npu \x1b]0;\"x\"\n\xef\xbf\xbd</script> #1");
    cr_assert_eq(number_at(sample, "value"), 2.5);
    close(server.fd);
    stop_monitor(&monitor);
}

Test(monitor, on_a_terminal_shows_a_view_or_a_list_with_text_escaped)
{
    const char *options[] = {"", "--list"};
    for (size_t i = 0; i < GPROF_COUNT(options); i++) {
        const child terminal = start("env TERM=xterm script -qec '" GPROFCTL
                                     " monitor --socket m.sock --exit-after 1 %s' screen.txt",
                                     options[i]);
        WAIT_UNTIL(run("grep -q $PWD/m.sock /proc/net/unix").status == 0);
        const peer server = connect_as_hostile();
        if (i == 0) {
            /* The name is cut to fit, and so ends with a ~. */
            char *shown = NULL;
            size_t capacity = 0;
            cr_assert_gt(getdelim(&shown, &capacity, '~', terminal.out), 0);
            assert_contains((char *)keep(shown), "HISTORY");
        }
        shutdown(server.fd, SHUT_WR);
        assert_count(finish(&terminal), 0);
        const char *screen = read_file("screen.txt", NULL);
        assert_contains(screen, "npu \\x1b]0;");
        cr_assert_not(strstr(screen, "\x1b]0;"));
    }
}

Test(monitor, a_slow_reader_loses_lines_but_holds_up_no_program)
{
    enum {
        CAPTURES = 30000
    };
    const child monitor = start_monitor("--exit-after 1");
    const peer server = connect_as_armnn();
    const gprof_arm_buffer capture = armnn_packet(ARMNN_CAPTURE_2);
    for (int i = 0; i < CAPTURES; i++) {
        send_bytes(&server, capture.bytes, capture.size);
    }
    shutdown(server.fd, SHUT_WR);
    wait_for_close(&server);
    size_t samples = 0;
    const char *line;
    while (!strstr(line = next_line(&monitor), "\"kind\":\"loss\"")) {
        samples += strstr(line, "\"kind\":\"counter\"") != NULL;
    }
    assert_count(samples + number_at(parse_json(line), "count"), 2 * CAPTURES);
    assert_count(number_at(counter_in(next_of_kind(&monitor, "end"), "Inferences run"), "total"),
                 2 * CAPTURES);
    assert_count(finish(&monitor), 0);
}

Test(monitor, ends_when_its_reader_does)
{
    const ran result = run(GPROFCTL " monitor --socket m.sock | head -1");
    assert_contains(result.out, "listening");
    cr_assert(result.status == 0 && !*result.err && count_files("m.sock") == 0);
}

Test(monitor, names_a_counter_that_no_glob_matched)
{
    const child monitor = start_monitor("--select tokns --exit-after 1");
    const child host = start(COUNTING("m.sock"));
    assert_count(number_at(next_of_kind(&monitor, "selection"), "active"), 0);
    assert_count(finish(&host), 0);
    assert_contains(json_at(next_of_kind(&monitor, "notice"), "detail")->valuestring,
                    "no counter 'tokns'; the nearest is 'tokens'");
    assert_count(finish(&monitor), 0);
}

Test(monitor, refuses_another_users_program_unless_allowed)
{
    const char *prefix = as_other_user();
    cr_assert_eq(run("cp " HOST("counting") " " GPROF_BUILD_DIR "/lib/libgprof.so.0 .").status, 0);
    for (int allowed = 0; allowed <= 1; allowed++) {
        const child monitor = start_monitor(allowed ? "--allow-user 65534" : "");
        struct stat file;
        cr_assert(stat("m.sock", &file) == 0 && (file.st_mode & 0777) == (allowed ? 0666 : 0600));
        chmod("m.sock", 0666);
        const child host = start("%s env LD_LIBRARY_PATH=. GPROF_CONFIG_JSON='{\"counters\": "
                                 "{\"server\": \"m.sock\"}}' ./counting",
                                 prefix);
        assert_contains(next_line(&monitor),
                        allowed ? "\"kind\":\"program\"" : "--allow-user 65534 admits it");
        assert_count(finish(&host), 0);
        stop_monitor(&monitor);
    }
}

Test(monitor, meets_a_host_on_gatords_padded_name)
{
    if (run("unshare -rn true").status != 0) {
        cr_skip_test("gatord's name is used only in a network namespace of its own, and 'unshare "
                     "-rn' cannot make one here");
    }
    const child monitor = start("unshare -rn " GPROFCTL " monitor --exit-after 1");
    next_of_kind(&monitor, "listening");
    /* /proc shows a NUL as @. */
    char padding[108 - sizeof "gatord_namespace" + 1] = "";
    memset(padding, '@', sizeof padding - 1);
    const char *name = text_of(" @gatord_namespace%s\n", padding);
    assert_contains(read_file(text_of("/proc/%d/net/unix", monitor.pid), NULL), name);

    const char *inside = text_of("nsenter -t %d -U -n --preserve-credentials", monitor.pid);
    const ran second = run("%s " GPROFCTL " monitor", inside);
    assert_count(second.status, 1);
    assert_contains(second.err, "gatord's socket is taken");
    const child host = start("%s " COUNTING("gatord"), inside);
    next_of_kind(&monitor, "selection");
    assert_count(finish(&host), 0);
    assert_count(number_at(counter_in(next_of_kind(&monitor, "end"), "tokens"), "total"), 1234);
    assert_count(finish(&monitor), 0);
}

Test(monitor, says_what_is_wrong_with_its_options)
{
    write_file("notes.txt", "mine");
    static const struct {
        const char *options;
        int status;
        const char *cause;
    } cases[] = {
        {"--period 500us", 2, "not between 1ms and 1h"},
        {"--period 10", 2, "no duration"},
        {"--select ,", 2, "needs a counter's name"},
        {"--exit-after 0", 2, "whole number"},
        {"--allow-user 'no one'", 2, "no user"},
        {"4242", 2, "programs connect to it"},
        {"--socket notes.txt", 1, "notes.txt is taken"},
        {"--socket missing/m.sock", 1, "No such file"},
        {"--for 1ms >/dev/full", 1, "No space left"},
    };
    for (size_t i = 0; i < GPROF_COUNT(cases); i++) {
        const ran result = run(GPROFCTL " monitor --socket m.sock %s", cases[i].options);
        assert_contains(result.err, cases[i].cause);
        assert_count(result.status, cases[i].status);
    }
    cr_assert_str_eq(read_file("notes.txt", NULL), "mine");
}
