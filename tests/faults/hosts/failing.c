#include "failing.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

static _Atomic long countdown;
static const char *_Atomic failed;

void fail_call(long number)
{
    /* This `malloc` is the one below, so that cJSON's allocations for us count too. */
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = malloc, .free_fn = free});
    countdown = number;
}

const char *failed_function(void)
{
    return failed;
}

static bool is_due(const char *function, int error)
{
    if (atomic_fetch_sub(&countdown, 1) != 1) {
        return false;
    }
    failed = function;
    errno = error;
    return true;
}

/* CMakeLists.txt reads the names from the rows. */
#define FAILING(type, name, failure, error, parameters, arguments)       \
    type __real_##name parameters;                                       \
    type __wrap_##name parameters                                        \
    {                                                                    \
        return is_due(#name, error) ? failure : __real_##name arguments; \
    }

/* clang-format off */
FAILING(void *, malloc, NULL, ENOMEM, (size_t size), (size))
FAILING(void *, calloc, NULL, ENOMEM, (size_t count, size_t size), (count, size))
FAILING(void *, realloc, NULL, ENOMEM, (void *old, size_t size), (old, size))
FAILING(void *, reallocarray, NULL, ENOMEM, (void *old, size_t count, size_t size), (old, count, size))
FAILING(char *, strdup, NULL, ENOMEM, (const char *text), (text))
FAILING(char *, strndup, NULL, ENOMEM, (const char *text, size_t size), (text, size))
FAILING(void *, ZSTD_createCCtx, NULL, ENOMEM, (void), ())
FAILING(FILE *, open_memstream, NULL, ENOMEM, (char **text, size_t *size), (text, size))
FAILING(FILE *, fopen, NULL, EMFILE, (const char *path, const char *mode), (path, mode))
FAILING(FILE *, fdopen, NULL, ENOMEM, (int fd, const char *mode), (fd, mode))
FAILING(void *, mmap, MAP_FAILED, ENOMEM, (void *at, size_t size, int access, int flags, int fd, off_t offset), (at, size, access, flags, fd, offset))
FAILING(int, mprotect, -1, ENOMEM, (void *at, size_t size, int access), (at, size, access))
FAILING(int, open, -1, EMFILE, (const char *path, int flags, int mode), (path, flags, mode))
FAILING(int, openat, -1, EMFILE, (int at, const char *path, int flags, int mode), (at, path, flags, mode))
FAILING(int, mkdir, -1, ENOSPC, (const char *path, mode_t mode), (path, mode))
FAILING(int, mkdirat, -1, ENOSPC, (int at, const char *path, mode_t mode), (at, path, mode))
FAILING(int, renameat, -1, EIO, (int from_at, const char *from, int to_at, const char *to), (from_at, from, to_at, to))
FAILING(int, unlink, -1, EIO, (const char *path), (path))
FAILING(int, fstat, -1, EIO, (int fd, struct stat *status), (fd, status))
FAILING(int, ftruncate, -1, EIO, (int fd, off_t size), (fd, size))
FAILING(int, posix_fallocate, ENOSPC, 0, (int fd, off_t offset, off_t size), (fd, offset, size))
FAILING(int, memfd_create, -1, EMFILE, (const char *name, unsigned flags), (name, flags))
FAILING(ssize_t, read, -1, EIO, (int fd, void *to, size_t size), (fd, to, size))
FAILING(ssize_t, write, -1, EIO, (int fd, const void *from, size_t size), (fd, from, size))
FAILING(char *, getcwd, NULL, ENOENT, (char *to, size_t size), (to, size))
FAILING(int, socket, -1, EMFILE, (int domain, int type, int protocol), (domain, type, protocol))
FAILING(int, bind, -1, ENOMEM, (int fd, const void *address, socklen_t size), (fd, address, size))
FAILING(int, listen, -1, ENOMEM, (int fd, int backlog), (fd, backlog))
FAILING(int, setenv, -1, ENOMEM, (const char *name, const char *value, int replace), (name, value, replace))
FAILING(int, pthread_create, EAGAIN, 0, (pthread_t *thread, const void *how, void *(*run)(void *), void *data), (thread, how, run, data))
FAILING(int, pthread_key_create, EAGAIN, 0, (pthread_key_t *key, void (*release)(void *)), (key, release))
/* clang-format on */
