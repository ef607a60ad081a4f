/* The program under `run` ends, talks and gets signals as it would alone. */
#include "run.h"

#include <pty.h>
#include <signal.h>
#include <sys/wait.h>

SCRATCH_SUITE(process);

Test(process, the_status_is_the_programs)
{
    run_for(7, RUN "sh -c 'exit 7'");
    run_for(128 + SIGTERM, RUN "sh -c 'kill $$'");
    run_for(7, "env --ignore-signal=CHLD " RUN "sh -c 'exit 7'");
    write_file("plain", "");
    assert_contains(run_for(126, RUN "./plain").err, "Permission denied");
    assert_contains(run_for(127, RUN "./absent").err, "cannot run './absent'");
}

Test(process, the_status_survives_a_summary_that_nobody_reads)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    close(ends[0]);
    run_for(7, "exec bash -c '" RUN "sh -c \"exit 7\" 2>&%d'", ends[1]);
}

Test(process, input_output_and_arguments_pass_through)
{
    cr_assert_str_eq(run_for(0, "echo in | " RUN "cat").out, "in\n");
    cr_assert_str_eq(run_for(0, RUN "printf '[%%s]' -o '' --help -- 'a b'").out,
                     "[-o][][--help][--][a b]");
}

Test(process, the_program_inherits_our_signals_and_descriptors_unchanged)
{
    const char *const probes[] = {"grep ^Sig[BI] /proc/self/status", "ls /proc/self/fd"};
    const char *setting = "env --ignore-signal=HUP,CHLD --block-signal=USR1";
    for (size_t i = 0; i < 2; i++) {
        cr_assert_str_eq(run_for(0, "%s " RUN "%s", setting, probes[i]).out,
                         run_for(0, "%s %s", setting, probes[i]).out);
    }
}

Test(process, signals_sent_to_gprofctl_reach_the_program)
{
    const char *const names[] = {"TERM", "INT", "HUP", "USR1"};
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        run_for(9,
                "env --default-signal " RUN
                "sh -c 'trap \"exit 9\" %s; kill -%s $PPID; while sleep 0.05; do :; done'",
                names[i], names[i]);
    }
}

Test(process, the_program_does_not_outlive_a_killed_gprofctl)
{
    /* cat ends only when the program has let go of the pipe. */
    const ran result =
        run_for(0, "TMPDIR=. " RUN "sh -c 'kill -9 $PPID; sleep 20 >&- 2>&-; echo alive' | cat");
    cr_assert_str_empty(result.out);
}

/* A second interrupt makes many training scripts skip their checkpoint. */
Test(process, ctrl_c_reaches_the_program_once)
{
    write_file("count.py", "import signal\n"
                           "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])\n"
                           "print(end='R', flush=True)\n"
                           "codes = [signal.sigwaitinfo([signal.SIGINT]).si_code]\n"
                           "while later := signal.sigtimedwait([signal.SIGINT], 0.5):\n"
                           "    codes.append(later.si_code)\n"
                           "exit(40 if codes == [0x80] else 41)\n");
    int terminal = -1;
    const pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    if (child == 0) {
        execl(GPROFCTL, GPROFCTL, "run", "-q", "python3", "count.py", NULL);
        _exit(127);
    }
    for (char byte = 0; byte != 'R';) {
        cr_assert_eq(read(terminal, &byte, 1), 1);
    }
    cr_assert_eq(write(terminal, "\003", 1), 1);
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, W_EXITCODE(40, 0), "status %#x", status);
}

Test(process, a_killed_program_still_gets_its_summary)
{
    const ran result = run_for(128 + SIGKILL, RUN "-o t.gprof " ANNOTATED " die");
    assert_contains(result.err, "t.gprof");
    assert_count(ranges_in("t.gprof"), 5);
}

Test(process, a_process_that_outlives_the_program_is_announced_and_still_recorded)
{
    const ran result = run_for(0, "mkfifo go done && TMPDIR=. " RUN
                                  "-o t.gprof sh -c '(read x < go; " ANNOTATED "; echo > done) &'");
    assert_contains(result.err, "left processes running");
    assert_count(count_files("gprofctl-*"), 1);
    run_for(0, "echo > go; read x < done");
    assert_count(ranges_in("t.gprof"), 5);
}
