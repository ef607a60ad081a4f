#include "core/base/clock.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#define COUNTER_CLOCKSOURCE "tsc\n"
#else
#define COUNTER_CLOCKSOURCE "arch_sys_counter\n"
#endif

bool gprof_clock_uses_counter;
static gprof_anchor origin;

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * GPROF_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t gprof_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t gprof_wall_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

struct timespec gprof_timespec(uint64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / GPROF_SECOND),
                             .tv_nsec = (long)(ns % GPROF_SECOND)};
}

void gprof_clock_setup(void)
{
    char source[32] = "";
    const int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                        O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        gprof_clock_uses_counter =
            read(fd, source, sizeof source - 1) > 0 && strcmp(source, COUNTER_CLOCKSOURCE) == 0;
        close(fd);
    }
    origin = gprof_clock_anchor();
}

gprof_anchor gprof_clock_anchor(void)
{
    if (!gprof_clock_uses_counter) {
        const uint64_t now = gprof_now_ns();
        return (gprof_anchor){now, now};
    }
    /* The narrowest of a few tries is one that no interrupt fell into. */
    gprof_anchor best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        const uint64_t before = gprof_cycle_counter();
        const uint64_t ns = gprof_now_ns();
        const uint64_t width = gprof_cycle_counter() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (gprof_anchor){before + width / 2, ns};
        }
    }
    return best;
}

gprof_anchor gprof_clock_origin(void)
{
    return origin;
}

uint64_t gprof_ticks_between_ns(uint64_t from, uint64_t to)
{
    /* The rate is taken again each time the process has doubled its age, and so gets ever better.
     */
    static _Atomic uint64_t good_until;
    static _Atomic double rate = 1.0;
    if (to >= GPROF_LOAD(good_until)) {
        const gprof_anchor now = gprof_clock_anchor();
        if (now.ticks > origin.ticks) {
            GPROF_STORE(rate, (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks));
            GPROF_STORE(good_until, now.ticks + (now.ticks - origin.ticks));
        }
    }
    return to > from ? (uint64_t)((double)(to - from) * GPROF_LOAD(rate)) : 0;
}

uint64_t gprof_ticks_to_ns(uint64_t ticks)
{
    const gprof_anchor now = gprof_clock_anchor();
    return now.ns - gprof_ticks_between_ns(ticks, now.ticks);
}
