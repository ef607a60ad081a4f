/* A program's counters: what its directory lists, and what its captures add up to. */
#include "cli/monitor/monitor.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A point of a sparkline covers about this long, or one period if that is longer. */
#define STRETCH_NS (240 * GPROF_MS)

static int compare_uids(const void *a, const void *b)
{
    return *(const uint16_t *)a - *(const uint16_t *)b;
}

monitor_counter *monitor_find_counter(const monitor_program *program, uint16_t uid)
{
    _Static_assert(offsetof(monitor_counter, uid) == 0, "compare_uids() reads the first member");
    return program->counters ? bsearch(&uid, program->counters, program->counter_count,
                                       sizeof *program->counters, compare_uids)
                             : NULL;
}

static const char *device_of(const gprof_arm_directory *directory, const gprof_arm_counter *listed)
{
    for (size_t i = 0; listed->device != 0 && i < directory->device_count; i++) {
        if (directory->devices[i].uid == listed->device) {
            return directory->devices[i].name;
        }
    }
    return "";
}

static void describe(monitor_counter *counter, const gprof_arm_counter *listed,
                     const char *category, const char *device, uint16_t uid)
{
    char core[16] = "";
    if (listed->max_uid != listed->uid) {
        snprintf(core, sizeof core, " #%d", uid - listed->uid);
    }
    counter->uid = uid;
    counter->absolute = listed->absolute;
    counter->multiplier = listed->multiplier;
    snprintf(counter->name, sizeof counter->name, "%.31s%s%.80s%s", device, *device ? " " : "",
             listed->name, core);
    gprof_text_copy(counter->category, sizeof counter->category, category);
    gprof_text_copy(counter->unit, sizeof counter->unit, listed->unit);
    gprof_text_copy(counter->description, sizeof counter->description, listed->description);
}

static void keep_values(const monitor_program *program, monitor_counter *counter)
{
    const monitor_counter *known = monitor_find_counter(program, counter->uid);
    if (known && memcmp(known->category, counter->category, sizeof known->category) == 0 &&
        memcmp(known->name, counter->name, sizeof known->name) == 0 &&
        known->absolute == counter->absolute && known->multiplier == counter->multiplier) {
        *counter = *known;
    }
}

gprof_status monitor_take_directory(monitor_program *program, const gprof_arm_directory *directory)
{
    size_t count = 0;
    for (size_t i = 0; i < directory->counter_count; i++) {
        count += 1U + directory->counters[i].max_uid - directory->counters[i].uid;
    }
    monitor_counter *counters =
        count <= GPROF_ARM_ROWS_MAX ? calloc(count + 1, sizeof *counters) : NULL;
    if (!counters) {
        return gprof_fail(GPROF_ERROR_LIMIT, "%zu counters, and the limit is %d", count,
                          GPROF_ARM_ROWS_MAX);
    }

    monitor_counter *counter = counters;
    const gprof_arm_counter *listed = directory->counters;
    for (size_t i = 0; i < directory->category_count; i++) {
        const gprof_arm_category *category = &directory->categories[i];
        for (size_t k = 0; k < category->counter_count; k++, listed++) {
            const char *device = device_of(directory, listed);
            for (uint32_t uid = listed->uid; uid <= listed->max_uid; uid++, counter++) {
                describe(counter, listed, category->name, device, (uint16_t)uid);
                keep_values(program, counter);
            }
        }
    }
    qsort(counters, count, sizeof *counters, compare_uids);
    for (size_t i = 1; i < count; i++) {
        if (counters[i - 1].uid == counters[i].uid) {
            const int uid = counters[i].uid;
            free(counters);
            return gprof_fail(GPROF_ERROR_FORMAT, "two counters with the uid %d", uid);
        }
    }
    free(program->counters);
    program->counters = counters;
    program->counter_count = count;
    return GPROF_OK;
}

static void add_to_history(monitor_counter *counter)
{
    /* A first delta, which has no rate, may come as several samples with one stamp. */
    const bool restarts = counter->samples == 1 || counter->time_ns <= counter->stretch_ns;
    const uint64_t elapsed = counter->time_ns - counter->stretch_ns;
    if (!restarts && elapsed < STRETCH_NS) {
        return;
    }
    if (counter->absolute || !restarts) {
        const double point = counter->absolute ? (double)counter->value
                                               : (double)(counter->total - counter->stretch_total) *
                                                     (double)GPROF_SECOND / (double)elapsed;
        counter->history[counter->history_count++ % MONITOR_HISTORY] = point * counter->multiplier;
    }
    counter->stretch_ns = counter->time_ns;
    counter->stretch_total = counter->total;
}

/* A delta may come as several values, which add up. */
void monitor_take_capture(const monitor *server, monitor_program *program,
                          const gprof_arm_capture *capture)
{
    for (size_t i = 0; i < capture->count; i++) {
        monitor_counter *counter = monitor_find_counter(program, capture->values[i].uid);
        if (counter && !counter->in_capture) {
            counter->in_capture = true;
            counter->value = capture->values[i].value;
        } else if (counter && !counter->absolute) {
            counter->value += capture->values[i].value;
        }
    }
    for (size_t i = 0; i < capture->count; i++) {
        monitor_counter *counter = monitor_find_counter(program, capture->values[i].uid);
        if (!counter || !counter->in_capture) {
            continue;
        }
        const bool follows = counter->samples++ > 0 && capture->time_ns > counter->time_ns;
        counter->in_capture = false;
        counter->interval_ns = follows ? capture->time_ns - counter->time_ns : 0;
        counter->time_ns = capture->time_ns;
        counter->total += counter->absolute ? 0 : counter->value;
        add_to_history(counter);
        if (server->display->sampled) {
            server->display->sampled(program, counter);
        }
    }
}
