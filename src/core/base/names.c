/* The names of public constants. */
#include "core/base/names.h"

#include <gprof/annotate.h>

#define QUOTE(number) #number
#define VERSION(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *const gprof_verdict_names[GPROF_VERDICT_COUNT] = {
    [GPROF_VERDICT_MADE] = "made",
    [GPROF_VERDICT_SUSPECT] = "suspect",
    [GPROF_VERDICT_FIRST_SEEN] = "first_seen",
    [GPROF_VERDICT_CARRIED] = "carried",
    [GPROF_VERDICT_MASK] = "mask",
    [GPROF_VERDICT_ABSORBED] = "absorbed",
    [GPROF_VERDICT_CLEAN] = "clean",
    [GPROF_VERDICT_UNCHECKED] = "unchecked",
};

const char *gprof_version(void)
{
    return VERSION(GPROF_VERSION_MAJOR, GPROF_VERSION_MINOR, GPROF_VERSION_PATCH);
}

const char *gprof_record_kind_name(uint32_t kind)
{
#define KIND_NAME(constant, name) name,
    static const char *const names[] = {GPROF_RECORD_KINDS(KIND_NAME)};
    return kind < GPROF_COUNT(names) ? names[kind] : NULL;
}

const char *gprof_phase_name(uint32_t phase)
{
    static const char *const names[] = {
        [GPROF_PHASE_DATA] = "data",
        [GPROF_PHASE_FORWARD] = "forward",
        [GPROF_PHASE_BACKWARD] = "backward",
        [GPROF_PHASE_UPDATE] = "update",
    };
    return phase < GPROF_COUNT(names) ? names[phase] : NULL;
}
