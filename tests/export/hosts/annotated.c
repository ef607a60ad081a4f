/* A host without a device, which writes GPROF_OUTPUT.
 *
 *   steps STEPS OPS   steps of so many ops, with a span, a mark and a pool
 *   killed            one such step, then SIGKILL inside the next
 *   hostile           names that break parsers, in the environment's locale, which it prints the
 *                     decimal point of; also written live, to live.jsonl and live.json
 *   modules           ranges named as PyTorch's modules are, and a pause between steps
 *   worker            a child records one step, and leaves by _exit()
 *   forks             live sinks, and children that exit() while those hold output */
#include <gprof/gprof.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void check(gprof_status status)
{
    if (status < 0) {
        fprintf(stderr, "%s\n", gprof_last_error());
        exit(1);
    }
}

static void run_steps(long steps, long ops)
{
    static const char block[1];
    static const char *const names[] = {"conv", "relu", "norm"};
    const gprof_pool pool = gprof_pool_create("tensors");
    gprof_pool_reserve(pool, block, 1 << 20);
    for (long step = 0; step < steps; step++) {
        gprof_step_begin((uint64_t)step);
        const gprof_span request = gprof_span_begin("request");
        gprof_pool_alloc(pool, block, 0, 4096, "activations");
        for (gprof_phase phase = GPROF_PHASE_FORWARD; phase <= GPROF_PHASE_BACKWARD; phase++) {
            const gprof_range range = gprof_phase_begin(phase);
            for (long op = 0; op < ops / 2; op++) {
                gprof_range_end(gprof_range_begin(names[op % 3]));
            }
            gprof_range_end(range);
        }
        gprof_mark("checkpoint", "saved");
        gprof_pool_free(pool, block, 0);
        gprof_span_end(request);
        gprof_step_end();
    }
}

static void add_live_sinks(void)
{
    check(gprof_add_file_sink(GPROF_FILE_JSONL, "live.jsonl", NULL));
    check(gprof_add_file_sink(GPROF_FILE_CHROME, "live.json", NULL));
}

/* formats.py holds the same names, as each format must give them. */
static void use_hostile_names(void)
{
    static const char block[1];
    static const char *const names[] = {
        "say \"hi\", \\ ok",
        "two\nlines",
        "bad \xff\xc0 bytes",
        "</script><img src=x onerror=document.title=1><!--",
        "=cmd|' /C calc'!A0",
        " @SUM(1)",
        "-1+2",
        "../../up",
        "\x1b[31mred",
        "na\xc3\xafve \xf0\x9f\x94\xa5",
        "%s%n",
        "__proto__",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const gprof_range_attributes attributes = {sizeof attributes, .detail = names[i]};
        const gprof_pool pool = gprof_pool_create(names[i]);
        gprof_step_begin(i);
        const gprof_range range = gprof_range_begin_with(names[i], &attributes);
        gprof_mark(names[i], names[i]);
        gprof_pool_alloc(pool, block, i, 1234567, names[i]);
        gprof_range_end(range);
        gprof_step_end();
    }
}

static void fork_between_steps(void)
{
    for (int i = 0; i < 20; i++) {
        run_steps(1, 10);
        usleep(20000);
        if (fork() == 0) {
            exit(0);
        }
        wait(NULL);
    }
}

static void call_modules(void)
{
    for (int step = 0; step < 6; step++) {
        usleep(20000);
        gprof_step_begin(step);
        {
            GPROF_SCOPE("Model");
            GPROF_SCOPE("Model.head");
            usleep(1000);
        }
        gprof_range_end(gprof_phase_begin(GPROF_PHASE_UPDATE));
        gprof_step_end();
    }
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    setlocale(LC_ALL, "");
    if (strcmp(mode, "hostile") == 0 || strcmp(mode, "forks") == 0) {
        add_live_sinks();
    }
    check(gprof_enable_profiling(GPROF_PROFILING_TRAINING_TRACE | GPROF_PROFILING_HOST |
                                 GPROF_PROFILING_MEMORY));
    if (strcmp(mode, "steps") == 0 && argc == 4) {
        run_steps(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
    } else if (strcmp(mode, "killed") == 0) {
        run_steps(1, 2);
        gprof_step_begin(1);
        gprof_range_begin("last");
        raise(SIGKILL);
    } else if (strcmp(mode, "hostile") == 0) {
        puts(localeconv()->decimal_point);
        use_hostile_names();
    } else if (strcmp(mode, "forks") == 0) {
        fork_between_steps();
    } else if (strcmp(mode, "modules") == 0) {
        call_modules();
    } else if (strcmp(mode, "worker") == 0) {
        if (fork() == 0) {
            run_steps(1, 2);
            _exit(0);
        }
        wait(NULL);
    } else {
        return 2;
    }
    check(gprof_shutdown());
    return 0;
}
