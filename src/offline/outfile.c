#include "offline/outfile.h"

#include "core/base/file.h"
#include "offline/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* How much temporary files may grow between two looks at their disk. */
#define TEMPORARY_STRIDE (256 * GPROF_KIB)

/* What lies beneath an output's FILE. */
typedef struct gprof_channel {
    int fd;
    gzFile gzip;         /* NULL for plain bytes; else it owns `fd` */
    const char *failure; /* why the first write that failed did */
    char buffer[64 * GPROF_KIB];
} channel;

/* A failure is only noted here, and gprof_outfile_check() acts on it. Calling exit() from inside
 * stdio would flush this same stream again. */
static ssize_t write_channel(void *cookie, const char *bytes, size_t size)
{
    channel *self = cookie;
    if (self->failure) {
        return 0;
    }
    if (!gprof_disk_has_room(self->fd, size)) {
        self->failure = gprof_write_error(errno);
    } else if (self->gzip ? gzfwrite(bytes, 1, size, self->gzip) != size
                          : !gprof_write_all(self->fd, bytes, size)) {
        self->failure = strerror(errno);
    }
    return self->failure ? 0 : (ssize_t)size;
}

static gprof_outfile adopt(int fd, const char *path, bool is_gzipped)
{
    if (fd < 0) {
        gprof_outfile_fail(path, strerror(errno));
    }
    channel *self = gprof_outfile_need(calloc(1, sizeof *self));
    self->fd = fd;
    self->gzip = is_gzipped ? gprof_outfile_need(gzdopen(fd, "w3")) : NULL;
    FILE *file =
        gprof_outfile_need(fopencookie(self, "w", (cookie_io_functions_t){.write = write_channel}));
    setvbuf(file, self->buffer, _IOFBF, sizeof self->buffer);
    __fsetlocking(file, FSETLOCKING_BYCALLER);
    return (gprof_outfile){file, gprof_outfile_path("%s", path), self};
}

/* The descriptor that a path such as /dev/stdout stands for, or -1. Whoever opened it has chosen
 * where it leads and whether it appends, so it is written to as it is. */
static int descriptor_named(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        return STDOUT_FILENO;
    }
    for (size_t i = 0; i < GPROF_COUNT(folders); i++) {
        const size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) == 0) {
            char *end = NULL;
            const unsigned long number = strtoul(path + length, &end, 10);
            return end != path + length && *end == '\0' && number <= INT_MAX ? (int)number : -1;
        }
    }
    return strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : -1;
}

static int duplicate(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

gprof_outfile gprof_outfile_open(const char *path, gprof_outfile_format format)
{
    if (!path) {
        return adopt(duplicate(STDOUT_FILENO), "the standard output", false);
    }
    const int given = descriptor_named(path);
    if (given >= 0) {
        return adopt(duplicate(given), path, false);
    }
    /* Pipes and devices are often reached through a link, and hold nothing that writing destroys.
     */
    struct stat file;
    if (stat(path, &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode))) {
        return adopt(open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC), path, false);
    }
    return adopt(gprof_publish_prepare(path, format), path, format == GPROF_OUTFILE_TABLES);
}

void gprof_outfile_check(const gprof_outfile *output)
{
    if (output->file && output->channel->failure) {
        gprof_outfile_fail(output->path, output->channel->failure);
    }
}

void gprof_outfile_close(gprof_outfile *output)
{
    if (!output->file) {
        return;
    }
    fflush(output->file);
    gprof_outfile_check(output);
    fclose(output->file);
    channel *self = output->channel;
    if (self->gzip ? gzclose(self->gzip) != Z_OK : close(self->fd) != 0) {
        gprof_outfile_fail(output->path, strerror(errno));
    }
    free(self);
    free(output->path);
    *output = (gprof_outfile){0};
}

void gprof_temporary_check(bool worked)
{
    if (!worked) {
        gprof_outfile_fail("a temporary file (TMPDIR says where those go)",
                           gprof_write_error(errno));
    }
}

FILE *gprof_temporary_open(void)
{
    const char *folder = getenv("TMPDIR");
    char *path = gprof_outfile_path("%s/gprofctl-XXXXXX", folder && *folder ? folder : P_tmpdir);
    const int fd = mkostemp(path, O_CLOEXEC);
    gprof_temporary_check(fd >= 0 && unlink(path) == 0);
    free(path);
    return gprof_outfile_need(fdopen(fd, "w+"));
}

void gprof_temporary_grow(FILE *file, size_t size)
{
    static size_t granted;
    if (size > granted) {
        granted = size + TEMPORARY_STRIDE;
        gprof_temporary_check(gprof_disk_has_room(fileno(file), granted));
    }
    granted -= size;
}
