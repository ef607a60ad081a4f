/* The "dumps" section of the config. */
#ifndef GPROF_DUMP_SETTINGS_H
#define GPROF_DUMP_SETTINGS_H

#include "core/device/services.h"
#include "switch/config/config.h"

#include <gprof/switches.h>
#include <gprof/tensor.h>

#define GPROF_DUMPS_THAT_READ (GPROF_DUMP_DATA | GPROF_DUMP_OVERFLOW | GPROF_DUMP_EXCEPTION)
#define GPROF_DUMPS_OF_FAULTS (GPROF_DUMP_EXCEPTION | GPROF_DUMP_LITE_EXCEPTION)

/* Which of a launch's two states a dump holds. */
enum {
    GPROF_KEEP_INPUTS = 1,
    GPROF_KEEP_OUTPUTS = 2,
    GPROF_KEEP_BOTH = 3
};

typedef struct gprof_dump_settings {
    _Atomic uint32_t keep;
    _Atomic bool statistics_only;
    _Atomic uint64_t max_bytes;
    _Atomic uint64_t max_launch_bytes;
    _Atomic uint64_t max_overflows;
    _Atomic uint64_t hang_ms;
    const char *_Atomic directory;    /* absolute */
    void (*_Atomic on_applied)(void); /* lets the watchdog hear of a new `hang_ms` */
} gprof_dump_settings;

/* Readable without a lock, in a signal handler too. */
extern GPROF_HIDDEN gprof_dump_settings gprof_dumps;
extern const gprof_config_section gprof_dumps_section;

typedef enum gprof_dump_filter {
    GPROF_FILTER_DATA,  /* dumps.kernels and dumps.steps */
    GPROF_FILTER_CHECK, /* dumps.check_kernels and dumps.check_steps */
    GPROF_FILTER_COUNT
} gprof_dump_filter;

/* These take the dumps' lock. `op` may be NULL. */
bool gprof_dump_selects(gprof_dump_filter filter, const char *kernel, const char *op,
                        uint64_t step);
bool gprof_dump_is_mask(const char *kernel, const char *op, const char *tensor);

/* Which key leaves the work out, in words; NULL if the filter selects it. */
const char *gprof_dump_leaves_out(gprof_dump_filter filter, const char *kernel, const char *op,
                                  uint64_t step);

/* Whether dumps.types says what an argument holds. */
bool gprof_dump_type_of(const char *kernel, uint32_t index, const gprof_argument_info *info,
                        gprof_dtype *dtype);

/* Notes each glob and set of steps that was tried and never matched, and starts afresh. */
void gprof_dump_note_unmatched(void);

/* Expands the directory's %p again. */
void gprof_dump_settings_forked(void);

#endif
