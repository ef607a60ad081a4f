#include "subscribers/counters/table.h"

#include "core/base/error.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

gprof_counter gprof_counters[GPROF_COUNTER_LIMIT];

static const gprof_counter_info builtins[] = {
#define BUILTIN_ROW(builtin, its_kind, its_unit, scale, needs, text) \
    {.category = GPROF_BUILTIN_CATEGORY,                             \
     .name = #builtin,                                               \
     .description = text,                                            \
     .unit = its_unit,                                               \
     .kind = GPROF_COUNTER_##its_kind,                               \
     .stream_scale = scale},
    GPROF_BUILTINS(BUILTIN_ROW)
#undef BUILTIN_ROW
};

/* The host's, by index. Their texts lie in the registry. */
static gprof_counter_info definitions[GPROF_COUNTER_LIMIT];
static _Atomic uint32_t count = GPROF_BUILTIN_COUNT;

uint32_t gprof_counter_count(void)
{
    return count;
}

const gprof_counter_info *gprof_counter_at(uint32_t index)
{
    return index < GPROF_BUILTIN_COUNT ? &builtins[index] : &definitions[index];
}

static const char *kept(const char *text)
{
    return gprof_tables_text(&gprof_registry, gprof_intern_text(text));
}

gprof_status gprof_counter_define(const gprof_counter_info *info, gprof_counter **counter)
{
    const char *unit = info->unit && *info->unit ? info->unit : NULL;
    const gprof_counter_info ours = {
        .category = kept(info->category),
        .name = kept(info->name),
        .description =
            kept(info->description && *info->description ? info->description : info->name),
        .unit = unit ? kept(unit) : NULL,
        .kind = info->kind,
        .stream_scale = GPROF_MAX(info->stream_scale, 1),
    };
    if (!ours.category || !ours.name || !ours.description || (unit && !ours.unit)) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no room for more names");
    }

    /* The registry holds equal texts once, so pointers compare. */
    uint32_t index = GPROF_BUILTIN_COUNT;
    while (index < count &&
           (definitions[index].category != ours.category || definitions[index].name != ours.name)) {
        index++;
    }
    if (index == GPROF_COUNTER_LIMIT) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there may be %d counters, the built-in ones included",
                          GPROF_COUNTER_LIMIT);
    }
    if (index == count) {
        definitions[index] = ours;
        count++;
    } else if (memcmp(&definitions[index], &ours, sizeof ours) != 0) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "the counter %s.%s has another definition already",
                          ours.category, ours.name);
    }
    *counter = &gprof_counters[index];
    return GPROF_OK;
}

gprof_entry gprof_counter_intern(uint32_t index)
{
    const gprof_counter_info *info = gprof_counter_at(index);
    const gprof_counter_entry entry = {
        .name = gprof_intern_text(info->name),
        .category = gprof_intern_text(info->category),
        .description = gprof_intern_text(info->description),
        .unit = info->unit ? gprof_intern_text(info->unit) : 0,
        .flags = info->kind == GPROF_COUNTER_DELTA ? GPROF_FLAG_DELTA : 0,
    };
    return gprof_intern(GPROF_ENTRY_COUNTER, &entry, sizeof entry);
}

bool gprof_counter_matches(const char *glob, const char *category, const char *name)
{
    char whole[512];
    snprintf(whole, sizeof whole, "%s.%s", category, name);
    return fnmatch(glob, whole, FNM_CASEFOLD) == 0 || fnmatch(glob, name, FNM_CASEFOLD) == 0;
}

void gprof_counter_add(gprof_counter *counter, int64_t amount)
{
    if (counter) {
        atomic_fetch_add_explicit(&counter->value, (uint64_t)amount, memory_order_relaxed);
    }
}

void gprof_counter_set(gprof_counter *counter, int64_t value)
{
    if (counter) {
        GPROF_STORE(counter->value, (uint64_t)value);
    }
}

int64_t gprof_counter_value(const gprof_counter *counter)
{
    return counter ? (int64_t)GPROF_LOAD(counter->value) : 0;
}
