/* `data`: the inputs and outputs of chosen kernels. */
#include "subscribers/dump/tensors/data.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "subscribers/dump/format/journal.h"
#include "subscribers/dump/format/manifest.h"
#include "switch/module.h"

#include <stdlib.h>
#include <string.h>

/* A multiple of every element's size. */
#define BLOCK_BYTES 4096

/* The budget under which there was no more room. Later dumps then go straight to the journal,
 * rather than each be written in part and removed. */
static _Atomic uint64_t exhausted_budget;

/* The journal is full too, and says so. Launches are no longer read until the budget changes. */
static _Atomic bool is_stopped;

void gprof_data_reset(void)
{
    exhausted_budget = 0;
    is_stopped = false;
    gprof_journal_reset();
}

bool gprof_data_is_wanted(void)
{
    return gprof_dumps.keep != 0 && !(is_stopped && exhausted_budget == gprof_dumps.max_bytes);
}

static bool has_changed(const gprof_operand *operand, uint64_t at, uint64_t bytes)
{
    return memcmp((const char *)operand->before + at, (const char *)operand->after + at, bytes) !=
           0;
}

/* Counts and hashes the elements that changed, with their places. A hash of the whole tensor also
 * covers what the launch left alone, which may be anything. */
static void put_written(gprof_json_writer *out, const gprof_operand *operand)
{
    const uint64_t width = gprof_dtypes[operand->layout.dtype].bytes;
    const uint64_t size = operand->layout.bytes;
    uint64_t count = 0;
    uint64_t hash = 0;
    for (uint64_t block = 0; block < size; block += BLOCK_BYTES) {
        const uint64_t end = GPROF_MIN(block + BLOCK_BYTES, size);
        const bool is_touched = has_changed(operand, block, end - block);
        for (uint64_t at = block; is_touched && at < end; at += width) {
            const uint64_t start = at;
            while (at < end && has_changed(operand, at, width)) {
                at += width;
            }
            if (at > start) {
                hash = gprof_hash(&start, sizeof start, hash);
                hash = gprof_hash((const char *)operand->after + start, at - start, hash);
                count += (at - start) / width;
            }
        }
    }
    gprof_json_open_row(out, NULL, '{');
    gprof_json_put_count(out, "argument", operand->argument);
    gprof_json_put_count(out, "offset", operand->offset);
    gprof_json_put_count(out, "count", count);
    gprof_json_put_hex(out, "hash", hash);
    gprof_json_close(out, '}');
}

static void add_members(gprof_json_writer *out, const void *context)
{
    const gprof_launch *launch = context;
    gprof_json_open(out, "written", '[');
    for (size_t i = 0; i < launch->operand_count; i++) {
        if (launch->operands[i].changed && launch->operands[i].before) {
            put_written(out, &launch->operands[i]);
        }
    }
    gprof_json_close(out, ']');
    gprof_json_put_bool(out, "journaled", true);
    gprof_json_put_bool(out, "outputs_kept", gprof_dumps.keep & GPROF_KEEP_OUTPUTS);
}

static void put_statistics(gprof_json_writer *out, const void *dump)
{
    gprof_manifest_put(out, dump, gprof_folder_next_number(), false);
}

static bool write_folder(gprof_thread *thread, const gprof_dump *dump)
{
    int cause = ENOMEM;
    gprof_folder *folder = malloc(sizeof *folder);
    gprof_journal_before_folder();
    const bool is_written = folder && gprof_dump_write(thread, dump, folder, &cause);
    gprof_journal_after_folder(is_written);
    free(folder);
    if (cause == EDQUOT || cause == ENOSPC) {
        exhausted_budget = gprof_dumps.max_bytes;
    }
    gprof_dump_note_failure(cause);
    return is_written;
}

void gprof_data_write(gprof_thread *thread, const gprof_launch *launch, const char *reason)
{
    const gprof_dump dump = {
        .reason = reason,
        .subject = &launch->subject,
        .launch = launch,
        .keep = gprof_dumps.keep,
        .statistics_only = gprof_dumps.statistics_only,
        .add_members = add_members,
        .context = launch,
    };
    if (exhausted_budget == gprof_dumps.max_bytes || !write_folder(thread, &dump)) {
        const int error = gprof_journal_add(put_statistics, &dump);
        if (error) {
            is_stopped = error == EDQUOT || error == ENOSPC;
            gprof_dump_note_failure(error);
        }
    }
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

/* A process that goes on after the switches went off has a complete run of dumps. */
static gprof_status change(uint64_t profiling, uint64_t dump, uint32_t needs)
{
    (void)profiling;
    (void)needs;
    if (!(dump & (GPROF_DUMP_DATA | GPROF_DUMP_HOST))) {
        gprof_journal_end();
    }
    return GPROF_OK;
}

const gprof_module gprof_data_module = {
    .name = "data",
    .listener = &listener,
    .leave = gprof_journal_end,
    .change = change,
};
