/* Starts the cases' processes, gives them their turns and prints the results. */
#include "harness.h"

#include "core/base/common.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TURNS = BENCH_TURNS - 1,
    CUT_TURNS_SECONDS = 12,
    QUICK_TURNS = 3,
    QUICK_DIVISOR = 100,
    COUNTED_OPERATIONS = 2000,
    CASES_MAX = 32,
    REPORTS_MAX = 16,
    LABEL_WIDTH = 58
};

typedef struct worker {
    const bench_case *served;
    uint64_t operations;
    pid_t pid;
    FILE *channel;
    char folder[PATH_MAX];
    double samples[TURNS * BENCH_CUTS_MAX]; /* in the order of the turns */
    size_t sample_count;
    double median;
    struct {
        char key[64];
        double value;
    } reports[REPORTS_MAX];
    size_t report_count;
} worker;

static worker workers[CASES_MAX];
static size_t worker_count;
static char scratch[PATH_MAX];
static unsigned turn_cuts = 1;
static bool counting;
static bool failed;

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

static const char *own_path(void)
{
    static char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path)) {
        bench_fail("cannot find this program: %s", strerror(errno));
    }
    return path;
}

const char *bench_path(const char *relative)
{
    static char paths[CASES_MAX][PATH_MAX];
    static size_t used;
    if (used == CASES_MAX) {
        bench_fail("too many paths");
    }
    char program[PATH_MAX];
    snprintf(program, sizeof program, "%s", own_path());
    snprintf(paths[used], PATH_MAX, "%s/%s", dirname(dirname(program)), relative);
    return paths[used++];
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *walk)
{
    (void)file, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static _Noreturn void become_worker(const worker *self, int fd)
{
    static const char *const callgrind[] = {"valgrind",
                                            "--tool=callgrind",
                                            "--quiet",
                                            "--compress-strings=no",
                                            "--instr-atstart=no",
                                            "--toggle-collect=bench_counted*",
                                            "--callgrind-out-file=callgrind.out",
                                            NULL};
    const char *command[64];
    size_t count = 0;
    for (const char *const *word = self->served->under; word && *word; word++) {
        command[count++] = *word;
    }
    for (const char *const *word = callgrind; counting && *word; word++) {
        command[count++] = *word;
    }
    char descriptor[16];
    snprintf(descriptor, sizeof descriptor, "%d", dup(fd));
    const char *const tail[] = {own_path(), "--case", self->served->name, descriptor, NULL};
    memcpy(command + count, tail, sizeof tail);

    /* Launchers and drivers chatter, so their output is shown only if the case fails. */
    if (chdir(self->folder) == 0 && freopen("log", "w", stdout)) {
        dup2(STDOUT_FILENO, STDERR_FILENO);
        execvp(command[0], (char *const *)command);
    }
    perror(command[0]);
    _exit(EXIT_FAILURE);
}

static FILE *open_in_folder(const worker *self, const char *name)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", self->folder, name);
    FILE *file = fopen(path, "re");
    if (!file) {
        bench_fail("%s: %s", path, strerror(errno));
    }
    return file;
}

static _Noreturn void fail_with_log(const worker *self)
{
    FILE *log = open_in_folder(self, "log");
    for (int byte; (byte = getc(log)) != EOF;) {
        putc(byte, stderr);
    }
    fclose(log);
    bench_fail("the case '%s' failed", self->served->name);
}

static void start(worker *self)
{
    int ends[2];
    snprintf(self->folder, sizeof self->folder, "%.4000s/%td", scratch, self - workers);
    fflush(stdout);
    if (mkdir(self->folder, 0700) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (self->pid = fork()) < 0) {
        bench_fail("cannot start '%s': %s", self->served->name, strerror(errno));
    }
    if (self->pid == 0) {
        become_worker(self, ends[1]);
    }
    close(ends[1]);
    self->channel = fdopen(ends[0], "r");
}

static void order(const worker *self, uint64_t operations)
{
    char line[32];
    const int length = snprintf(line, sizeof line, "%llu\n", (unsigned long long)operations);
    send(fileno(self->channel), line, (size_t)length, MSG_NOSIGNAL);
}

static void keep_report(worker *self, const char *key, double value)
{
    if (self->report_count < REPORTS_MAX) {
        snprintf(self->reports[self->report_count].key, sizeof self->reports[0].key, "%s", key);
        self->reports[self->report_count++].value = value;
    }
}

