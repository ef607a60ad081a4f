#include "subscribers/dump/format/manifest.h"

#include "core/base/error.h"
#include "core/base/spell.h"
#include "core/record/note.h"
#include "subscribers/dump/format/scan.h"

#include <string.h>
#include <unistd.h>

#define SOURCE_NAME "program.cl"
#define BINARY_NAME "program.bin"

const char *const gprof_argument_kind_names[GPROF_ARGUMENT_KINDS] = {
    [GPROF_ARGUMENT_UNKNOWN] = "unknown", [GPROF_ARGUMENT_VALUE] = "value",
    [GPROF_ARGUMENT_BUFFER] = "buffer",   [GPROF_ARGUMENT_POINTER] = "pointer",
    [GPROF_ARGUMENT_IMAGE] = "image",     [GPROF_ARGUMENT_LOCAL] = "local",
    [GPROF_ARGUMENT_SAMPLER] = "sampler",
};

void gprof_manifest_subject(gprof_json_writer *out, const char *name_key,
                            const gprof_subject *subject)
{
    gprof_json_put_text(out, name_key, subject->kernel);
    gprof_json_put_text(out, "op", subject->op);
    char ranges[GPROF_RANGES_BYTES];
    gprof_json_put_text(out, "ranges", gprof_path_spell(subject->path, ranges, sizeof ranges));
    if (subject->step == GPROF_NO_STEP) {
        gprof_json_put_text(out, "step", NULL);
    } else {
        gprof_json_put_count(out, "step", subject->step);
    }
    gprof_json_put_text(out, "backend", subject->backend);
    if (subject->correlation) {
        gprof_json_put_text(out, "device", subject->device);
        gprof_json_put_count(out, "queue", subject->queue);
        gprof_json_put_count(out, "correlation", subject->correlation);
    }
    if (subject->kernel_id) {
        char id[GPROF_NUMBER_BYTES];
        gprof_spell_digits(id, subject->kernel_id, 16, 16);
        gprof_json_put_text(out, "kernel_id", id);
    }
    const size_t dimensions = GPROF_MIN(subject->shape.dimensions, 3);
    if (dimensions > 0) {
        gprof_json_put_counts(out, "global_size", subject->shape.global, dimensions);
        gprof_json_put_counts(out, "local_size", subject->shape.local, dimensions);
        gprof_json_put_counts(out, "global_offset", subject->shape.offset, dimensions);
    }
}

static void put_element(gprof_json_writer *out, const char *key, gprof_dtype dtype,
                        const void *data, uint64_t index)
{
    const double value = gprof_element_value(dtype, data, index);
    if (gprof_dtype_is_float(dtype)) {
        gprof_json_put_real(out, key, value, dtype == GPROF_DTYPE_FLOAT64 ? 17 : 9);
    } else if (value < 0) {
        gprof_json_put_signed(out, key, gprof_element_signed(dtype, data, index));
    } else {
        gprof_json_put_count(out, key, gprof_element_bits(dtype, data, index));
    }
}

static void put_value(gprof_json_writer *out, const gprof_argument *argument, const char *type)
{
    const void *data = argument->whole_value ? argument->whole_value : argument->value;
    const uint32_t size = argument->value_size;
    const uint32_t known = argument->whole_value ? size : GPROF_MIN(size, sizeof argument->value);
    gprof_json_put_count(out, "bytes", size);
    gprof_json_put_bytes(out, "hex", data, known);

    uint32_t lanes = 0;
    const gprof_dtype dtype = gprof_dtype_parse(type, &lanes);
    if (dtype != GPROF_DTYPE_OPAQUE && lanes == 1 && gprof_dtypes[dtype].bytes == size) {
        put_element(out, "value", dtype, data, 0);
    } else if (dtype != GPROF_DTYPE_OPAQUE && lanes > 1 &&
               lanes * gprof_dtypes[dtype].bytes <= known) {
        gprof_json_open(out, "value", '[');
        for (uint32_t lane = 0; lane < lanes; lane++) {
            put_element(out, NULL, dtype, data, lane);
        }
        gprof_json_close(out, ']');
    } else if (size == 4 || size == 8) {
        put_element(out, "as_int", size == 4 ? GPROF_DTYPE_INT32 : GPROF_DTYPE_INT64, data, 0);
        put_element(out, "as_float", size == 4 ? GPROF_DTYPE_FLOAT32 : GPROF_DTYPE_FLOAT64, data,
                    0);
    }
}

