#include "subscribers/dump/format/settings.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/lock.h"
#include "core/device/services.h"

#include <string.h>

typedef struct settings {
    char directory[PATH_MAX];
    struct {
        gprof_text_list kernels;
        gprof_step_set steps;
    } filters[GPROF_FILTER_COUNT];
    gprof_text_list masks;
    uint32_t keep;
    bool statistics_only;
    uint64_t max_bytes;
    uint64_t max_launch_bytes;
    uint64_t max_overflows;
    uint64_t hang_ms;
    uint64_t wait_ms;
} settings;

gprof_dump_settings gprof_dumps;

static settings current;

/* In the order of the GPROF_KEEP_* bits. */
static const char *const keep_names[] = {"none", "inputs", "outputs", "both", NULL};

#define KEY(key, kind, field, ...)                                                           \
    {                                                                                        \
        .name = "dumps." key, .type = GPROF_KEY_##kind, .offset = offsetof(settings, field), \
        __VA_ARGS__                                                                          \
    }

static const gprof_config_key keys[] = {
    KEY("directory", PATH, directory, .initial = "\"gprof-dumps\"", .help = "where dumps go"),
    KEY("kernels", LIST, filters[GPROF_FILTER_DATA].kernels,
        .help = "globs of the kernels or ops that data and host dump"),
    KEY("steps", STEPS, filters[GPROF_FILTER_DATA].steps,
        .help = "the steps that data and host dump"),
    KEY("tensors", CHOICE, keep, .initial = "\"both\"", .choices = keep_names,
        .help = "which tensors data and host dump"),
    KEY("statistics_only", BOOL, statistics_only,
        .help = "data and host write statistics, and no values"),
    KEY("check_kernels", LIST, filters[GPROF_FILTER_CHECK].kernels,
        .help = "globs of the kernels or ops that overflow and exception watch"),
    KEY("check_steps", STEPS, filters[GPROF_FILTER_CHECK].steps,
        .help = "the steps that overflow and exception watch"),
    KEY("masks", LIST, masks, .help = "globs of the kernels, ops or tensors that mean their -inf"),
    KEY("max_overflows", COUNT, max_overflows, .initial = "16",
        .help = "how many overflows get a folder; later ones get only a record"),
    KEY("max_bytes", COUNT, max_bytes, .initial = "1073741824",
        .help = "the disk space that a process's dumps may take"),
    KEY("max_launch_bytes", COUNT, max_launch_bytes, .initial = "1073741824",
        .help = "the memory for the copies of one launch's tensors"),
    KEY("hang_ms", COUNT, hang_ms, .most = UINT32_MAX,
        .help = "work that makes no progress for this long counts as a fault"),
    KEY("wait_ms", COUNT, wait_ms, .initial = "10000", .least = 1, .most = UINT32_MAX,
        .help = "how long a dump waits for a device that makes no progress"),
    {0},
};

/* Two copies take turns, so that a signal handler never reads one that is being written. */
static void expand_directory(void)
{
    static char copies[2][PATH_MAX];
    char *next = copies[gprof_dumps.directory == copies[0]];
    if (gprof_path_expand(current.directory[0] ? current.directory : ".", next) != GPROF_OK) {
        next[0] = '\0';
    }
    gprof_dumps.directory = next;
}

static uint64_t limit_or_none(uint64_t limit)
{
    return limit ? limit : UINT64_MAX;
}

static void apply(const void *applied)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    memcpy(&current, applied, sizeof current);
    expand_directory();
    gprof_dumps.keep = current.keep;
    gprof_dumps.statistics_only = current.statistics_only;
    gprof_dumps.max_bytes = limit_or_none(current.max_bytes);
    gprof_dumps.max_launch_bytes = limit_or_none(current.max_launch_bytes);
    gprof_dumps.max_overflows = limit_or_none(current.max_overflows);
    gprof_dumps.hang_ms = current.hang_ms;
    gprof_wait_patience_ns = current.wait_ms * GPROF_MS;
    gprof_unlock(GPROF_LOCK_DUMPS);
    void (*const on_applied)(void) = gprof_dumps.on_applied;
    if (on_applied) {
        on_applied();
    }
}

const gprof_config_section gprof_dumps_section = {
    .keys = keys,
    .size = sizeof(settings),
    .apply = apply,
};

void gprof_dump_settings_forked(void)
{
    expand_directory();
}

static bool matches(const gprof_text_list *globs, const char *name)
{
    return name && gprof_text_list_matches(globs, name, 0);
}

bool gprof_dump_selects(gprof_dump_filter filter, const char *kernel, const char *op, uint64_t step)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    const gprof_text_list *globs = &current.filters[filter].kernels;
    const bool selected = gprof_step_set_has(&current.filters[filter].steps, step) &&
                          (globs->count == 0 || matches(globs, kernel) || matches(globs, op));
    gprof_unlock(GPROF_LOCK_DUMPS);
    return selected;
}

bool gprof_dump_is_mask(const char *kernel, const char *op, const char *tensor)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    const gprof_text_list *globs = &current.masks;
    const bool is_mask = matches(globs, kernel) || matches(globs, op) || matches(globs, tensor);
    gprof_unlock(GPROF_LOCK_DUMPS);
    return is_mask;
}
