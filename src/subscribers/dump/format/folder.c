#include "subscribers/dump/format/folder.h"

#include "core/base/file.h"
#include "core/base/spell.h"
#include "core/base/text.h"
#include "subscribers/dump/format/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What a file or folder takes beyond its bytes, at most, on a usual file system. */
#define ENTRY_BYTES 4096

/* Other processes may be writing too, so the room on the disk is looked at again this often. */
#define PIECE_BYTES GPROF_MIB

#define NAME_ATTEMPTS 1000
#define UNFINISHED_MANIFEST "manifest.part"

static _Atomic uint64_t spent;
static _Atomic uint64_t last_number;

void gprof_folders_reset(void)
{
    spent = 0;
}

uint64_t gprof_folder_next_number(void)
{
    return ++last_number;
}

char *gprof_append_safe_name(char *to, const char *text)
{
    for (size_t i = 0; i < 48 && text[i]; i++) {
        const char letter = (char)(text[i] | 0x20);
        const bool is_safe = (letter >= 'a' && letter <= 'z') || (text[i] >= '0' && text[i] <= '9');
        *to++ = is_safe ? text[i] : '_';
    }
    *to = '\0';
    return to;
}

static bool succeeded(gprof_folder *folder, bool success)
{
    if (!success && !folder->error) {
        folder->error = errno;
    }
    return success;
}

static bool charge(gprof_folder *folder, uint64_t bytes)
{
    if (folder->error) {
        return false;
    }
    folder->charged += bytes;
    const uint64_t total = atomic_fetch_add(&spent, bytes) + bytes;
    if (!folder->is_exempt && total > gprof_dumps.max_bytes) {
        folder->error = EDQUOT;
    } else if (!gprof_disk_has_room(folder->parent, bytes)) {
        folder->error = ENOSPC;
    }
    return !folder->error;
}

static int open_directory(int parent, const char *name, int flags)
{
    return gprof_fd_keep(openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | flags));
}

int gprof_folder_open_parent(char *path)
{
    const int fd = open_directory(AT_FDCWD, path, 0);
    if (fd >= 0 || errno != ENOENT || !path[0]) {
        return fd;
    }
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return mkdir(path, 0700) == 0 || errno == EEXIST ? open_directory(AT_FDCWD, path, 0) : -1;
}

/* Another run, or another machine, may have had the same pid. */
static void append_identity(char *to, unsigned attempt)
{
    to = gprof_spell_unsigned(stpcpy(to, "-p"), (uint64_t)getpid());
    if (attempt > 0) {
        gprof_spell_unsigned(stpcpy(to, "-"), attempt);
    }
}

static bool make_hidden(gprof_folder *folder)
{
    char *end = gprof_spell_unsigned(stpcpy(folder->hidden_name, ".partial-"), folder->number);
    for (unsigned attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        append_identity(end, attempt);
        if (mkdirat(folder->parent, folder->hidden_name, 0700) == 0) {
            return true;
        }
        if (errno != EEXIST) {
            break;
        }
    }
    folder->hidden_name[0] = '\0';
    return false;
}

void gprof_folder_begin(gprof_folder *folder, bool is_exempt)
{
    memset(folder, 0, offsetof(gprof_folder, buffer));
    folder->number = gprof_folder_next_number();
    folder->is_exempt = is_exempt;
    folder->directory = -1;
    folder->file = -1;
    gprof_text_copy(folder->path, PATH_MAX, gprof_dumps.directory);
    folder->parent = gprof_folder_open_parent(folder->path);
    if (!succeeded(folder, folder->parent >= 0)) {
        return;
    }
    if (charge(folder, ENTRY_BYTES) && succeeded(folder, make_hidden(folder))) {
        folder->directory = open_directory(folder->parent, folder->hidden_name, O_NOFOLLOW);
        succeeded(folder, folder->directory >= 0);
    }
}

static bool write_pieces(const gprof_folder *folder, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += PIECE_BYTES) {
        if ((done != 0 && !gprof_disk_has_room(folder->file, size - done)) ||
            !gprof_write_all(folder->file, bytes + done, GPROF_MIN(size - done, PIECE_BYTES))) {
            return false;
        }
    }
    return true;
}

static void write_out(gprof_folder *folder, const void *bytes, size_t size)
{
    if (!folder->error && size > folder->file_left) {
        folder->error = EFBIG; /* SIGXFSZ would end the host */
    }
    if (charge(folder, size) && succeeded(folder, write_pieces(folder, bytes, size))) {
        folder->bytes += size;
        folder->file_left -= size;
    }
}

static void flush(gprof_folder *folder)
{
    write_out(folder, folder->buffer, folder->buffered);
    folder->buffered = 0;
}

void gprof_folder_write(gprof_folder *folder, const void *bytes, size_t size)
{
    if (size > sizeof folder->buffer - folder->buffered) {
        flush(folder);
    }
    if (size > sizeof folder->buffer) {
        write_out(folder, bytes, size);
    } else if (size > 0) {
        memcpy(folder->buffer + folder->buffered, bytes, size);
        folder->buffered += size;
    }
}