static void put_triple(gprof_json_writer *out, const char *key, const uint32_t values[3])
{
    gprof_json_put_counts(out, key, (const uint64_t[]){values[0], values[1], values[2]}, 3);
}

void gprof_manifest_argument(gprof_json_writer *out, uint32_t index, const gprof_argument *argument,
                             const gprof_argument_info *info)
{
    gprof_json_open(out, NULL, '{');
    gprof_json_put_count(out, "index", index);
    gprof_json_put_text(out, "kind", gprof_argument_kind_names[argument->kind]);
    if (info && (info->name[0] || info->type[0])) {
        gprof_json_put_text(out, "name", info->name);
        gprof_json_put_text(out, "type", info->type);
    }
    if (argument->kind == GPROF_ARGUMENT_VALUE) {
        put_value(out, argument, info ? info->type : "");
    } else if (argument->kind == GPROF_ARGUMENT_LOCAL) {
        gprof_json_put_count(out, "bytes", argument->bytes);
    } else if (argument->kind == GPROF_ARGUMENT_SAMPLER && info) {
        put_triple(out, "modes", info->sampler);
    } else if (argument->kind != GPROF_ARGUMENT_UNKNOWN) {
        gprof_json_put_hex(out, "handle", argument->handle);
        gprof_json_put_count(out, "bytes", argument->bytes);
    }
    if (argument->allocation) {
        gprof_json_put_hex(out, "allocation", argument->allocation);
        gprof_json_put_count(out, "offset", argument->offset);
    }
    if (argument->kind == GPROF_ARGUMENT_IMAGE && info) {
        const uint64_t size[] = {info->image.width, info->image.height, info->image.depth,
                                 info->image.layers};
        gprof_json_put_counts(out, "image_size", size, GPROF_COUNT(size));
        put_triple(out, "image_format", info->image.native);
    }
    gprof_json_close(out, '}');
}

/* An output's old contents go with its new ones: a kernel may write only part of it. */
static bool keeps_before(const gprof_dump *dump, const gprof_operand *operand)
{
    return operand->before &&
           (dump->keep == GPROF_KEEP_BOTH ||
            (dump->keep == GPROF_KEEP_INPUTS && operand->role != GPROF_TENSOR_OUTPUT));
}

static bool keeps_after(const gprof_dump *dump, const gprof_operand *operand)
{
    return operand->after && dump->keep & GPROF_KEEP_OUTPUTS;
}

/* One file serves both states of a tensor that did not change. */
static bool has_after_file(const gprof_dump *dump, const gprof_operand *operand)
{
    return keeps_after(dump, operand) && (operand->changed || !keeps_before(dump, operand));
}

static const char *file_name(char name[GPROF_FILE_NAME_BYTES], const gprof_launch *launch,
                             const gprof_operand *operand, bool is_after)
{
    char *end = gprof_spell_unsigned(name, (uint64_t)(operand - launch->operands));
    end = gprof_append_safe_name(stpcpy(end, "-"), operand->name);
    stpcpy(end, is_after ? ".after.npy" : ".before.npy");
    return name;
}

