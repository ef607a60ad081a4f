/* Scratch folders, files and child processes. */
#include "support/support.h"

#include <ftw.h>
#include <glob.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch[] = "/tmp/gprof-test-XXXXXX";

void check_count(uint64_t actual, uint64_t expected, const char *what, const char *file, int line)
{
    cr_assert_eq(actual, expected, "%s:%d: %s is %" PRIu64 ", not %" PRIu64, file, line, what,
                 actual, expected);
}

void enter_scratch(void)
{
    cr_assert(mkdtemp(scratch));
    cr_assert_eq(chdir(scratch), 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

void leave_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void *keep(void *memory)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static struct kept {
        void *memory;
        struct kept *next;
    } *volatile first;

    struct kept *kept = malloc(sizeof *kept);
    if (!memory || !kept) {
        abort();
    }
    pthread_mutex_lock(&mutex);
    *kept = (struct kept){memory, first};
    first = kept;
    pthread_mutex_unlock(&mutex);
    return memory;
}

static char *text_of_list(const char *format, va_list arguments)
{
    char *text = NULL;
    return keep(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_of_list(format, arguments);
    va_end(arguments);
    return text;
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    cr_assert(file, "cannot write %s", path);
    fputs(text, file);
    cr_assert_eq(fclose(file), 0);
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "re");
    cr_assert(file, "cannot read %s", path);
    char *text = NULL;
    size_t length = 0;
    FILE *copy = open_memstream(&text, &length);
    char piece[4096];
    for (size_t got; (got = fread(piece, 1, sizeof piece, file)) > 0;) {
        fwrite(piece, 1, got, copy);
    }
    fclose(copy);
    fclose(file);
    if (size) {
        *size = length;
    }
    return keep(text);
}

size_t count_files(const char *pattern)
{
    glob_t found;
    const size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static int status_of(pid_t child)
{
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

ran run(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *command = text_of_list(format, arguments);
    va_end(arguments);

    FILE *out = tmpfile();
    FILE *err = tmpfile();
    cr_assert(out && err);
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(out), STDOUT_FILENO);
        dup2(fileno(err), STDERR_FILENO);
        /* Criterion's sandbox marks its children so; a nested Criterion program would trip on it.
         */
        unsetenv("BXFI_MAP");
        execlp("timeout", "timeout", "-k", "5", "300", "sh", "-c", command, NULL);
        _exit(127);
    }
    ran result = {.status = status_of(child)};
    result.out = read_file(text_of("/proc/self/fd/%d", fileno(out)), NULL);
    result.err = read_file(text_of("/proc/self/fd/%d", fileno(err)), NULL);
    fclose(out);
    fclose(err);
    return result;
}

int run_forked(void (*function)(void))
{
    if (getenv("GPROF_TEST_NO_FORK")) {
        cr_skip_test("%s", getenv("GPROF_TEST_NO_FORK"));
    }
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        function();
        exit(0);
    }
    return status_of(child);
}

cJSON *parse_json(const char *text)
{
    cJSON *root = cJSON_ParseWithOpts(text, NULL, true);
    cr_assert(root, "not JSON:\n%.2000s", text);
    return keep(root);
}

cJSON *json_at(const cJSON *root, const char *path)
{
    cJSON *item = (cJSON *)root;
    char *rest = text_of("%s", path);
    for (const char *part; item && (part = strsep(&rest, "."));) {
        item = cJSON_IsArray(item) ? cJSON_GetArrayItem(item, (int)strtol(part, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(item, part);
    }
    cr_assert(item, "no %s in:\n%.4000s", path, (char *)keep(cJSON_Print(root)));
    return item;
}
