#include "cli/export/selection.h"

#include "analysis/steps/survey.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <string.h>

#define BATCH 128

#define K GPROF_KIND_BIT
#define DESCRIBES_TRACE \
    (K(PROCESS) | K(END) | K(THREAD) | K(SWITCH) | K(NOTE) | K(LOSS) | K(DEVICE))

gprof_status gprof_kind_set_parse(const char *text, gprof_kind_set *kinds)
{
    static const char separators[] = ", ";
    text += strspn(text, separators);
    do {
        char typed[64];
        const size_t length = strcspn(text, separators);
        gprof_text_copy(typed, GPROF_MIN(length + 1, sizeof typed), text);
        gprof_nearest nearest = {.typed = typed};
        uint32_t kind = 0;
        while (kind < GPROF_RECORD_KIND_COUNT &&
               strcasecmp(typed, gprof_record_kind_name(kind)) != 0) {
            gprof_nearest_offer(&nearest, gprof_record_kind_name(kind++));
        }
        if (kind == GPROF_RECORD_KIND_COUNT) {
            return gprof_fail(GPROF_ERROR_ARGUMENT,
                              "there is no record kind '%s'; did you mean '%s'?", typed,
                              nearest.name);
        }
        *kinds |= (gprof_kind_set)1 << kind;
        text += length;
        text += strspn(text, separators);
    } while (*text);
    return GPROF_OK;
}

static void shift(gprof_record *record, int64_t offset_ns)
{
    const uint64_t offset = (uint64_t)offset_ns;
    record->start_ns += offset;
    record->end_ns += offset;
    if (record->kind == GPROF_RECORD_PROCESS) {
        record->process.wall_offset_ns =
            (int64_t)((uint64_t)record->process.wall_offset_ns - offset);
    } else if (gprof_kind_set_has(K(KERNEL) | K(COPY) | K(COMMAND), record->kind)) {
        gprof_record_command *command = &record->command;
        command->enqueue_ns += offset;
        command->queued_ns += command->queued_ns != 0 ? offset : 0;
        command->submitted_ns += command->submitted_ns != 0 ? offset : 0;
    }
}

static uint64_t time_of(const gprof_selection *selection, gprof_scope_edge moment)
{
    return moment.ns + (moment.absolute ? 0 : selection->origin_ns);
}

static bool keeps(gprof_selection *selection, const gprof_record *record)
{
    if (record->kind == GPROF_RECORD_STEP && selection->has_lead_ins) {
        gprof_lead_ins_take(&selection->lead_ins, &selection->scope.steps, record);
    }
    if (!gprof_kind_set_has(selection->kinds, record->kind)) {
        return false;
    }
    if (gprof_kind_set_has(DESCRIBES_TRACE | selection->uncut, record->kind)) {
        /* Where start-up ends is the report's finding, and no record of the trace's. */
        return record->kind != GPROF_RECORD_NOTE ||
               strcmp(record->name, GPROF_NOTE_START_UP) != 0 || selection->is_for_report;
    }
    const bool is_chosen = gprof_step_set_has(&selection->scope.steps, record->step);
    const bool inside =
        (is_chosen || gprof_lead_ins_have(&selection->lead_ins, record)) &&
        (!selection->scope.from.given ||
         record->end_ns >= time_of(selection, selection->scope.from)) &&
        (!selection->scope.to.given || record->start_ns < time_of(selection, selection->scope.to));
    selection->kept += inside && is_chosen;
    selection->dropped += !inside;
    return inside;
}

static void write_note(const gprof_record *process, const char *code, const char *detail,
                       const gprof_sink *sink)
{
    const gprof_record note = gprof_note_of(process, code, detail);
    sink->write(&(const gprof_record *){&note}, 1, sink->user);
}

static void begin_trace(gprof_selection *selection, gprof_record process, const gprof_sink *sink)
{
    const int64_t offset = selection->source->offset_ns;
    const bool alignable = offset >= 0 || -(uint64_t)offset <= process.start_ns;
    selection->offset_ns = alignable ? offset : 0;
    selection->lead_ins = (gprof_lead_ins){0};
    shift(&process, selection->offset_ns);
    if (selection->source->index == 0) {
        selection->origin_ns = process.start_ns;
    }
    sink->write(&(const gprof_record *){&process}, 1, sink->user);
    if (!alignable) {
        write_note(&process, "export_unaligned",
                   "this trace began before the first trace's clock did, so it keeps its own; "
                   "name the earliest trace first",
                   sink);
    }
    if (gprof_scope_is_narrow(&selection->scope)) {
        write_note(&process, "export_cut", "this export holds only the chosen steps or times",
                   sink);
    }
}

void gprof_selection_write(gprof_selection *selection, const gprof_record *const *records,
                           size_t count, const gprof_sink *sink)
{
    gprof_record copies[BATCH];
    const gprof_record *kept[BATCH];
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        const gprof_record *record = records[i];
        if (record->kind == GPROF_RECORD_PROCESS) {
            begin_trace(selection, *record, sink);
            continue;
        }
        if (selection->offset_ns != 0) {
            copies[used] = *record;
            shift(&copies[used], selection->offset_ns);
            record = &copies[used];
        }
        if (keeps(selection, record)) {
            kept[used++] = record;
        }
        if (used == BATCH) {
            sink->write(kept, used, sink->user);
            used = 0;
        }
    }
    if (used > 0) {
        sink->write(kept, used, sink->user);
    }
}
