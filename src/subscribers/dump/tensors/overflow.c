/* `overflow`: the kernel that makes a NaN or Inf.
 *
 * Only the bad values that a launch wrote count, so leftovers in an output raise no alarm. It made
 * them unless it read bad values that can explain them; then it only carried them on. */
#include "subscribers/dump/tensors/overflow.h"

#include "core/base/error.h"
#include "core/record/note.h"
#include "core/record/trigger.h"
#include "subscribers/dump/format/manifest.h"
#include "subscribers/dump/format/scan.h"
#include "subscribers/dump/tensors/taint.h"
#include "switch/module.h"

#include <math.h>
#include <stdlib.h>

enum {
    NAN_BIT = 1 << GPROF_BAD_NAN,
    POSITIVE_BIT = 1 << GPROF_BAD_POSITIVE,
    NEGATIVE_BIT = 1 << GPROF_BAD_NEGATIVE,
    EVERY_KIND = NAN_BIT | POSITIVE_BIT | NEGATIVE_BIT
};

/* Where the bad values that a launch read came from. */
typedef struct sources {
    unsigned explained;           /* the kinds that they can turn into */
    bool is_tainted;              /* a checked launch wrote some */
    const gprof_operand *outside; /* or none did */
} sources;

typedef struct finding {
    const gprof_operand *operand;
    gprof_bad_values written;
    unsigned kinds; /* those that the launch made */
} finding;

static _Atomic uint64_t folders_written;

void gprof_overflow_reset(void)
{
    folders_written = 0;
    gprof_taint_clear();
}

static bool is_checked(const gprof_operand *operand)
{
    return !operand->unread && gprof_dtype_is_float(operand->layout.dtype);
}

static gprof_bad_values scan(const gprof_operand *operand, const void *data, const void *other)
{
    return gprof_scan(operand->layout.dtype, data, other, operand->layout.count);
}

static gprof_bad_values written_values(const gprof_launch *launch, const gprof_operand *operand)
{
    if (!is_checked(operand) || !operand->changed) {
        return (gprof_bad_values){0};
    }
    gprof_bad_values written = scan(operand, operand->after, operand->before);
    if (written.count[GPROF_BAD_NEGATIVE] &&
        gprof_dump_is_mask(launch->subject.kernel, launch->subject.op, operand->name)) {
        written.count[GPROF_BAD_NEGATIVE] = 0;
    }
    return written;
}

/* Kernels seldom declare which buffers they only write. One that the launch changed, and whose bad
 * values nothing checked has written, is taken as an uninitialised output, unless the launch can
 * only have worked in place: it has no other floats, and it replaced no bad value by a good one. */
static bool is_updated_in_place(const gprof_launch *launch, const gprof_operand *operand)
{
    for (size_t i = 0; i < launch->operand_count; i++) {
        if (&launch->operands[i] != operand && is_checked(&launch->operands[i])) {
            return false;
        }
    }
    const gprof_layout *layout = &operand->layout;
    bool had_good = false;
    for (uint64_t index = 0; index < layout->count; index++) {
        const bool was_good = isfinite(gprof_element_value(layout->dtype, operand->before, index));
        if (!was_good && isfinite(gprof_element_value(layout->dtype, operand->after, index))) {
            return false;
        }
        had_good |= was_good;
    }
    return had_good;
}

/* A -inf that nothing checked has made is a mask. It explains no NaN: that is a row masked whole.
 */
static unsigned explained_from_outside(unsigned kinds)
{
    if (kinds & POSITIVE_BIT) {
        return EVERY_KIND;
    }
    return kinds & NAN_BIT ? NAN_BIT | NEGATIVE_BIT : kinds;
}

static void add_source(const gprof_launch *launch, const gprof_operand *operand, sources *found)
{
    /* The host's tensors come only as they are afterwards. */
    const void *data = operand->before ? operand->before : operand->after;
    const gprof_bad_values bad = scan(operand, data, NULL);
    const unsigned kinds = gprof_bad_kinds(&bad);
    uint64_t range = 0;
    if (kinds == 0) {
        return;
    }
    if (gprof_taint_find(&operand->extent, &range)) {
        /* An op's later kernels may read the output that its first one wrote. */
        if (operand->role != GPROF_TENSOR_OUTPUT || (range != 0 && range == launch->range)) {
            found->explained = EVERY_KIND;
            found->is_tainted = true;
        }
    } else if (operand->before && operand->role != GPROF_TENSOR_OUTPUT &&
               (!operand->changed || is_updated_in_place(launch, operand))) {
        found->explained |= explained_from_outside(kinds);
        found->outside = kinds != NEGATIVE_BIT ? operand : found->outside;
    }
}

static sources find_sources(const gprof_launch *launch)
{
    sources found = {0};
    for (size_t i = 0; i < launch->operand_count; i++) {
        if (is_checked(&launch->operands[i])) {
            add_source(launch, &launch->operands[i], &found);
        }
    }
    return found;
}

