#include "subscribers/dump/format/settings.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/lock.h"
#include "core/base/text.h"
#include "core/record/note.h"
#include "subscribers/dump/format/types.h"

#include <fnmatch.h>
#include <string.h>

typedef struct settings {
    char directory[PATH_MAX];
    struct {
        gprof_text_list kernels;
        gprof_step_set steps;
    } filters[GPROF_FILTER_COUNT];
    gprof_text_list masks;
    gprof_text_list types;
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

/* What a list of globs has matched since it was set. The globs past the last bit go unwatched. */
typedef struct usage {
    bool was_tried;
    bool had_step;
    uint64_t matched;
} usage;

static usage filters_used[GPROF_FILTER_COUNT];
static usage types_used;

static const struct {
    const char *kernels;
    const char *steps;
    const char *other_kernel;
    const char *other_step;
} filter_words[GPROF_FILTER_COUNT] = {
    [GPROF_FILTER_DATA] = {"dumps.kernels", "dumps.steps", "dumps.kernels leaves it out",
                           "dumps.steps leaves it out"},
    [GPROF_FILTER_CHECK] = {"dumps.check_kernels", "dumps.check_steps",
                            "dumps.check_kernels leaves it out: widen that to check it",
                            "dumps.check_steps leaves it out: widen that to check it"},
};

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
    KEY("types", LIST, types,
        .help = "what declared types or arguments really hold, such as ushort=fp16"),
    KEY("max_overflows", COUNT, max_overflows, .initial = "16",
        .help = "how many makers, and how many suspects, get a folder"),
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

static bool are_equal(const gprof_text_list *a, const gprof_text_list *b)
{
    return a->count == b->count && memcmp(a->texts, b->texts, sizeof a->texts) == 0;
}

static gprof_status check(void *checked)
{
    return gprof_types_check(&((const settings *)checked)->types);
}

static void apply(const void *applied)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    const settings *next = applied;
    for (size_t i = 0; i < GPROF_FILTER_COUNT; i++) {
        if (!are_equal(&current.filters[i].kernels, &next->filters[i].kernels)) {
            filters_used[i] = (usage){0};
        }
    }
    if (!are_equal(&current.types, &next->types)) {
        types_used = (usage){0};
    }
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
    .check = check,
    .apply = apply,
};

void gprof_dump_settings_forked(void)
{
    expand_directory();
    memset(filters_used, 0, sizeof filters_used);
    types_used = (usage){0};
}

static bool matches(const gprof_text_list *globs, const char *name)
{
    return name && gprof_text_list_matches(globs, name, 0);
}

static uint64_t bit_of(size_t place)
{
    return place < 64 ? UINT64_C(1) << place : 0;
}

const char *gprof_dump_leaves_out(gprof_dump_filter filter, const char *kernel, const char *op,
                                  uint64_t step)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    const gprof_text_list *globs = &current.filters[filter].kernels;
    usage *used = &filters_used[filter];
    const bool has_step = gprof_step_set_has(&current.filters[filter].steps, step);
    bool has_name = globs->count == 0;
    size_t place = 0;
    for (const char *glob = NULL; (glob = gprof_text_list_next(globs, glob)); place++) {
        if ((kernel && fnmatch(glob, kernel, 0) == 0) || (op && fnmatch(glob, op, 0) == 0)) {
            has_name = true;
            used->matched |= bit_of(place);
        }
    }
    used->was_tried = true;
    used->had_step |= has_step;
    gprof_unlock(GPROF_LOCK_DUMPS);
    if (!has_step) {
        return filter_words[filter].other_step;
    }
    return has_name ? NULL : filter_words[filter].other_kernel;
}

bool gprof_dump_selects(gprof_dump_filter filter, const char *kernel, const char *op, uint64_t step)
{
    return !gprof_dump_leaves_out(filter, kernel, op, step);
}

bool gprof_dump_type_of(const char *kernel, uint32_t index, const gprof_argument_info *info,
                        gprof_dtype *dtype)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    gprof_type_match best = GPROF_TYPE_NO_MATCH;
    size_t place = 0;
    for (const char *rule = NULL; (rule = gprof_text_list_next(&current.types, rule)); place++) {
        gprof_dtype given = GPROF_DTYPE_OPAQUE;
        const gprof_type_match match = gprof_type_rule_match(rule, kernel, index, info, &given);
        if (match != GPROF_TYPE_NO_MATCH) {
            types_used.matched |= bit_of(place);
            *dtype = match >= best ? given : *dtype;
            best = GPROF_MAX(best, match);
        }
    }
    types_used.was_tried = true;
    gprof_unlock(GPROF_LOCK_DUMPS);
    return best != GPROF_TYPE_NO_MATCH;
}

/* Notes take the registry's lock, so each text is copied out from under ours. */
static usage note_unmatched(const char *key, const gprof_text_list *list, usage *used,
                            const char *what)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    const usage seen = *used;
    *used = (usage){0};
    gprof_unlock(GPROF_LOCK_DUMPS);
    for (size_t place = 0; seen.was_tried && bit_of(place); place++) {
        char copy[128];
        gprof_lock(GPROF_LOCK_DUMPS);
        const char *text = gprof_text_list_next(list, NULL);
        for (size_t i = 0; text && i < place; i++) {
            text = gprof_text_list_next(list, text);
        }
        gprof_text_copy(copy, sizeof copy, text);
        gprof_unlock(GPROF_LOCK_DUMPS);
        if (copy[0] && !(seen.matched & bit_of(place))) {
            gprof_note_info("dump_filter_unmatched", "\"%s\" in %s matched no %s", copy, key, what);
        }
    }
    return seen;
}

void gprof_dump_note_unmatched(void)
{
    for (size_t i = 0; i < GPROF_FILTER_COUNT; i++) {
        const usage seen = note_unmatched(filter_words[i].kernels, &current.filters[i].kernels,
                                          &filters_used[i], "kernel or op");
        if (seen.was_tried && !seen.had_step) {
            gprof_note_info("dump_filter_unmatched", "%s matched no step that had a launch",
                            filter_words[i].steps);
        }
    }
    note_unmatched("dumps.types", &current.types, &types_used, "buffer's type or name");
}

bool gprof_dump_is_mask(const char *kernel, const char *op, const char *tensor)
{
    gprof_lock(GPROF_LOCK_DUMPS);
    const gprof_text_list *globs = &current.masks;
    const bool is_mask = matches(globs, kernel) || matches(globs, op) || matches(globs, tensor);
    gprof_unlock(GPROF_LOCK_DUMPS);
    return is_mask;
}
