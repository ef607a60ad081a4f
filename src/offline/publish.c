#include "offline/publish.h"

#include "core/base/file.h"
#include "offline/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct draft {
    char *path;
    char *hidden;
    gprof_outfile_format format;
    struct draft *next;
} draft;

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};

/* A signal handler reads this list, so it changes only while those signals are blocked. */
static draft *_Atomic drafts;

static void remove_drafts(void)
{
    for (const draft *each = drafts; each; each = each->next) {
        unlink(each->hidden);
    }
}

static void end_by_signal(int number)
{
    remove_drafts();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_drafts_at_the_end(void)
{
    static bool is_arranged;
    if (is_arranged) {
        return;
    }
    is_arranged = true;
    atexit(remove_drafts);
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, and says why */
    for (size_t i = 0; i < GPROF_COUNT(ending_signals); i++) {
        if (signal(ending_signals[i], end_by_signal) == SIG_IGN) {
            signal(ending_signals[i], SIG_IGN);
        }
    }
}

/* Returns the mask to restore. */
static sigset_t hold_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

static void check_target(const char *path, gprof_outfile_format format)
{
    const char *refusal = gprof_target_refusal(path, format);
    if (refusal) {
        gprof_outfile_fail(path, refusal);
    }
}

int gprof_publish_prepare(const char *path, gprof_outfile_format format)
{
    check_target(path, format);
    /* A failure needs no check here, since opening the file then fails for the same reason. */
    gprof_make_parents(path);
    const sigset_t mask = hold_signals();
    remove_drafts_at_the_end();
    char *hidden = gprof_outfile_path("%.*s.gprofctl-XXXXXX", (int)(basename(path) - path), path);
    const int fd = gprof_fd_keep(mkostemp(hidden, O_CLOEXEC));
    if (fd < 0) {
        gprof_outfile_fail(path, strerror(errno));
    }
    draft *made = gprof_outfile_need(malloc(sizeof *made));
    *made = (draft){gprof_outfile_path("%s", path), hidden, format, drafts};
    drafts = made;
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return fd;
}

void gprof_publish_all(bool is_whole)
{
    const sigset_t mask = hold_signals();
    /* An export can take minutes, in which something else may have taken a path. */
    for (const draft *each = drafts; each; each = each->next) {
        check_target(each->path, each->format);
        struct stat earlier;
        if (!is_whole && lstat(each->path, &earlier) == 0 && earlier.st_size > 0) {
            gprof_outfile_fail(each->path, "a trace could not be read, so the earlier one is kept");
        }
    }
    for (draft *each; (each = drafts);) {
        if (rename(each->hidden, each->path) != 0) {
            gprof_outfile_fail(each->path, strerror(errno));
        }
        drafts = each->next;
        free(each->path);
        free(each->hidden);
        free(each);
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
}
