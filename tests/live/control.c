/* gprofctl set, on this process. */
#include "switch/control/control.h"
#include "live/peer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

LIVE_SUITE(control);

static void open_control(void)
{
    assert_ok(gprof_configure_json("{\"output\": \"t.gprof\", \"control\": true}"));
}

static const char *set(const char *options)
{
    const ran result = set_self(options);
    cr_assert_eq(result.status, 0, "%s: %s", options, result.err);
    return result.out;
}

static void assert_fails(ran result, int status, const char *cause)
{
    assert_contains(result.err, cause);
    assert_count(result.status, status);
}

static const char *socket_name_of(pid_t pid)
{
    char *name = strstr(read_file("/proc/self/net/unix", NULL),
                        text_of("@" GPROF_CONTROL_PREFIX "%d-", pid));
    return name ? strsep(&name, "\n") + 1 : NULL;
}

static peer connect_to_self(void)
{
    const gprof_address address = gprof_address_of_name(socket_name_of(getpid()));
    const peer host = {.fd = gprof_socket_connect(&address)};
    cr_assert_eq(fcntl(host.fd, F_SETFL, 0), 0);
    return host;
}

static const char *answer_on(const peer *host)
{
    char *answer = keep(calloc(1, 4096));
    cr_assert_gt(recv(host->fd, answer, 4095, 0), 0);
    close(host->fd);
    return answer;
}

Test(control, shows_and_changes_the_switches)
{
    open_control();
    cr_assert_str_eq(set(""),
                     text_of("pid        %d\nprofiling  none\ndump       none\n", getpid()));
    assert_contains(set("--profiling Host,counters --dump host"), "host,counters\ndump       host");
    assert_count(gprof_profiling_flags(), GPROF_PROFILING_HOST | GPROF_PROFILING_COUNTERS);
    set("--profiling '+training_trace, -counters'");
    assert_count(gprof_profiling_flags(), GPROF_PROFILING_HOST | GPROF_PROFILING_TRAINING_TRACE);
    assert_count(gprof_dump_flags(), GPROF_DUMP_HOST);

    assert_contains(set("--pause"), "training_trace,host (in force: none)");
    assert_count(gprof_profiling_flags(), 0);
    const cJSON *state = parse_json(set("--resume --profiling host --dump none --json"));
    cr_assert_str_eq(json_at(state, "in_force.profiling")->valuestring, "host");
    cr_assert(cJSON_IsFalse(json_at(state, "paused")) && gprof_dump_flags() == 0);
}

Test(control, a_timed_change_ends_in_the_host)
{
    open_control();
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_TRAINING_TRACE));
    gprof_mark("work", NULL);
    set("--profiling host --for 200ms");
    WAIT_UNTIL(gprof_profiling_flags() == GPROF_PROFILING_TRAINING_TRACE);
    assert_ok(gprof_shutdown());

    const records *all = read_trace("t.gprof");
    for (size_t i = 0;; i++) {
        const gprof_record *on = find_record(all, GPROF_RECORD_SWITCH, NULL, i);
        if (on->switches.profiling == GPROF_PROFILING_HOST) {
            cr_assert_geq(find_record(all, GPROF_RECORD_SWITCH, NULL, i + 1)->start_ns -
                              on->start_ns,
                          199000000);
            break;
        }
    }
}

Test(control, the_latest_request_decides_when_a_switch_goes_back)
{
    open_control();
    assert_contains(set("--profiling +host,+counters --for 1h"), "profiling host goes off");
    set("--profiling +host --for 1ms");
    WAIT_UNTIL(gprof_profiling_flags() == GPROF_PROFILING_COUNTERS);
    assert_contains(set(""), "profiling counters goes off");
    cr_assert_not(strstr(set("--profiling +counters"), "goes"));

    assert_contains(set("--profiling +host --pause --for 1h"), "resumes");
    write_file("on.json", "{\"profiling\": {\"host\": true}}");
    cr_assert_not(strstr(set("--config on.json"), "goes"));
    set("--pause --for 1ms");
    WAIT_UNTIL(gprof_profiling_flags() == (GPROF_PROFILING_HOST | GPROF_PROFILING_COUNTERS));
}

Test(control, applies_a_config_or_leaves_all_as_it_was)
{
    open_control();
    write_file("good.json", "\xef\xbb\xbf{\"profiling\": {\"host\": true}}\r\n");
    set("--config good.json");
    write_file("bad.json", "{\"profiling\": {\"host\": false}, \"control\": false, \"windw\": {}}");
    assert_fails(set_self("--config bad.json --dump host"), 1, "windw");
    cr_assert(gprof_profiling_flags() == GPROF_PROFILING_HOST && gprof_dump_flags() == 0);

    write_file("off.json", "{\"control\": false}");
    set("--config off.json");
    WAIT_UNTIL(!socket_name_of(getpid()));
    open_control();
    set("");
}

Test(control, flushes)
{
    assert_ok(gprof_configure_json(
        "{\"output\": null, \"control\": true, \"recording\": {\"flush_ms\": 10000}}"));
    const records *all = collect(NULL);
    set("--profiling host");
    gprof_mark("here", NULL);
    set("--flush");
    assert_count(count_records(all, GPROF_RECORD_MARK, "here"), 1);
}

