/* `overflow`: writes the verdict on each launch to the trace, and dumps the ones to look at. */
#include "subscribers/dump/tensors/overflow.h"

#include "core/base/error.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/record/note.h"
#include "core/record/trigger.h"
#include "subscribers/dump/format/manifest.h"
#include "subscribers/dump/tensors/coverage.h"
#include "subscribers/dump/tensors/verdict.h"
#include "subscribers/meters/meters.h"
#include "switch/module.h"

#include <stdlib.h>

typedef struct finding {
    gprof_judgement judged;
    char ranges[GPROF_RANGES_BYTES];
    gprof_wire_check wire;
} finding;

/* Suspects have turns of their own, so that they cannot use up those of a later maker. */
static _Atomic uint64_t makers_dumped;
static _Atomic uint64_t suspects_dumped;

void gprof_overflow_reset(void)
{
    makers_dumped = 0;
    suspects_dumped = 0;
    gprof_verdicts_reset();
}

static void add_members(gprof_json_writer *out, const void *context)
{
    const finding *found = context;
    const gprof_judgement *judged = &found->judged;
    const gprof_layout *layout = &judged->output->layout;
    const uint64_t index = found->wire.index;
    const uint64_t nan = gprof_bad_count(&judged->bad, judged->kinds & GPROF_FOUND_NAN);
    uint64_t position[GPROF_TENSOR_RANK_MAX];
    gprof_layout_position(layout, index, position);

    gprof_json_open(out, "overflow", '{');
    gprof_json_put_text(out, "verdict", gprof_verdict_names[judged->verdict]);
    gprof_json_put_text(out, "tensor", judged->output->name);
    gprof_json_put_count(out, "nan", nan);
    gprof_json_put_count(out, "inf", found->wire.count - nan);
    gprof_json_put_count(out, "first_index", index);
    gprof_json_put_counts(out, "first_position", position, layout->rank);
    gprof_json_put_real(out, "first_value",
                        gprof_element_value(layout->dtype, judged->output->after, index), 1);
    gprof_json_put_text(out, "evidence", judged->evidence);
    gprof_json_put_text(out, "ranges", found->ranges[0] ? found->ranges : NULL);
    gprof_json_put_count(out, "values", found->wire.values);
    gprof_json_close(out, '}');
}

static size_t pack(char data[GPROF_WIRE_DATA_MAX], const gprof_launch *launch, const finding *found,
                   const char *path)
{
    const gprof_operand *output = found->judged.output;
    const char *const texts[] = {launch->subject.op, output ? output->name : NULL, path,
                                 found->ranges, found->judged.evidence};
    return gprof_pack_texts(data, GPROF_WIRE_DATA_MAX, texts, GPROF_COUNT(texts));
}

static void report(gprof_thread *thread, const gprof_launch *launch, const finding *found)
{
    static const char *const deeds[] = {
        [GPROF_VERDICT_MADE] = "made",
        [GPROF_VERDICT_SUSPECT] = "may have made",
        [GPROF_VERDICT_FIRST_SEEN] = "is the first to show",
    };
    const gprof_wire_check *wire = &found->wire;
    const gprof_dump dump = {
        .reason = "overflow",
        .subject = &launch->subject,
        .launch = launch,
        .keep = GPROF_KEEP_BOTH,
        .is_finding = true,
        .add_members = add_members,
        .context = found,
    };
    const bool is_suspect = wire->verdict == GPROF_VERDICT_SUSPECT;
    const bool has_turn = atomic_fetch_add(is_suspect ? &suspects_dumped : &makers_dumped, 1) <
                          gprof_dumps.max_overflows;
    gprof_folder *folder = has_turn ? malloc(sizeof *folder) : NULL;
    int cause = has_turn ? ENOMEM : 0;
    const bool written = folder && gprof_dump_write(thread, &dump, folder, &cause);

    char data[GPROF_WIRE_DATA_MAX];
    const size_t size = pack(data, launch, found, written ? folder->path : NULL);
    GPROF_WRITE_DATA(thread, overflow, gprof_ticks(), data, size, .name = wire->name,
                     .correlation = wire->correlation, .step = wire->step, .count = wire->count,
                     .index = wire->index, .verdict = wire->verdict, .values = wire->values,
                     .chain = wire->chain, .unchecked = wire->unchecked);
    /* Only the report knows whether a later launch absorbed a -inf, and so cleared it. */
    const bool may_be_mask = wire->values == GPROF_FOUND_MINUS_INF;
    gprof_overflows_found += !may_be_mask;
    if (has_turn) {
        gprof_flight_trigger("overflow");
    }
    if (written) {
        gprof_log(may_be_mask ? GPROF_LOG_INFO : GPROF_LOG_WARNING, "%s %s a NaN or Inf: see %s",
                  launch->subject.kernel, deeds[wire->verdict], folder->path);
    }
    free(folder);
    gprof_dump_note_failure(cause);
}

void gprof_overflow_check(gprof_thread *thread, gprof_launch *launch)
{
    const gprof_subject *subject = &launch->subject;
    finding found = {.judged = gprof_judge(launch)};
    const gprof_judgement *judged = &found.judged;
    const gprof_entry gap = gprof_launch_gap(launch);
    const bool is_clean = judged->verdict == GPROF_VERDICT_CLEAN;
    found.wire = (gprof_wire_check){
        .correlation = subject->correlation,
        .name = subject->name,
        .verdict = is_clean && gap ? GPROF_VERDICT_UNCHECKED : judged->verdict,
        .unchecked = gap,
        .step = subject->step + 1,
        .count = gprof_bad_count(&judged->bad, judged->kinds),
        .index = judged->output ? gprof_bad_first(&judged->bad, judged->kinds) : 0,
        .values = judged->kinds | (judged->is_left ? GPROF_FOUND_LEFT : 0),
        .chain = judged->verdict == GPROF_VERDICT_MASK ? 0 : judged->taint.chain,
    };
    gprof_path_spell(subject->path, found.ranges, sizeof found.ranges);
    if (judged->verdict < GPROF_VERDICT_CARRIED) {
        report(thread, launch, &found);
    } else if (judged->is_from_outside) {
        gprof_note_info("overflow_inherited", "%s%s", subject->kernel,
                        judged->evidence + strlen("it"));
    }
    const gprof_wire_check *wire = &found.wire;
    char data[GPROF_WIRE_DATA_MAX];
    const size_t size = is_clean ? 0 : pack(data, launch, &found, NULL);
    GPROF_WRITE_DATA(thread, check, gprof_ticks(), data, size, .correlation = wire->correlation,
                     .name = wire->name, .verdict = wire->verdict, .unchecked = wire->unchecked,
                     .step = wire->step, .count = wire->count, .index = wire->index,
                     .values = wire->values, .chain = wire->chain);
}

static void on_submit(gprof_thread *thread, gprof_command_event *command)
{
    GPROF_KEEP_ERRNO;
    gprof_launch *launch =
        gprof_launch_join(thread, command, GPROF_FILTER_CHECK, gprof_overflow_check);
    if (launch) {
        gprof_launch_add_program(launch, command);
    }
}

static void on_free(gprof_thread *thread, const gprof_memory_event *memory)
{
    (void)thread;
    gprof_taint_remove(&(gprof_extent){.allocation = memory->address, .end = UINT64_MAX});
}

static const gprof_listener listener = {
    .dump = GPROF_DUMP_OVERFLOW,
    .needs = GPROF_READING_NEEDS,
    .on_submit = on_submit,
    .on_free = on_free,
};

const gprof_module gprof_overflow_module = {.name = "overflow", .listener = &listener};
