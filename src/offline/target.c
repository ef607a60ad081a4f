#include "offline/target.h"

#include "core/record/pages.h"
#include "core/record/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD_BYTES (32 * GPROF_KIB)
#define TAIL_BYTES 512

/* Other tools write most of these formats too, so a signature holds what is particular to ours. A
 * host's file sink writes the first two as well, and until it has ended they lack their ending. */
typedef struct signature {
    const char *name;
    const char *start;
    const char *in_head;
    const char *in_tail;
    size_t head_bytes; /* how near the start `in_head` lies; 0 for HEAD_BYTES */
} signature;

/* Our first Perfetto packet, after its tag and length: sequence 1, its state cleared, and then a
 * track. */
#define FIRST_PACKET "\x50\x01\x68\x01\xe2\x03"

static const signature signatures[] = {
    [GPROF_OUTFILE_JSONL] = {.name = "jsonl export",
                             "{\"kind\":\"process\",\"name\":",
                             ",\"wall_offset_ns\":",
                             "\n{\"kind\":\"end\","},
    [GPROF_OUTFILE_CHROME] = {.name = "chrome export",
                              "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
                              "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":",
                              "\n{\"ph\":\"M\",\"name\":\"process_sort_index\",",
                              "\n]}\n"},
    [GPROF_OUTFILE_PERFETTO] =
        {.name = "perfetto export", "\n", FIRST_PACKET, "", .head_bytes = 10},
    [GPROF_OUTFILE_CSV] = {.name = "csv export", "kind,name,start_ns,end_ns,", "rank,pid,", ""},
    [GPROF_OUTFILE_ATP] = {.name = "atp export",
                           "TraceFileVersion=3.2\nProfilerVersion=",
                           "\nWorkingDirectory=\nUserTimer=False\nOS Version=Linux\n",
                           ""},
    [GPROF_OUTFILE_HTML] = {.name = "HTML report",
                            "<!DOCTYPE html>\n",
                            "\n<title>gprof report</title>\n",
                            ""},
    /* Folded stacks have no room for a mark of ours, and a cut trace may outlive its whole. */
    [GPROF_OUTFILE_FOLDED] = {0},
    [GPROF_OUTFILE_TRACE] = {0},
};

typedef struct excerpt {
    char bytes[HEAD_BYTES];
    size_t size;
} excerpt;

static bool read_excerpt(int fd, off_t offset, excerpt *part)
{
    const ssize_t size = pread(fd, part->bytes, sizeof part->bytes, offset);
    part->size = size > 0 ? (size_t)size : 0;
    return size >= 0;
}

static bool begins(const excerpt *part, const char *text)
{
    return part->size >= strlen(text) && memcmp(part->bytes, text, strlen(text)) == 0;
}

static bool holds(const excerpt *part, size_t within, const char *text)
{
    return memmem(part->bytes, GPROF_MIN(part->size, within), text, strlen(text)) != NULL;
}

static const char *judge(const excerpt *head, const excerpt *tail, const signature *ours)
{
    static char reason[128];
    if (begins(head, GPROF_TRACE_MAGIC)) {
        return "it is a trace, which would be lost";
    }
    if (begins(head, GPROF_RINGS_MAGIC)) {
        return "it holds a trace's rings, which would be lost";
    }
    if (!ours->name) {
        return "it exists, and would be lost; remove it, or choose another name";
    }
    if (!begins(head, ours->start) ||
        !holds(head, ours->head_bytes ? ours->head_bytes : HEAD_BYTES, ours->in_head)) {
        snprintf(reason, sizeof reason,
                 "it is no earlier %s of gprof's, and would be lost; remove it, or choose another "
                 "name",
                 ours->name);
        return reason;
    }
    return holds(tail, TAIL_BYTES, ours->in_tail)
               ? NULL
               : "it has no ending, so a program may still be writing it; "
                 "remove it, or choose another name";
}

static const char *judge_file(const char *path, off_t size, const signature *ours)
{
    static excerpt head;
    static excerpt tail;
    const int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        return strerror(errno);
    }
    const bool was_read =
        read_excerpt(fd, 0, &head) && read_excerpt(fd, GPROF_MAX(size - TAIL_BYTES, 0), &tail);
    const int error = errno;
    close(fd);
    if (!was_read) {
        return strerror(error);
    }
    /* An empty file, as mktemp makes, has nothing to lose. */
    return head.size == 0 ? NULL : judge(&head, &tail, ours);
}

const char *gprof_target_refusal(const char *path, gprof_outfile_format format)
{
    const char *extension = strrchr(path, '.');
    if (extension && strcmp(extension, GPROF_RINGS_SUFFIX) == 0) {
        return "that name is for a trace's rings, which hold its last records";
    }
    if (*basename(path) == '\0') {
        return "it names a folder; name a file in it";
    }
    struct stat file;
    if (lstat(path, &file) != 0) {
        return errno == ENOENT ? NULL : strerror(errno);
    }
    if (format == GPROF_OUTFILE_TABLES) {
        return "an earlier export wrote this rank; remove it, or use another folder";
    }
    if (S_ISDIR(file.st_mode)) {
        return "it is a folder; name a file in it";
    }
    if (!S_ISREG(file.st_mode)) {
        return "it is a link, or no ordinary file; name the file itself";
    }
    const char *refusal = judge_file(path, file.st_size, &signatures[format]);
    /* rename() would replace a read-only file, though its owner has asked that it be kept. */
    return refusal || access(path, W_OK) == 0 ? refusal : strerror(errno);
}