Test(control, triggers_the_flight_recorder_if_there_is_one)
{
    open_control();
    assert_fails(set_self("--trigger"), 1, "no flight recorder");
    assert_ok(gprof_configure_json(
        "{\"flight\": {\"keep_ms\": 600000}, \"profiling\": {\"host\": true}}"));
    gprof_mark("before", NULL);
    set("--trigger=latency --flush");
    assert_ok(gprof_shutdown());
    assert_count(count_records(read_trace("t.gprof"), GPROF_RECORD_MARK, "before"), 1);
    assert_contains(run(GPROFCTL " export t.gprof --format jsonl").out, "latency");
}

Test(control, says_what_to_do_about_a_wrong_pid_or_usage)
{
    assert_ok(gprof_init(NULL));
    assert_fails(set_self(""), 1, "\"control\": true");
    assert_fails(run(GPROFCTL " set 2147483647"), 1, "pgrep");
    const char *usage[][2] = {
        {"python", "one process id"},
        {"--profiling task-time", "task_time"},
        {"--profiling +host,api", "before every switch"},
        {"--profiling host --for 5", "such as 2.5s"},
        {"--profiling host --for -1s", "not between"},
        {"--flush --for 5s", "--for needs"},
        {"--config c.json --for 5s", "for good"},
    };
    for (size_t i = 0; i < GPROF_COUNT(usage); i++) {
        assert_fails(set_self(usage[i][0]), 2, usage[i][1]);
    }
    assert_fails(set_self("--config missing.json"), 1, "missing.json");
}

Test(control, refuses_another_user_unless_the_config_admits_it)
{
    const char *command =
        text_of("%s ./gprofctl set %d --profiling host", as_other_user(), getpid());
    open_control();
    assert_fails(run("%s", command), 1, "user 65534 is not admitted");
    assert_count(gprof_profiling_flags(), 0);
    assert_ok(gprof_configure_json("{\"control_users\": [\"root\", \"65534\"]}"));
    assert_count(run("%s", command).status, 0);
    assert_count(gprof_profiling_flags(), GPROF_PROFILING_HOST);
}

Test(control, believes_the_kernel_and_not_a_sockets_name)
{
    const child other = start("cat");
    const gprof_address claim =
        gprof_address_of_name(text_of(GPROF_CONTROL_PREFIX "%d-0", other.pid));
    cr_assert_geq(gprof_socket_listen(&claim), 0);
    assert_fails(run(GPROFCTL " set %d", other.pid), 1, "no control socket");
    finish(&other);
}

Test(control, survives_nonsense_floods_and_silence)
{
    open_control();
    char *flood = keep(calloc(1, GPROF_REQUEST_BYTES_MAX + 2));
    memset(flood, '[', GPROF_REQUEST_BYTES_MAX + 1);
    const char *cases[][2] = {
        {"", "not a JSON object"},
        {"{\"set_profiling\": 2", "not a JSON object"},
        {"{\"set_profiling\": 1.5}", "wrong type"},
        {"{\"set_profiling\": 32768}", "\"status\":-1"},
        {"{\"set_profiling\": 2, \"reboot\": true}", "does not know"},
        {flood + 1, "not a JSON object"},
        {flood, "at most"},
    };
    for (size_t i = 0; i < GPROF_COUNT(cases); i++) {
        const peer host = connect_to_self();
        send_bytes(&host, cases[i][0], strlen(cases[i][0]));
        shutdown(host.fd, SHUT_WR);
        const char *answer = answer_on(&host);
        assert_contains(answer, cases[i][1]);
    }
    const peer silent = connect_to_self();
    assert_contains(set(""), "profiling  none");
    const char *answer = answer_on(&silent);
    assert_contains(answer, "in time");

    connect_to_self();
    assert_ok(gprof_shutdown());
    cr_assert(!socket_name_of(getpid()) && sleeps_of("gprof-control") == -1);
}

static void do_nothing(void)
{
}

Test(control, a_forked_child_neither_holds_nor_removes_the_socket)
{
    open_control();
    assert_count(run_forked(do_nothing), 0);
    set("--profiling host --for 1s");
    const pid_t pid = fork();
    if (pid == 0) {
        alarm(60);
        WAIT_UNTIL(gprof_profiling_flags() == 0);
        gprof_enable_profiling(GPROF_PROFILING_TRAINING_TRACE);
        pause();
    }
    WAIT_UNTIL(strstr(run(GPROFCTL " set %d", pid).out, "profiling  training_trace\n"));
    assert_ok(gprof_shutdown());
    cr_assert_not(socket_name_of(getpid()));
    assert_fails(set_self(""), 1, text_of("name one that it started: %d", pid));
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

Test(control, a_request_that_meets_a_shutdown_does_not_start_gprof_again)
{
    write_file("on.json", "{\"profiling\": {\"host\": true}}");
    const child asker = start("sh -c 'while [ -e on.json ]; do " GPROFCTL
                              " set %d --config on.json --flush; done >/dev/null 2>&1'",
                              getpid());
    for (int i = 0; i < 20; i++) {
        assert_ok(gprof_configure_json("{\"output\": null, \"control\": true}"));
        WAIT_UNTIL(gprof_profiling_flags() != 0);
        assert_ok(gprof_shutdown());
        cr_assert(gprof_profiling_flags() == 0 && !socket_name_of(getpid()));
    }
    unlink("on.json");
    finish(&asker);
}