static void add_members(gprof_json_writer *out, const void *context)
{
    const finding *found = context;
    const gprof_layout *layout = &found->operand->layout;
    const uint64_t index = gprof_bad_first(&found->written, found->kinds);
    uint64_t position[GPROF_TENSOR_RANK_MAX];
    gprof_layout_position(layout, index, position);

    gprof_json_open(out, "overflow", '{');
    gprof_json_put_text(out, "tensor", found->operand->name);
    gprof_json_put_count(out, "nan", gprof_bad_count(&found->written, found->kinds & NAN_BIT));
    gprof_json_put_count(out, "inf", gprof_bad_count(&found->written, found->kinds & ~NAN_BIT));
    gprof_json_put_count(out, "first_index", index);
    gprof_json_put_counts(out, "first_position", position, layout->rank);
    gprof_json_put_real(out, "first_value",
                        gprof_element_value(layout->dtype, found->operand->after, index), 1);
    gprof_json_close(out, '}');
}

static void report(gprof_thread *thread, const gprof_launch *launch, const finding *found)
{
    const gprof_subject *subject = &launch->subject;
    const gprof_dump dump = {
        .reason = "overflow",
        .subject = subject,
        .launch = launch,
        .keep = GPROF_KEEP_BOTH,
        .is_finding = true,
        .add_members = add_members,
        .context = found,
    };
    const bool has_turn = folders_written++ < gprof_dumps.max_overflows;
    gprof_folder *folder = has_turn ? malloc(sizeof *folder) : NULL;
    int cause = has_turn ? ENOMEM : 0;
    const bool written = folder && gprof_dump_write(thread, &dump, folder, &cause);

    char data[GPROF_WIRE_DATA_MAX];
    const char *const texts[] = {subject->op, found->operand->name, written ? folder->path : NULL};
    const size_t size = gprof_pack_texts(data, sizeof data, texts, GPROF_COUNT(texts));
    GPROF_WRITE_DATA(thread, overflow, gprof_ticks(), data, size, .name = subject->name,
                     .correlation = subject->correlation, .step = subject->step + 1,
                     .count = gprof_bad_count(&found->written, found->kinds),
                     .index = gprof_bad_first(&found->written, found->kinds));
    if (has_turn) {
        gprof_flight_trigger("overflow");
    }
    if (written) {
        gprof_log(GPROF_LOG_WARNING, "%s made a NaN or Inf: see %s", subject->kernel, folder->path);
    }
    free(folder);
    gprof_dump_note_failure(cause);
}

static void note_unchecked(const gprof_launch *launch, const gprof_operand *operand)
{
    const char *reason = gprof_operand_unchecked(operand);
    if (reason) {
        const bool is_integer = !operand->unread && operand->layout.dtype != GPROF_DTYPE_OPAQUE;
        (is_integer ? gprof_note_info : gprof_note_gap)(
            "overflow_unchecked", "%s of %s was not checked for NaN or Inf: %s", operand->name,
            launch->subject.kernel, reason);
    }
}

/* The kinds that a launch passed on, rather than made, matter unless they are only a mask's. */
static bool spreads(const sources *found, unsigned kinds)
{
    return kinds != 0 && (found->is_tainted || found->outside || kinds & ~found->explained);
}

static void update_taints(const gprof_launch *launch, const sources *found)
{
    for (size_t i = 0; i < launch->operand_count; i++) {
        const gprof_operand *operand = &launch->operands[i];
        uint64_t range = 0;
        if (!is_checked(operand)) {
            continue;
        }
        const gprof_bad_values written =
            found ? written_values(launch, operand) : (gprof_bad_values){0};
        if (found && spreads(found, gprof_bad_kinds(&written))) {
            gprof_taint_add(&operand->extent, launch->range);
        } else if (gprof_taint_find(&operand->extent, &range)) {
            const gprof_bad_values left =
                scan(operand, operand->after ? operand->after : operand->before, NULL);
            if (gprof_bad_kinds(&left) == 0) {
                gprof_taint_remove(&operand->extent);
            }
        }
    }
}

void gprof_overflow_check(gprof_thread *thread, gprof_launch *launch)
{
    bool wrote_bad = false;
    sources found = {0};
    finding made = {0};
    for (size_t i = 0; i < launch->operand_count; i++) {
        const gprof_operand *operand = &launch->operands[i];
        note_unchecked(launch, operand);
        const gprof_bad_values written = written_values(launch, operand);
        const unsigned kinds = gprof_bad_kinds(&written);
        if (kinds != 0 && !wrote_bad) {
            wrote_bad = true;
            found = find_sources(launch);
        }
        if (kinds & ~found.explained && !made.operand) {
            made = (finding){operand, written, kinds & ~found.explained};
        }
    }
    update_taints(launch, wrote_bad ? &found : NULL);
    if (made.operand) {
        report(thread, launch, &made);
    } else if (found.outside && !found.is_tainted) {
        gprof_note_info("overflow_inherited",
                        "%s carried on a NaN or Inf from %s that no checked launch made: the host "
                        "uploaded it, it was copied there, or its maker was left unchecked",
                        launch->subject.kernel, found.outside->name);
    }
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
