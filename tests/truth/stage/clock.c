/* The virtual clock. The linker's --wrap sends the library's calls here, so the library is the one
 * that users get. */
#include "truth/stage/inside.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>

#define WALL_OFFSET_NS (UINT64_C(1700000000) * SECOND)

static _Atomic uint64_t virtual_ns; /* 0 outside a script's process */
static _Thread_local bool is_scripts;

void stage_clock_set(uint64_t ns)
{
    virtual_ns = ns;
}

void stage_clock_join(void)
{
    is_scripts = true;
}

uint64_t truth_now(void)
{
    return virtual_ns;
}

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / SECOND), (long)(ns % SECOND)};
}

static uint64_t ns_of(const struct timespec *time)
{
    return (uint64_t)time->tv_sec * SECOND + (uint64_t)time->tv_nsec;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_clock_gettime(clockid_t clock, struct timespec *time);
int __real_open(const char *path, int flags, ...);
long __real_syscall(long number, ...);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    const uint64_t now = virtual_ns;
    if (now == 0 || (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)) {
        return __real_clock_gettime(clock, time);
    }
    const uint64_t boot_ns = WALL_OFFSET_NS - stage_setting.booted_earlier_ns;
    *time = timespec_of(now + (clock == CLOCK_REALTIME ? boot_ns : 0));
    return 0;
}

/* Where the kernel's clock source is unknown, gprof asks for the time and reads no counter. */
int __wrap_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    const int mode = creates ? va_arg(arguments, int) : 0;
    va_end(arguments);
    if (virtual_ns != 0 && strstr(path, "/current_clocksource")) {
        errno = ENOENT;
        return -1;
    }
    return __real_open(path, flags, mode);
}

/* A deadline in virtual time means nothing to the kernel. gprof's own threads sleep until they are
 * woken, so that a trace depends on its script alone. The script's threads wait for as long. */
__attribute__((no_sanitize("address"))) long __wrap_syscall(long number, ...)
{
    va_list arguments;
    va_start(arguments, number);
    void *words[6];
    for (size_t i = 0; i < 6; i++) {
        words[i] = va_arg(arguments, void *);
    }
    va_end(arguments);
    struct timespec until;
    if (virtual_ns != 0 && number == SYS_futex &&
        (int)(intptr_t)words[1] == FUTEX_WAIT_BITSET_PRIVATE && words[3]) {
        __real_clock_gettime(CLOCK_MONOTONIC, &until);
        until = timespec_of(ns_of(&until) + ns_of(words[3]) - virtual_ns);
        words[3] = is_scripts ? &until : NULL;
    }
    return __real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