static void close_file(gprof_folder *folder)
{
    if (folder->file >= 0) {
        flush(folder);
        succeeded(folder, close(folder->file) == 0);
        folder->file = -1;
    }
}

void gprof_folder_open(gprof_folder *folder, const char *name)
{
    close_file(folder);
    if (charge(folder, ENTRY_BYTES)) {
        struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
        getrlimit(RLIMIT_FSIZE, &limit);
        folder->file_left = limit.rlim_cur;
        folder->file = gprof_fd_keep(
            openat(folder->directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
        succeeded(folder, folder->file >= 0);
    }
}

/* So that a kill leaves nothing that a search for manifests would find. */
void gprof_folder_open_manifest(gprof_folder *folder)
{
    gprof_folder_open(folder, UNFINISHED_MANIFEST);
}

size_t gprof_npy_header(const gprof_layout *layout, char header[GPROF_NPY_HEADER_MAX])
{
    static const char magic[10] = "\x93NUMPY\x01";
    char *end = mempcpy(header, magic, sizeof magic);
    end = stpcpy(stpcpy(end, "{'descr': '"), gprof_dtypes[layout->dtype].npy);
    end = stpcpy(end, "', 'fortran_order': False, 'shape': (");
    for (uint32_t axis = 0; axis < layout->rank; axis++) {
        end = gprof_spell_unsigned(stpcpy(end, axis > 0 ? ", " : ""), layout->shape[axis]);
    }
    end = stpcpy(end, layout->rank == 1 ? ",), }" : "), }");

    const size_t used = (size_t)(end - header);
    const size_t size = (used + 64) / 64 * 64;
    memset(end, ' ', size - used);
    header[size - 1] = '\n';
    const uint16_t length = (uint16_t)(size - sizeof magic);
    memcpy(header + sizeof magic - sizeof length, &length, sizeof length);
    return size;
}

void gprof_folder_add_array(gprof_folder *folder, const char *name, const gprof_layout *layout,
                            const void *data)
{
    char header[GPROF_NPY_HEADER_MAX];
    gprof_folder_open(folder, name);
    gprof_folder_write(folder, header, gprof_npy_header(layout, header));
    if (layout->dtype != GPROF_DTYPE_BFLOAT16) {
        gprof_folder_write(folder, data, layout->bytes);
        return;
    }
    for (uint64_t index = 0; index < layout->count && !folder->error;) {
        uint32_t widened[64];
        size_t count = 0;
        while (count < GPROF_COUNT(widened) && index < layout->count) {
            widened[count++] = (uint32_t)gprof_element_bits(layout->dtype, data, index++) << 16;
        }
        gprof_folder_write(folder, widened, count * sizeof *widened);
    }
}

static bool publish(gprof_folder *folder, const char *reason, const char *kernel)
{
    char *name = stpcpy(folder->path + strlen(folder->path), "/");
    char *end = stpcpy(stpcpy(gprof_spell_digits(name, folder->number, 10, 6), "-"), reason);
    if (kernel) {
        end = gprof_append_safe_name(stpcpy(end, "-"), kernel);
    }
    if (renameat(folder->directory, UNFINISHED_MANIFEST, folder->directory, GPROF_MANIFEST_NAME)) {
        return false;
    }
    for (unsigned attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        append_identity(end, attempt);
        /* A rename replaces nothing but an empty folder, and that may be somebody's too. */
        struct stat existing;
        if (fstatat(folder->parent, name, &existing, AT_SYMLINK_NOFOLLOW) == 0) {
            errno = EEXIST;
        } else if (renameat(folder->parent, folder->hidden_name, folder->parent, name) == 0) {
            return true;
        }
        if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR) {
            break;
        }
    }
    return false;
}

/* readdir() allocates, so this asks the kernel itself. */
static void discard(gprof_folder *folder)
{
    ssize_t size = 0;
    while ((size = syscall(SYS_getdents64, folder->directory, folder->buffer,
                           sizeof folder->buffer)) > 0) {
        for (ssize_t at = 0; at < size;) {
            const char *entry = folder->buffer + at;
            uint16_t length = 0;
            memcpy(&length, entry + offsetof(struct dirent64, d_reclen), sizeof length);
            unlinkat(folder->directory, entry + offsetof(struct dirent64, d_name), 0);
            at += length;
        }
    }
    unlinkat(folder->parent, folder->hidden_name, AT_REMOVEDIR);
}

bool gprof_folder_end(gprof_folder *folder, const char *reason, const char *kernel)
{
    close_file(folder);
    const bool is_whole = !folder->error && succeeded(folder, publish(folder, reason, kernel));
    if (!is_whole) {
        spent -= folder->charged;
    }
    if (!is_whole && folder->hidden_name[0]) {
        discard(folder);
    }
    if (folder->directory >= 0) {
        close(folder->directory);
    }
    if (folder->parent >= 0) {
        close(folder->parent);
    }
    return is_whole;
}