static void add_files(gprof_folder *folder, const gprof_dump *dump)
{
    const gprof_launch *launch = dump->launch;
    for (size_t i = 0; i < launch->operand_count; i++) {
        const gprof_operand *operand = &launch->operands[i];
        char name[GPROF_FILE_NAME_BYTES];
        if (keeps_before(dump, operand)) {
            gprof_folder_add_array(folder, file_name(name, launch, operand, false),
                                   &operand->layout, operand->before);
        }
        if (has_after_file(dump, operand)) {
            gprof_folder_add_array(folder, file_name(name, launch, operand, true), &operand->layout,
                                   operand->after);
        }
    }
    const gprof_program *program = launch->program;
    if (program && program->source) {
        gprof_folder_open(folder, SOURCE_NAME);
        gprof_folder_write(folder, program->source, strlen(program->source));
    } else if (program && program->binary) {
        gprof_folder_open(folder, BINARY_NAME);
        gprof_folder_write(folder, program->binary, program->binary_size);
    }
}

static void put_state(gprof_json_writer *out, const char *key, const char *file,
                      const gprof_operand *operand, const gprof_statistics *statistics)
{
    gprof_json_open(out, key, '{');
    gprof_json_put_text(out, "file", file);
    if (operand->layout.dtype != GPROF_DTYPE_OPAQUE) {
        const uint64_t *bad = statistics->bad.count;
        gprof_json_put_real(out, "min", statistics->min, 17);
        gprof_json_put_real(out, "max", statistics->max, 17);
        gprof_json_put_real(out, "mean", statistics->mean, 15);
        gprof_json_put_real(out, "norm", statistics->norm, 15);
        gprof_json_put_count(out, "nan", bad[GPROF_BAD_NAN]);
        gprof_json_put_count(out, "inf", bad[GPROF_BAD_POSITIVE] + bad[GPROF_BAD_NEGATIVE]);
    }
    gprof_json_put_hex(out, "hash", statistics->hash);
    gprof_json_close(out, '}');
}

static void put_tensor(gprof_json_writer *out, const gprof_dump *dump, const gprof_operand *operand,
                       bool has_files)
{
    static const char *const roles[] = {"inout", "input", "output"};
    const gprof_layout *layout = &operand->layout;
    gprof_json_open(out, NULL, '{');
    gprof_json_put_text(out, "name", operand->name);
    if (operand->argument != GPROF_NO_ARGUMENT) {
        gprof_json_put_count(out, "argument", operand->argument);
        gprof_json_put_count(out, "offset", operand->offset);
    }
    gprof_json_put_text(out, "role", roles[operand->role]);
    gprof_json_put_text(out, "dtype", gprof_dtypes[layout->dtype].name);
    gprof_json_put_counts(out, "shape", layout->shape, layout->rank);
    gprof_json_put_counts(out, "strides", layout->strides, layout->rank);

    char name[GPROF_FILE_NAME_BYTES];
    gprof_statistics statistics = {0};
    if (keeps_before(dump, operand)) {
        statistics = gprof_statistics_of(layout, operand->before);
        file_name(name, dump->launch, operand, false);
        put_state(out, "before", has_files ? name : NULL, operand, &statistics);
    }
    if (has_after_file(dump, operand)) {
        statistics = gprof_statistics_of(layout, operand->after);
        file_name(name, dump->launch, operand, true);
    }
    if (keeps_after(dump, operand)) {
        put_state(out, "after", has_files ? name : NULL, operand, &statistics);
        gprof_json_put_bool(out, "changed", operand->changed);
    }
    gprof_json_close(out, '}');
}

static void put_launch(gprof_json_writer *out, const gprof_dump *dump, bool has_files)
{
    const gprof_launch *launch = dump->launch;
    const gprof_operand *const end = launch->operands + launch->operand_count;
    gprof_json_open(out, "arguments", '[');
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        gprof_manifest_argument(out, i, &launch->arguments[i], &launch->infos[i]);
    }
    gprof_json_close(out, ']');

    gprof_json_open(out, "tensors", '[');
    for (const gprof_operand *operand = launch->operands; operand < end; operand++) {
        if (keeps_before(dump, operand) || keeps_after(dump, operand)) {
            put_tensor(out, dump, operand, has_files);
        }
    }
    gprof_json_close(out, ']');

    gprof_json_open(out, "unchecked", '[');
    for (const gprof_operand *operand = launch->operands; operand < end; operand++) {
        if (gprof_operand_unchecked(operand)) {
            gprof_json_open(out, NULL, '{');
            gprof_json_put_text(out, "name", operand->name);
            gprof_json_put_text(out, "reason", gprof_operand_unchecked(operand));
            gprof_json_close(out, '}');
        }
    }
    gprof_json_close(out, ']');

    const gprof_program *program = launch->program;
    if (has_files && program && (program->source || program->binary)) {
        gprof_json_open(out, "program", '{');
        gprof_json_put_text(out, program->source ? "source" : "binary",
                            program->source ? SOURCE_NAME : BINARY_NAME);
        gprof_json_put_text(out, "options", program->options ? program->options : "");
        gprof_json_close(out, '}');
    }
}

