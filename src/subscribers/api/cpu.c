#include "subscribers/api/cpu.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/calls/capture.h"
#include "core/record/note.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct event_pair {
    unsigned set;
    uint32_t type;
    uint64_t events[2];
    bool user_only; /* which needs no privilege, but would miss every context switch */
} event_pair;

static const event_pair pairs[] = {
    {GPROF_CPU_HARDWARE,
     PERF_TYPE_HARDWARE,
     {PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS},
     true},
    {GPROF_CPU_SOFTWARE,
     PERF_TYPE_SOFTWARE,
     {PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_PAGE_FAULTS},
     false},
};

static int open_event(const event_pair *pair, size_t index, int leader)
{
    /* Pinned, a group either counts all the time or fails to read: it is never shared out. */
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = pair->type,
                                         .config = pair->events[index],
                                         .read_format = PERF_FORMAT_GROUP,
                                         .pinned = leader < 0,
                                         .exclude_kernel = pair->user_only,
                                         .exclude_hv = pair->user_only};
    return gprof_fd_keep(
        (int)syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC));
}

/* 0 unless the descriptor is a perf event's. */
static uint64_t id_of(int fd)
{
    uint64_t id = 0;
    return ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

/* A host may close every descriptor, and open a file of its own under the same number. */
static bool is_still_ours(const gprof_cpu_counters *counters, size_t index)
{
    return id_of(counters->events[index]) == counters->ids[index];
}

static bool open_pair(gprof_cpu_counters *counters, const event_pair *pair)
{
    const int leader = open_event(pair, 0, -1);
    if (leader < 0) {
        return false;
    }
    const int second = open_event(pair, 1, leader);
    if (second < 0) {
        close(leader);
        return false;
    }
    *counters = (gprof_cpu_counters){.set = pair->set,
                                     .has_events = true,
                                     .events = {leader, second},
                                     .ids = {id_of(leader), id_of(second)}};
    return true;
}

static void open_counters(gprof_cpu_counters *counters)
{
    counters->set = GPROF_CPU_SOFTWARE;
    for (size_t i = 0; i < GPROF_COUNT(pairs); i++) {
        if (open_pair(counters, &pairs[i])) {
            break;
        }
    }
    if (counters->set != GPROF_CPU_HARDWARE) {
        gprof_note_info("cpu_counters_software",
                        "This machine has no hardware counters, or perf_event_paranoid forbids "
                        "them. Calls carry context switches and page faults instead.");
    }
}

bool gprof_cpu_read(gprof_cpu_counters *counters, uint64_t values[2])
{
    GPROF_KEEP_ERRNO;
    if (counters->has_events && !is_still_ours(counters, 0)) {
        gprof_cpu_close(counters);
        return false; /* the next reading starts afresh */
    }
    if (counters->set == GPROF_CPU_NONE) {
        open_counters(counters);
    }
    if (counters->has_events) {
        uint64_t group[3] = {0}; /* a count, then the values */
        const bool whole = read(counters->events[0], group, sizeof group) == sizeof group;
        values[0] = group[1];
        values[1] = group[2];
        return whole;
    }
    /* Containers mostly refuse perf_event_open(), but the kernel keeps these two counts anyway. */
    struct rusage usage = {0};
    const bool known = getrusage(RUSAGE_THREAD, &usage) == 0;
    values[0] = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
    values[1] = (uint64_t)(usage.ru_minflt + usage.ru_majflt);
    return known;
}

void gprof_cpu_close(gprof_cpu_counters *counters)
{
    GPROF_KEEP_ERRNO;
    for (size_t i = GPROF_COUNT(counters->events); counters->has_events && i-- > 0;) {
        if (is_still_ours(counters, i)) {
            close(counters->events[i]);
        }
    }
    *counters = (gprof_cpu_counters){0};
}
