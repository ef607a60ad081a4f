/* What follows from a truth, and what gprof says. */
#include "truth/stage/stage.h"

#include <stdlib.h>

static int by_start(const void *a, const void *b)
{
    const uint64_t first = ((const truth_interval *)a)->start_ns;
    const uint64_t second = ((const truth_interval *)b)->start_ns;
    return (first > second) - (first < second);
}

uint64_t truth_busy_ns(const truth *played, unsigned device, truth_interval span)
{
    truth_interval *times = calloc((size_t)played->command_count + 1, sizeof *times);
    cr_assert(times);
    size_t count = 0;
    for (int i = 0; i < played->command_count; i++) {
        if (played->commands[i].device == device) {
            times[count++] = played->commands[i].device_time;
        }
    }
    qsort(times, count, sizeof *times, by_start);
    uint64_t busy = 0;
    uint64_t reached = span.start_ns;
    for (size_t i = 0; i < count; i++) {
        const uint64_t from = times[i].start_ns > reached ? times[i].start_ns : reached;
        const uint64_t to = times[i].end_ns < span.end_ns ? times[i].end_ns : span.end_ns;
        if (to > from) {
            busy += to - from;
            reached = to;
        }
    }
    free(times);
    return busy;
}

double truth_pace_ns(const truth *played, int first)
{
    cr_assert(first >= 1 && first < played->step_count);
    const uint64_t end_ns = played->steps[played->step_count - 1].done_ns;
    return (double)(end_ns - played->steps[first - 1].done_ns) / (played->step_count - first);
}

const cJSON *truth_report(const char *arguments)
{
    const ran result = run(GPROFCTL " report --json %s", arguments);
    cr_assert(*result.out, "report %s: %s", arguments, result.err);
    return parse_json(result.out);
}

double truth_number(const cJSON *root, const char *path)
{
    const cJSON *item = json_at(root, path);
    cr_assert(cJSON_IsNumber(item), "%s is no number", path);
    return item->valuedouble;
}

const cJSON *truth_item(const cJSON *root, const char *path, const char *key, const char *text)
{
    for (const cJSON *item = json_at(root, path)->child; item; item = item->next) {
        const char *found = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, key));
        if (found && strcmp(found, text) == 0) {
            return item;
        }
    }
    return NULL;
}
