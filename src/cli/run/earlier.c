/* What `-o` replaces. Before the program starts, the earlier traces are only listed. Its process
 * that first wants the name of one moves that aside. They are removed in the end, if the run has
 * recorded something; if not, all is put back. */
#include "cli/run/run.h"

#include "cli/run/stored.h"
#include "cli/verbs.h"
#include "core/base/error.h"
#include "core/record/launcher.h"

#include <ctype.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Stands for the rank while the rest of a pattern is expanded. */
#define ANY_RANK "\001"

/* A trace is empty and unlocked for a moment as it is made. */
#define BIRTH_US 200000

typedef struct earlier_trace {
    char *path;
    struct stat file;
    bool is_finished;
} earlier_trace;

static void free_earlier(void *item)
{
    free(((earlier_trace *)item)->path);
}

/* False for a pattern with %p or %t, by which each run has names of its own. Under a launcher, %r
 * is this rank alone. Around one, it is every rank. */
static bool widen(const char *pattern, char *to)
{
    for (const char *from = pattern; *from; from++) {
        if (from[0] == '%' && (from[1] == 'p' || from[1] == 't')) {
            return false;
        }
        if (from[0] == '%' && from[1] == 'r' && gprof_rank() < 0) {
            *to++ = *ANY_RANK;
            from++;
        } else if (from[0] == '%' && from[1] == '%') {
            to = stpcpy(to, "%%");
            from++;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return true;
}

/* Returns what follows in `path` if it begins with `length` bytes of `name`, for this rank. */
static const char *skip_name(const char *path, const char *name, size_t length, int64_t rank)
{
    for (size_t i = 0; i < length; i++) {
        char piece[24] = {name[i]};
        if (name[i] == *ANY_RANK) {
            snprintf(piece, sizeof piece, "%" PRId64, GPROF_MAX(rank, 0));
        }
        if (strncmp(path, piece, strlen(piece)) != 0) {
            return NULL;
        }
        path += strlen(piece);
    }
    return path;
}

/* Whether the name gave this path to the trace's process: itself or a later segment's
 * NAME.N.EXT, either of which gains -PID-N on a clash. */
static bool comes_of(const char *name, const char *path, const gprof_trace_origin *origin)
{
    const gprof_start_block *start = &origin->start;
    const char *extension = gprof_path_extension(name);
    const char *rest = skip_name(path, name, (size_t)(extension - name), start->rank);
    char mark[16];
    const size_t length = (size_t)snprintf(mark, sizeof mark, "-%" PRIu32 "-", start->pid);
    while (rest &&
           (strncmp(rest, mark, length) == 0 ||
            (origin->block.segment > 1 && *rest == '.' && isdigit((unsigned char)rest[1])))) {
        rest += *rest == '.' ? 1 : length;
        rest += strspn(rest, "0123456789");
    }
    rest = rest ? skip_name(rest, extension, strlen(extension), start->rank) : NULL;
    return rest && *rest == '\0';
}

/* Writes a glob for `length` bytes of a path, and returns its end. */
static char *to_glob(char *to, const char *path, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (path[i] == *ANY_RANK) {
            to = stpcpy(to, "[0-9]*");
        } else {
            to = strchr("*?[\\", path[i]) ? stpcpy(to, "\\") : to;
            *to++ = path[i];
        }
    }
    *to = '\0';
    return to;
}

/* Ranks of one job may share a name, and one may be done before the next has begun. */
static bool is_in_use(const gprof_stored_trace *trace)
{
    const int64_t rank = trace->is_original ? trace->origin.start.rank : -1;
    const bool is_another_ranks = rank >= 0 && gprof_rank() >= 0 && rank != gprof_rank();
    return trace->is_live || trace->is_awaited || is_another_ranks;
}

/* NULL if `run` may take this file's name, or else leave it to its run. */
static const char *objection_to(const gprof_stored_trace *trace)
{
    if (is_in_use(trace)) {
        return NULL;
    }
    if (!trace->is_trace) {
        return S_ISLNK(trace->file.st_mode) ? "is a link" : "is not a gprof trace";
    }
    if (!trace->is_original) {
        return trace->origin.block.size == 0 ? "is a trace of an earlier gprof"
                                             : "is a trace that was copied or moved there";
    }
    return trace->file.st_mode & S_IWUSR ? NULL : "is write-protected";
}

static gprof_status check_name(const char *pattern)
{
    char path[PATH_MAX];
    gprof_stored_trace trace;
    const gprof_status status = gprof_path_expand(pattern, path);
    if (status != GPROF_OK || !gprof_stored_look(path, &trace) || !objection_to(&trace)) {
        return status;
    }
    usleep(trace.is_trace ? 0 : BIRTH_US);
    const char *objection = gprof_stored_look(path, &trace) ? objection_to(&trace) : NULL;
    return objection ? gprof_fail(GPROF_ERROR_IO,
                                  "'%s' %s, so it is not replaced; remove it, or give -o another "
                                  "name",
                                  path, objection)
                     : GPROF_OK;
}

/* Ctrl-C is how many runs are meant to end. After another signal, the trace is the evidence. */
static bool is_finished(const gprof_stored_trace *trace)
{
    const gprof_remark_block *ending = &trace->ending;
    return trace->is_closed || (ending->remark == GPROF_REMARK_SIGNALLED ? ending->value == SIGINT
                                                                         : ending->remark != 0);
}

static void consider(gprof_earlier *earlier, const char *path)
{
    gprof_stored_trace trace;
    char permit[PATH_MAX];
    if (!gprof_stored_look(path, &trace) || is_in_use(&trace) || objection_to(&trace) ||
        !comes_of(earlier->name, path, &trace.origin) ||
        !gprof_launcher_name_permit(gprof_launcher_list(), &trace.file, permit)) {
        return;
    }
    const int fd = gprof_open_new(permit);
    if (fd >= 0) {
        close(fd);
    }
    const earlier_trace found = {strdup(path), trace.file, is_finished(&trace)};
    utarray_push_back(&earlier->traces, &found);
}

static void consider_matches(gprof_earlier *earlier)
{
    const char *extension = gprof_path_extension(earlier->name);
    char pattern[8 * PATH_MAX];
    char *end = to_glob(pattern, earlier->name, (size_t)(extension - earlier->name));
    to_glob(stpcpy(end, "*"), extension, strlen(extension));
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        consider(earlier, found.gl_pathv[i]);
    }
    globfree(&found);
}

