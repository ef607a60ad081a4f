/* What the five dump switches share: their settings, and the events that they must hear even while
 * off. A launch that was begun has to be ended, and allocations have to be counted. */
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "subscribers/dump/faults/allocations.h"
#include "subscribers/dump/faults/fault.h"
#include "subscribers/dump/faults/history.h"
#include "subscribers/dump/format/folder.h"
#include "subscribers/dump/tensors/data.h"
#include "subscribers/dump/tensors/overflow.h"
#include "subscribers/dump/tensors/running.h"
#include "subscribers/dump/tensors/storage.h"
#include "switch/module.h"

#include <libgen.h>
#include <unistd.h>

static GPROF_COLD void on_refused(gprof_thread *thread, const gprof_command_event *command)
{
    if (command->kind == GPROF_RECORD_KERNEL) {
        const gprof_fault_event fault = {
            .backend = command->services ? gprof_intern_text(command->services->backend) : 0,
            .name = gprof_intern_text("refused launch"),
            .detail = "the driver refused a launch",
            .status = command->status,
            .queue = command->queue,
            .correlation = command->correlation,
        };
        gprof_fault_dump(thread, GPROF_FAULT_REFUSAL, &fault);
    }
    gprof_history_refuse(command->correlation);
}

static void on_submitted(gprof_thread *thread, const gprof_command_event *command)
{
    if (GPROF_UNLIKELY(command->status != 0) && gprof_dump_on(GPROF_DUMPS_OF_FAULTS)) {
        on_refused(thread, command);
    }
    if (GPROF_UNLIKELY(thread->locals[GPROF_LOCAL_DUMPS].data)) {
        gprof_launch_end(thread, command);
    }
}

static bool is_on(uint32_t *needs)
{
    *needs = 0;
    return true;
}

/* The directory is made by the first dump, so this asks the nearest one that exists. */
static bool is_writable(const char *directory)
{
    char path[PATH_MAX];
    gprof_text_copy(path, sizeof path - 2, directory);
    memcpy(path + strlen(path), "/.", sizeof "/.");
    char *nearest = path;
    while (access(nearest, W_OK | X_OK) != 0) {
        if (errno != ENOENT) {
            return false;
        }
        nearest = dirname(nearest);
    }
    return true;
}

/* As with `output`, a move to where nothing can be written leaves the dumps where they are. */
static gprof_status admit(const gprof_draft *draft)
{
    uint64_t clear[GPROF_WORD_COUNT];
    uint64_t set[GPROF_WORD_COUNT];
    gprof_draft_switches(draft, clear, set);
    const uint64_t kept = gprof_dump_flags() & (~clear[GPROF_WORD_DUMP] | set[GPROF_WORD_DUMP]);
    const char *pattern = gprof_draft_value(draft, "dumps.directory");
    char path[PATH_MAX];
    if (kept == 0 || !gprof_draft_changes_text(draft, "dumps.directory") ||
        gprof_path_expand(*pattern ? pattern : ".", path) != GPROF_OK || is_writable(path)) {
        return GPROF_OK;
    }
    return gprof_fail(GPROF_ERROR_IO, "\"dumps.directory\": no dump can be written in %s: %m",
                      path);
}

static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)profiling;
    (void)needs;
    static uint64_t before;
    const uint64_t added = dump & ~before;
    before = dump;
    if (!(dump & GPROF_DUMPS_THAT_READ)) {
        gprof_launches_trim();
    }
    if (added && !is_writable(gprof_dumps.directory)) {
        return gprof_fail(GPROF_PARTIAL, "no dump can be written in %s: %m; set dumps.directory",
                          gprof_dumps.directory);
    }
    return GPROF_OK;
}

static void reset(void)
{
    gprof_launches_note_unchecked();
    gprof_dump_note_unmatched();
    gprof_folders_reset();
    gprof_data_reset();
    gprof_overflow_reset();
    gprof_dump_allocations_reset();
}

static void forked(void)
{
    gprof_running_forked();
    gprof_dump_settings_forked();
    gprof_launches_forked();
    reset();
}

static const gprof_listener listener = {
    .is_on = is_on,
    .on_submitted = on_submitted,
    .on_alloc = gprof_dump_allocations_add,
    .on_free = gprof_dump_allocations_remove,
};

const gprof_module gprof_dumps_module = {
    .name = "dumps",
    .config = &gprof_dumps_section,
    .listener = &listener,
    .admit = admit,
    .stop = reset,
    .forked = forked,
    .change = change,
};
