#include "subscribers/dump/format/journal.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/lock.h"
#include "core/base/text.h"
#include "subscribers/dump/format/folder.h"
#include "subscribers/dump/format/settings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_ATTEMPTS 1000
#define MARK_BYTES 160

/* Under the dumps' lock. No descriptor is kept, since the host may close any. */
static struct {
    pid_t pid; /* 0 until the file has been made */
    char directory[PATH_MAX];
    char path[PATH_MAX + GPROF_FILE_NAME_BYTES];
    uint64_t bytes;
    uint64_t folders;
    bool is_ended;
    int error; /* which stopped it for good */
} journal;

/* One that was lost while no journal could be made must still keep the run from looking whole. */
static bool has_lost_a_line;

static int append(const char *line, size_t size, bool is_mark)
{
    /* A line of statistics leaves room for the mark that says why it was the last. */
    const uint64_t total = journal.bytes + size + (is_mark ? 0 : MARK_BYTES);
    if (total > gprof_file_size_limit()) {
        return EFBIG;
    }
    if (!is_mark && total > GPROF_MAX(gprof_dumps.max_bytes, GPROF_JOURNAL_BYTES)) {
        return EDQUOT;
    }
    const int fd = gprof_fd_keep(open(journal.path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC));
    if (fd < 0) {
        return errno;
    }
    const bool has_room = is_mark || gprof_disk_has_room(fd, size);
    const int error = has_room && gprof_write_all(fd, line, size) ? 0 : errno;
    close(fd);
    journal.bytes += size;
    return error;
}

static int mark(const char *event, const char *cause)
{
    char line[MARK_BYTES];
    const int size =
        snprintf(line, sizeof line, "{\"event\":\"%s\",\"pid\":%d,\"folders\":%llu%s%s%s}\n", event,
                 (int)journal.pid, (unsigned long long)journal.folders,
                 *cause ? ",\"cause\":\"" : "", cause, *cause ? "\"" : "");
    return append(line, (size_t)size, true);
}

static void stop(int error)
{
    journal.error = error;
    mark("stop", error == EDQUOT   ? "its journal reached the limit that dumps.max_bytes sets"
                 : error == ENOSPC ? "its disk was full"
                                   : "its journal could not be written");
}

static void end(void)
{
    if (journal.pid == getpid() && !journal.error && !journal.is_ended) {
        journal.is_ended = true;
        journal.error = mark("end", "");
    }
}

static int create(void)
{
    memset(&journal, 0, sizeof journal);
    gprof_text_copy(journal.directory, sizeof journal.directory, gprof_dumps.directory);
    const int parent = gprof_folder_open_parent(journal.directory);
    if (parent < 0) {
        return errno;
    }
    close(parent);
    for (unsigned attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        snprintf(journal.path, sizeof journal.path, "%s/" GPROF_JOURNAL_PREFIX "p%d-%u.jsonl",
                 journal.directory, (int)getpid(), attempt);
        const int fd = gprof_open_new(journal.path);
        if (fd >= 0) {
            close(fd);
            journal.pid = getpid();
            journal.is_ended = true;
            return 0;
        }
        if (errno != EEXIST) {
            break;
        }
    }
    return errno;
}

/* Makes the journal of the directory that dumps now go to ready for a line. */
static int begin(void)
{
    if (journal.pid == 0 || strcmp(journal.directory, gprof_dumps.directory) != 0) {
        end();
        const int error = create();
        if (error) {
            has_lost_a_line = true;
            return error;
        }
    }
    if (has_lost_a_line && !journal.error) {
        has_lost_a_line = false;
        stop(EIO);
    }
    if (journal.is_ended && !journal.error) {
        journal.is_ended = false;
        journal.error = mark("begin", "");
    }
    return journal.error;
}

void gprof_journal_before_folder(void)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    begin();
    gprof_unlock(GPROF_LOCK_DUMPS);
}

void gprof_journal_after_folder(bool is_written)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    journal.folders += is_written;
    /* The switch went off while the folder was being written. */
    if (is_written && journal.is_ended) {
        journal.is_ended = false;
        end();
    }
    gprof_unlock(GPROF_LOCK_DUMPS);
}

int gprof_journal_add(void (*put)(gprof_json_writer *out, const void *context), const void *context)
{
    char *line = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&line, &size);
    bool is_whole = false;
    if (stream) {
        gprof_json_writer out;
        gprof_json_begin_file(&out, GPROF_JSON_COMPACT, stream);
        put(&out, context);
        gprof_json_end(&out);
        is_whole = !ferror(stream);
        is_whole &= fclose(stream) == 0;
    }
    gprof_lock(GPROF_LOCK_DUMPS);
    int error = begin();
    if (!error && (error = is_whole ? append(line, size, false) : ENOMEM)) {
        stop(error);
    }
    gprof_unlock(GPROF_LOCK_DUMPS);
    free(line);
    return error;
}

void gprof_journal_end(void)
{
    GPROF_KEEP_ERRNO;
    gprof_lock(GPROF_LOCK_DUMPS);
    end();
    gprof_unlock(GPROF_LOCK_DUMPS);
}

void gprof_journal_reset(void)
{
    gprof_journal_end();
    gprof_lock(GPROF_LOCK_DUMPS);
    journal.pid = 0;
    has_lost_a_line = false;
    gprof_unlock(GPROF_LOCK_DUMPS);
}