gprof_status gprof_earlier_find(const char *pattern, gprof_earlier *earlier)
{
    static const UT_icd items = {.sz = sizeof(earlier_trace), .dtor = free_earlier};
    char widened[PATH_MAX];
    utarray_init(&earlier->traces, &items);
    if (*pattern == '\0' || !widen(pattern, widened)) {
        return GPROF_OK;
    }
    gprof_status status = check_name(pattern);
    if (status == GPROF_OK && (status = gprof_path_expand(widened, earlier->name)) == GPROF_OK) {
        consider_matches(earlier);
    }
    return status;
}

static bool is_at(const earlier_trace *trace, const char *path)
{
    struct stat now;
    return lstat(path, &now) == 0 && gprof_is_same_file(&now, &trace->file) &&
           now.st_mtim.tv_sec == trace->file.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == trace->file.st_mtim.tv_nsec;
}

static const char *find_aside(const earlier_trace *trace, const gprof_traces *traces)
{
    for (char **path = NULL; (path = utarray_next(&traces->aside, path));) {
        if (is_at(trace, *path)) {
            return *path;
        }
    }
    return NULL;
}

static bool has_recorded(const gprof_earlier *earlier, const gprof_traces *traces)
{
    gprof_stored_trace trace;
    for (char **path = NULL; (path = utarray_next(&traces->paths, path));) {
        if (gprof_stored_look(*path, &trace) && trace.is_trace &&
            comes_of(earlier->name, *path, &trace.origin) &&
            gprof_stored_has_records(*path, false)) {
            return true;
        }
    }
    return false;
}

/* A trace of this run that only says why it is empty gives the name back, and takes a sibling's. */
static void vacate(char **path)
{
    gprof_stored_trace trace;
    gprof_own_file sibling;
    if (!gprof_stored_look(*path, &trace) || trace.is_live ||
        gprof_own_file_create(&sibling, *path) != GPROF_OK) {
        return;
    }
    if (rename(*path, sibling.path) == 0) {
        free(*path);
        *path = strdup(sibling.path);
    }
    gprof_own_file_remove(&sibling);
}

static bool put_back(const earlier_trace *trace, const char *aside, gprof_traces *traces)
{
    for (char **path = NULL; (path = utarray_next(&traces->paths, path));) {
        if (strcmp(*path, trace->path) == 0) {
            vacate(path);
        }
    }
    /* Making the file first keeps the rename from replacing one that has come meanwhile. */
    gprof_own_file holder;
    if (gprof_own_file_create(&holder, trace->path) != GPROF_OK) {
        return false;
    }
    const bool is_back = strcmp(holder.path, trace->path) == 0 && rename(aside, trace->path) == 0;
    gprof_own_file_remove(&holder);
    return is_back;
}

void gprof_earlier_settle(const gprof_earlier *earlier, gprof_traces *traces)
{
    const bool replaces = utarray_len(&earlier->traces) > 0 && has_recorded(earlier, traces);
    for (const earlier_trace *trace = NULL; (trace = utarray_next(&earlier->traces, trace));) {
        const char *aside = find_aside(trace, traces);
        if (replaces && trace->is_finished) {
            if (aside || is_at(trace, trace->path)) {
                unlink(aside ? aside : trace->path);
            }
        } else if (aside && (replaces || !put_back(trace, aside, traces))) {
            gprof_stored_fold(aside, (gprof_remark_block){.remark = GPROF_REMARK_VANISHED});
            gprof_cli_fail(0, "the earlier trace%s is kept as '%s'",
                           trace->is_finished ? "" : ", of a run that was cut off,", aside);
        }
    }
}
