/* `data`: the inputs and outputs of chosen kernels. */
#include "subscribers/dump/tensors/data.h"

#include "core/base/error.h"
#include "subscribers/dump/format/journal.h"
#include "subscribers/dump/format/manifest.h"
#include "switch/module.h"

#include <stdlib.h>
#include <unistd.h>

/* The budget under which there was no more room. Stopping for good leaves no holes in a run's
 * dumps, where smaller ones would still have fitted. */
static _Atomic uint64_t exhausted_budget;

void gprof_data_reset(void)
{
    exhausted_budget = 0;
}

bool gprof_data_is_wanted(void)
{
    return gprof_dumps.keep != 0 && exhausted_budget != gprof_dumps.max_bytes;
}

typedef struct skipped {
    const gprof_subject *subject;
    const char *cause;
} skipped;

static void put_skipped(gprof_json_writer *out, const void *context)
{
    const skipped *launch = context;
    gprof_json_open(out, NULL, '{');
    gprof_json_put_count(out, "format", GPROF_MANIFEST_FORMAT);
    gprof_json_put_text(out, "reason", "data");
    gprof_manifest_subject(out, "kernel", launch->subject);
    gprof_json_put_count(out, "pid", (uint64_t)getpid());
    gprof_json_put_count(out, "number", gprof_folder_next_number());
    gprof_json_put_text(out, "skipped", launch->cause);
    gprof_json_close(out, '}');
}

void gprof_data_skipped(const gprof_subject *subject, const char *cause)
{
    if (gprof_dump_on(GPROF_DUMP_DATA) && gprof_data_is_wanted() &&
        gprof_dump_selects(GPROF_FILTER_DATA, subject->kernel, subject->op, subject->step)) {
        gprof_journal_add(put_skipped, &(skipped){subject, cause});
    }
}

void gprof_data_write(gprof_thread *thread, const gprof_launch *launch, const char *reason)
{
    const gprof_dump dump = {
        .reason = reason,
        .subject = &launch->subject,
        .launch = launch,
        .keep = gprof_dumps.keep,
        .statistics_only = gprof_dumps.statistics_only,
    };
    int cause = ENOMEM;
    gprof_folder *folder = malloc(sizeof *folder);
    if (folder) {
        gprof_dump_write(thread, &dump, folder, &cause);
        free(folder);
    }
    if (cause == EDQUOT || cause == ENOSPC) {
        exhausted_budget = gprof_dumps.max_bytes;
    }
    gprof_dump_note_failure(cause);
}

static void on_end(gprof_thread *thread, gprof_launch *launch)
{
    gprof_data_write(thread, launch, "data");
}

static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    GPROF_KEEP_ERRNO;
    if (gprof_data_is_wanted()) {
        gprof_launch *launch = gprof_launch_join(thread, command, GPROF_FILTER_DATA, on_end);
        if (launch && !gprof_dumps.statistics_only) {
            gprof_launch_add_program(launch, command);
        }
    }
}

static const gprof_listener listener = {
    .dump = GPROF_DUMP_DATA,
    .needs = GPROF_READING_NEEDS,
    .on_submit = on_submit,
};

const gprof_module gprof_data_module = {.name = "data", .listener = &listener};
