/* The table of switches, and their names as users type them. */
#include "switch/switch.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define PROFILING(constant, name, help)                                 \
    {                                                                   \
        GPROF_WORD_PROFILING, GPROF_PROFILING_##constant, 0, name, help \
    }
#define DUMP(constant, name, help)                            \
    {                                                         \
        GPROF_WORD_DUMP, GPROF_DUMP_##constant, 0, name, help \
    }

const gprof_switch gprof_switches[] = {
    PROFILING(TRAINING_TRACE, "training_trace", "steps, their phases, and the gaps between steps"),
    PROFILING(HOST, "host", "the runtime's own ranges and spans"),
    PROFILING(API, "api", "each driver call, with its arguments and result"),
    PROFILING(TASK_TIME, "task_time", "device times of each kernel and transfer"),
    {GPROF_WORD_PROFILING, GPROF_PROFILING_DEVICE, GPROF_PROFILING_TASK_TIME, "device",
     "device properties and launch geometry; implies task_time"},
    PROFILING(MEMORY, "memory", "allocations and frees, the driver's and the host's pools'"),
    PROFILING(COUNTERS, "counters", "periodic samples of the selected counters"),
    DUMP(DATA, "data", "chosen kernels' inputs and outputs, or their statistics"),
    DUMP(OVERFLOW, "overflow", "the kernel that first makes a NaN or Inf"),
    DUMP(EXCEPTION, "exception", "on a fault: the kernel, its buffers and its program"),
    DUMP(LITE_EXCEPTION, "lite_exception", "on a fault: the work in flight; adds no waits"),
    DUMP(HOST, "host", "tensors that the host hands over"),
    {0},
};

const char *const gprof_word_names[GPROF_WORD_COUNT] = {"profiling", "dump"};

uint64_t gprof_switches_all(gprof_word word)
{
    return word == GPROF_WORD_PROFILING ? GPROF_PROFILING_ALL : GPROF_DUMP_ALL;
}

gprof_status gprof_switch_find(gprof_word word, const char *name, uint64_t *bit)
{
    gprof_nearest nearest = {.typed = name};
    const gprof_switch *elsewhere = NULL;
    for (const gprof_switch *row = gprof_switches; row->name; row++) {
        const bool same = strcasecmp(row->name, name) == 0;
        if (row->word == word && same) {
            *bit = row->bit;
            return GPROF_OK;
        }
        if (row->word == word) {
            gprof_nearest_offer(&nearest, row->name);
        } else if (same) {
            elsewhere = row;
        }
    }
    if (elsewhere) {
        return gprof_fail(GPROF_ERROR_CONFIG, "\"%s\" is a %s switch, not a %s switch", name,
                          gprof_word_names[elsewhere->word], gprof_word_names[word]);
    }
    return gprof_fail(GPROF_ERROR_CONFIG, "there is no %s switch \"%.100s\"; did you mean \"%s\"?",
                      gprof_word_names[word], name, nearest.name);
}

gprof_status gprof_switches_parse(gprof_word word, const char *list, uint64_t *bits)
{
    static const char separators[] = ", \t\r\n";
    uint64_t found = 0;
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        const size_t length = strcspn(list, separators);
        char name[128];
        gprof_text_copy(name, GPROF_MIN(length + 1, sizeof name), list);
        list += length;

        uint64_t bit = 0;
        if (strcasecmp(name, "all") == 0) {
            bit = gprof_switches_all(word);
        } else if (strcasecmp(name, "none") != 0 &&
                   gprof_switch_find(word, name, &bit) != GPROF_OK) {
            return GPROF_ERROR_CONFIG;
        }
        found |= bit;
    }
    *bits = found;
    return GPROF_OK;
}

char *gprof_switches_format(gprof_word word, uint64_t bits, char *text, size_t capacity)
{
    gprof_text_copy(text, capacity, bits & gprof_switches_all(word) ? "" : "none");
    for (const gprof_switch *row = gprof_switches; row->name; row++) {
        if (row->word == word && (bits & row->bit)) {
            const size_t length = strlen(text);
            snprintf(text + length, capacity - length, "%s%s", length ? "," : "", row->name);
        }
    }
    return text;
}
