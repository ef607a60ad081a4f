/* The names of public constants. */
#include "core/base/common.h"

#include <gprof/annotate.h>
#include <gprof/record.h>

#define QUOTE(number) #number
#define VERSION(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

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
