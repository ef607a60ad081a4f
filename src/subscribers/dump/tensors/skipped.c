#include "subscribers/dump/tensors/skipped.h"

#include "subscribers/dump/format/journal.h"
#include "subscribers/dump/format/manifest.h"
#include "switch/module.h"

#include <unistd.h>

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
    if (gprof_dump_on(GPROF_DUMP_DATA) && gprof_dumps.keep != 0 &&
        gprof_dump_selects(GPROF_FILTER_DATA, subject->kernel, subject->op, subject->step)) {
        gprof_journal_add(put_skipped, &(skipped){subject, cause});
    }
}