/* Keeps the case's reports until a turn's time comes; NAN if its process ended instead. */
static double await_answer(worker *self)
{
    char line[128];
    while (fgets(line, sizeof line, self->channel)) {
        line[strcspn(line, "\n")] = '\0';
        char *key = NULL;
        const double value = strtod(line, &key);
        key++;
        if (strcmp(key, BENCH_TURN) == 0) {
            return value;
        }
        keep_report(self, key, value);
    }
    return NAN;
}

static double await_turn(worker *self)
{
    const double elapsed = await_answer(self);
    if (isnan(elapsed)) {
        fail_with_log(self);
    }
    return elapsed / (double)self->operations;
}

static bool begins(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

/* In callgrind's file, "POSITION COUNT" is a cost of the last object that "ob=" named, unless it
 * follows "calls=", where it is the callee's. */
static double counted_instructions(worker *self)
{
    FILE *counts = open_in_folder(self, "callgrind.out");
    char line[2 * PATH_MAX];
    double total = 0;
    double own = 0;
    bool ours = false;
    for (bool callee = false; fgets(line, sizeof line, counts); callee = begins(line, "calls=")) {
        if (begins(line, "ob=")) {
            ours = strstr(line, "/libgprof") != NULL;
        } else if (!callee && strchr("0123456789+-*", line[0]) && strchr(line, ' ')) {
            const double cost = strtod(strchr(line, ' '), NULL);
            total += cost;
            own += ours ? cost : 0;
        }
    }
    fclose(counts);
    if (total == 0) {
        bench_fail("callgrind counted nothing in '%s'", self->served->name);
    }
    keep_report(self, "own instructions", own / (double)self->operations);
    return total / (double)self->operations;
}

static int compare_samples(const void *left, const void *right)
{
    const double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

static void finish(worker *self, size_t turns)
{
    int status = 0;
    await_answer(self);
    fclose(self->channel);
    if (waitpid(self->pid, &status, 0) < 0 || status != 0) {
        fail_with_log(self);
    }
    const double lost = bench_reported(self->served->name, "lost");
    if (lost > 0) {
        printf("  FAILED: '%s' lost %.0f records, so its figures are too low\n", self->served->name,
               lost);
        failed = true;
    }
    printf("  %-*s", LABEL_WIDTH, self->served->name);
    if (counting) {
        self->median = counted_instructions(self);
        printf("%12.1f instructions\n", self->median);
        return;
    }
    double sorted[GPROF_COUNT(self->samples)];
    memcpy(sorted, self->samples, sizeof sorted);
    qsort(sorted, turns, sizeof sorted[0], compare_samples);
    self->sample_count = turns;
    self->median = sorted[turns / 2];
    const bool slow = self->median >= 1e6;
    const double scale = slow ? 1e-6 : 1;
    printf("%12.2f %s  (quartiles %.2f to %.2f)\n", self->median * scale, slow ? "ms" : "ns",
           sorted[turns / 4] * scale, sorted[turns - 1 - turns / 4] * scale);
}

static void take_turns(worker *const *running, size_t count, size_t turns)
{
    /* The first to warm up fills the drivers' caches for the rest. */
    for (size_t i = 0; i < count; i++) {
        order(running[i], running[i]->operations);
        await_turn(running[i]);
    }
    const uint64_t until_ns = bench_now_ns() + CUT_TURNS_SECONDS * UINT64_C(1000000000);
    for (size_t turn = 0; turn < turns; turn++) {
        if (turn >= TURNS && bench_now_ns() > until_ns) {
            turns = turn;
            break;
        }
        for (size_t i = 0; i < count; i++) {
            order(running[i], running[i]->operations);
            running[i]->samples[turn] = await_turn(running[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        order(running[i], 0);
    }
    for (size_t i = 0; i < count; i++) {
        finish(running[i], turns);
    }
}

void bench_cut_turns(unsigned cuts)
{
    turn_cuts = GPROF_MIN(cuts, BENCH_CUTS_MAX);
}

void bench_run(int argc, char **argv, const char *title, const bench_case *cases, size_t count)
{
    for (size_t i = 0; argc == 4 && strcmp(argv[1], "--case") == 0 && i < count; i++) {
        if (strcmp(argv[2], cases[i].name) == 0) {
            bench_serve(&cases[i], turn_cuts, (int)strtol(argv[3], NULL, 10));
        }
    }
    counting = argc == 2 && strcmp(argv[1], "--instructions") == 0;
    const bool quick = argc == 2 && strcmp(argv[1], "--quick") == 0;
    if ((argc > 1 && !counting && !quick) || count > CASES_MAX) {
        bench_fail("takes --quick or --instructions, and at most %d cases", CASES_MAX);
    }

    bool any_counted = count == 0; /* a program without cases counts for itself */
    for (size_t i = 0; i < count; i++) {
        any_counted |= cases[i].counted;
    }
    if (counting && !any_counted) {
        exit(EXIT_SUCCESS);
    }

    /* Traces go under the working folder, since /tmp may be memory rather than a disk. */
    char name[] = "bench-XXXXXX";
    if (!mkdtemp(name) || !realpath(name, scratch)) {
        bench_fail("cannot make a folder here: %s", strerror(errno));
    }
    atexit(remove_scratch);

    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("\n%s\n", title);
    worker *running[CASES_MAX];
    size_t running_count = 0;
    worker_count = count;
    for (size_t i = 0; i < count; i++) {
        const uint64_t full = cases[i].operations;
        workers[i] = (worker){.served = &cases[i], .median = NAN, .operations = full / turn_cuts};
        if (counting || quick) {
            workers[i].operations =
                quick ? GPROF_MAX(full / QUICK_DIVISOR, 1) : GPROF_MIN(full, COUNTED_OPERATIONS);
        }
        if (counting && !cases[i].counted) {
            continue;
        }
        if (cases[i].skip) {
            printf("  %-*sskipped: %s\n", LABEL_WIDTH, cases[i].name, cases[i].skip);
        } else {
            start(&workers[i]);
            running[running_count++] = &workers[i];
        }
    }
    take_turns(running, running_count, counting ? 1 : quick ? QUICK_TURNS : TURNS * turn_cuts);
}

bool bench_counting(void)
{
    return counting;
}

static const worker *find_worker(const char *name)
{
    for (size_t i = 0; i < worker_count; i++) {
        if (strcmp(workers[i].served->name, name) == 0) {
            return &workers[i];
        }
    }
    bench_fail("there is no case '%s'", name);
}

double bench_median(const char *name)
{
    return find_worker(name)->median;
}

double bench_ratio(const char *name, const char *other)
{
    const worker *above = find_worker(name);
    const worker *below = find_worker(other);
    const size_t count = GPROF_MIN(above->sample_count, below->sample_count);
    double ratios[GPROF_COUNT(above->samples)];
    for (size_t i = 0; i < count; i++) {
        ratios[i] = above->samples[i] / below->samples[i];
    }
    qsort(ratios, count, sizeof ratios[0], compare_samples);
    return count != 0 ? ratios[count / 2] : NAN;
}

double bench_reported(const char *name, const char *key)
{
    const worker *found = find_worker(name);
    for (size_t i = 0; i < found->report_count; i++) {
        if (strcmp(found->reports[i].key, key) == 0) {
            return found->reports[i].value;
        }
    }
    return NAN;
}

static bool print_value(const char *label, double value, const char *unit)
{
    printf("  = %-*s", LABEL_WIDTH - 2, label);
    if (isnan(value)) {
        printf("not measured\n");
        return false;
    }
    printf("%12.*f %s", fabs(value) < 2 && *unit == 'x' ? 3 : 2, value, unit);
    return true;
}

void bench_figure(const char *label, double value, const char *unit)
{
    if (print_value(label, value, unit)) {
        putchar('\n');
    }
}

static void print_verdict(const char *relation, double limit, bool met)
{
    printf("  (target %s %g: %s)\n", relation, limit, met ? "met" : "MISSED");
    failed |= counting && !met;
}

void bench_at_most(const char *label, double value, double limit, const char *unit)
{
    if (print_value(label, value, unit)) {
        print_verdict("<=", limit, value <= limit);
    }
}

void bench_at_least(const char *label, double value, double limit, const char *unit)
{
    if (print_value(label, value, unit)) {
        print_verdict(">=", limit, value >= limit);
    }
}

int bench_status(void)
{
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