static void write_manifest_bytes(void *folder, const char *bytes, size_t size)
{
    gprof_folder_write(folder, bytes, size);
}

void gprof_manifest_put(gprof_json_writer *out, const gprof_dump *dump, uint64_t number,
                        bool has_files)
{
    gprof_json_open(out, NULL, '{');
    gprof_json_put_count(out, "format", GPROF_MANIFEST_FORMAT);
    gprof_json_put_text(out, "reason", dump->reason);
    gprof_manifest_subject(out, "kernel", dump->subject);
    gprof_json_put_count(out, "pid", (uint64_t)getpid());
    gprof_json_put_count(out, "number", number);
    gprof_json_put_count(out, "time_ns", gprof_now_ns());
    if (dump->launch && !dump->statistics_only && !has_files) {
        gprof_json_put_bool(out, "files_omitted", true);
    }
    if (dump->launch && dump->launch->is_replayed) {
        gprof_json_put_text(out, "in_replay", dump->launch->is_uncertain ? "shared" : "alone");
    }
    if (dump->add_members) {
        dump->add_members(out, dump->context);
    }
    if (dump->launch) {
        put_launch(out, dump, has_files);
    }
    gprof_json_close(out, '}');
}

static bool write_folder(gprof_folder *folder, const gprof_dump *dump, bool is_cut)
{
    const bool has_files = dump->launch && !dump->statistics_only && !is_cut;
    gprof_folder_begin(folder, dump->is_finding && !has_files);
    if (has_files) {
        add_files(folder, dump);
    }
    gprof_folder_open_manifest(folder);
    if (!folder->error) {
        gprof_json_writer out;
        gprof_json_begin(&out, GPROF_JSON_INDENTED, write_manifest_bytes, folder);
        gprof_manifest_put(&out, dump, folder->number, has_files);
        gprof_json_end(&out);
    }
    return gprof_folder_end(folder, dump->reason, dump->subject->kernel);
}

bool gprof_dump_write(gprof_thread *thread, const gprof_dump *dump, gprof_folder *folder,
                      int *cause)
{
    bool written = write_folder(folder, dump, false);
    *cause = folder->error;
    if (!written && dump->is_finding && dump->launch) {
        written = write_folder(folder, dump, true);
    }
    if (written && thread) {
        const gprof_subject *subject = dump->subject;
        const char *const texts[] = {subject->op, dump->reason, folder->path};
        const size_t size =
            gprof_pack_texts(folder->buffer, GPROF_WIRE_DATA_MAX, texts, GPROF_COUNT(texts));
        GPROF_WRITE_DATA(thread, dump, gprof_ticks(), folder->buffer, size, .name = subject->name,
                         .correlation = subject->correlation, .step = subject->step + 1,
                         .bytes = folder->bytes);
    }
    return written;
}

void gprof_dump_note_failure(int cause)
{
    if (cause == EDQUOT) {
        gprof_note_gap("dump_budget", "the dumps have reached dumps.max_bytes or a disk quota, so "
                                      "tensors are no longer written: raise it, or choose fewer "
                                      "with dumps.kernels and dumps.steps");
    } else if (cause != 0) {
        errno = cause;
        gprof_note_gap("dump_failed", "cannot write a dump in %s: %m", gprof_dumps.directory);
    }
}
