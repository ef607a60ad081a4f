/* What profiling costs a GPT-2 training step in PyTorch, on an NVIDIA GPU. CUDA_PYTHON names a
 * Python that has torch and transformers; the default is python3. DURATION sets the seconds of
 * turns.
 */
#include "bench/bench.h"
#include "cuda/fixture/gpu.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define FIGURE_LIMIT 16

static struct {
    char name[16];
    double value;
    double error;
} figures[FIGURE_LIMIT];

static size_t figure_count;
static FILE *lines;

static void read_figure(const char *awaited)
{
    char line[128];
    fflush(stdout);
    if (!lines || figure_count == FIGURE_LIMIT || !fgets(line, sizeof line, lines)) {
        bench_fail(
            "the program gave no figure for %s. It needs torch and transformers in CUDA_PYTHON",
            awaited);
    }
    const size_t i = figure_count++;
    char *rest = line + strcspn(line, " ");
    snprintf(figures[i].name, sizeof figures[i].name, "%.*s", (int)(rest - line), line);
    figures[i].value = strtod(rest, &rest);
    figures[i].error = strtod(rest, NULL);
}

/* Waits for the figure, so that each is printed as soon as it is measured. */
static size_t find(const char *name)
{
    for (size_t i = 0;; i++) {
        if (i == figure_count) {
            read_figure(name);
        }
        if (strcmp(figures[i].name, name) == 0) {
            return i;
        }
    }
}

static double value_of(const char *name)
{
    return figures[find(name)].value;
}

static void state(const char *label, const char *name, double limit)
{
    char text[128];
    snprintf(text, sizeof text, "%s (+-%.3f)", label, figures[find(name)].error);
    if (isnan(limit)) {
        bench_figure(text, value_of(name), "x bare");
    } else {
        bench_at_most(text, value_of(name), limit, "x bare");
    }
}

static void start(const char *seconds)
{
    setenv("PYTHONPATH", bench_path("python"), 1);
    setenv("PROGRAM", bench_path("bench/programs/cuda_gpt2_turns.py"), 1);
    setenv("LIBRARY", bench_path("lib/libgprof.so.0"), 1);
    setenv("CLIENT", bench_path("bench/helpers/libcupti_discard.so"), 1);
    setenv("DURATION", seconds, 0);
    /* NOLINTNEXTLINE(cert-env33-c): the command is fixed */
    lines = popen("\"${CUDA_PYTHON:-python3}\" \"$PROGRAM\" \"$LIBRARY\" \"$CLIENT\" \"$DURATION\"",
                  "re");
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--instructions") == 0) {
        return EXIT_SUCCESS;
    }
    puts("\nA GPT-2 training step in PyTorch, batch 2 x 128");
    if (!gpu_is_real()) {
        puts("  skipped: it needs an NVIDIA GPU");
        return EXIT_SUCCESS;
    }
    fflush(stdout);
    start(argc > 1 ? "2" : "120");
    bench_figure("bare", value_of("pace"), "ms");
    state("off, before a recording", "before", 1.005);
    state("off, after a recording", "after", 1.005);
    state("  with cuda.finalize", "finalized", 1.005);
    state("a client that throws its records away", "discarding", NAN);
    state("every kernel timed", "timed", 1.10);
    bench_at_most("  beside that client", value_of("timed") / value_of("discarding"), 1.03, "x");
    state("overhead_percent: 2", "budget", 1.03);
    state("with api", "api", NAN);
    state("with module paths", "paths", 1.25);
    state("torch.profiler", "profiler", NAN);
    if (pclose(lines) != 0) {
        bench_fail("the program failed");
    }
    return bench_status();
}
