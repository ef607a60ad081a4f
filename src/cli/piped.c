#include "cli/piped.h"

#include "core/base/error.h"
#include "core/record/frame.h"
#include "offline/outfile.h"

#include <gprof/gprof.h>
#include <libiberty/libiberty.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <utlist.h>

typedef struct copy {
    struct copy *next;
    char *pipe;
    char path[32];
} copy;

/* For the list, and for the one count of the room that temporary files have. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static copy *copies;

/* What is no trace may never end, so only its start is copied, which is enough to refuse it. */
static void drain(FILE *from, FILE *to)
{
    char bytes[64 * GPROF_KIB];
    size_t size = fread(bytes, 1, sizeof bytes, from);
    const bool is_trace = size >= sizeof(gprof_trace_header) &&
                          memcmp(bytes, GPROF_TRACE_MAGIC, strlen(GPROF_TRACE_MAGIC)) == 0;
    do {
        pthread_mutex_lock(&lock);
        gprof_temporary_grow(to, size);
        pthread_mutex_unlock(&lock);
        gprof_temporary_check(fwrite(bytes, 1, size, to) == size);
    } while (is_trace && (size = fread(bytes, 1, sizeof bytes, from)) != 0);
    gprof_temporary_check(fflush(to) == 0);
}

/* NULL if the pipe cannot be opened. No lock is held while it is read, since its writer may have
 * another pipe to fill first. */
static const copy *copy_of(const char *pipe)
{
    pthread_mutex_lock(&lock);
    copy *found = copies;
    while (found && strcmp(found->pipe, pipe) != 0) {
        found = found->next;
    }
    pthread_mutex_unlock(&lock);
    FILE *from = found ? NULL : fopen(pipe, "rbe");
    if (!from) {
        return found;
    }
    FILE *to = gprof_temporary_open();
    drain(from, to);
    fclose(from);
    found = XNEW(copy);
    found->pipe = xstrdup(pipe);
    snprintf(found->path, sizeof found->path, "/proc/self/fd/%d", fileno(to));
    pthread_mutex_lock(&lock);
    LL_PREPEND(copies, found);
    pthread_mutex_unlock(&lock);
    return found;
}

gprof_status gprof_trace_open_repeatably(const char *path, gprof_trace **trace)
{
    struct stat file;
    const copy *own = stat(path, &file) == 0 && S_ISFIFO(file.st_mode) ? copy_of(path) : NULL;
    const gprof_status status = gprof_trace_open(own ? own->path : path, trace);
    if (status != GPROF_OK && own &&
        strncmp(gprof_last_error(), own->path, strlen(own->path)) == 0) {
        char *rest = xstrdup(gprof_last_error() + strlen(own->path));
        gprof_fail(status, "%s%s", path, rest); /* the user knows it by the pipe's name */
        free(rest);
    }
    return status;
}
