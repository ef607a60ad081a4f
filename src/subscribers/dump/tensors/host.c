/* `host`: the tensors of the host's own CPU ops. */
#include "core/base/error.h"
#include "subscribers/dump/tensors/coverage.h"
#include "subscribers/dump/tensors/data.h"
#include "subscribers/dump/tensors/overflow.h"
#include "switch/first_use.h"
#include "switch/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `packed` receives the copy that a strided tensor needs. */
static gprof_status add_operand(gprof_launch *launch, const gprof_tensor *tensor, void **packed)
{
    gprof_view view;
    const gprof_status status = gprof_view_from(tensor, &view);
    if (status != GPROF_OK) {
        return status;
    }
    const uint64_t begin = view.handle + view.offset;
    gprof_operand *operand = &launch->operands[launch->operand_count];
    *operand = (gprof_operand){
        .argument = GPROF_NO_ARGUMENT,
        .extent = {.begin = begin, .end = begin + view.layout.span},
        .role = view.role,
        .layout = view.layout,
        .is_view = true,
    };
    memcpy(operand->name, view.name, sizeof operand->name);
    if (!operand->name[0]) {
        snprintf(operand->name, sizeof operand->name, "tensor%zu", launch->operand_count);
    }
    launch->operand_count++;

    const void *data = (const uint8_t *)tensor->handle + view.offset;
    if (!view.layout.is_packed) {
        if (view.layout.bytes > gprof_dumps.max_launch_bytes) {
            operand->unread = "its copy would pass dumps.max_launch_bytes";
            return GPROF_OK;
        }
        if (!(*packed = malloc(view.layout.bytes))) {
            return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
        }
        gprof_layout_gather(&view.layout, data, *packed);
        data = *packed;
    }
    operand->changed = view.role != GPROF_TENSOR_INPUT;
    *(operand->changed ? &operand->after : &operand->before) = data;
    return GPROF_OK;
}

static gprof_status dump(gprof_thread *thread, const char *name, const gprof_tensor *tensors,
                         size_t count)
{
    const char *op = gprof_thread_op_name(thread);
    const uint64_t step = gprof_thread_step(thread);
    if (!name) {
        name = op ? op : "host";
    }
    const char *left_out = gprof_dump_leaves_out(GPROF_FILTER_CHECK, name, op, step);
    const bool checks = !left_out;
    if (left_out) {
        const gprof_subject subject = {.name = gprof_intern_dynamic(name), .step = step};
        gprof_check_skipped(thread, &subject, left_out);
    }
    const bool writes =
        gprof_data_is_wanted() && gprof_dump_selects(GPROF_FILTER_DATA, name, op, step);
    if (!checks && !writes) {
        return GPROF_OK;
    }
    gprof_launch launch = {
        .subject = {.kernel = name,
                    .backend = "host",
                    .op = op,
                    .path = gprof_thread_path(thread),
                    .step = step},
        .operands = calloc(count, sizeof *launch.operands),
    };
    if (!launch.operands) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    launch.subject.name = gprof_intern_dynamic(name);

    void *copies[GPROF_VIEW_LIMIT] = {0};
    gprof_status status = GPROF_OK;
    for (size_t i = 0; i < count && status == GPROF_OK; i++) {
        /* The caller's struct, and so its array's stride, may be of another version. */
        const void *tensor = (const uint8_t *)tensors + i * tensors->size;
        status = add_operand(&launch, tensor, &copies[i]);
    }
    if (status == GPROF_OK && writes) {
        gprof_data_write(thread, &launch, "host");
    }
    if (status == GPROF_OK && checks) {
        gprof_overflow_check(thread, &launch);
    }
    for (size_t i = 0; i < count; i++) {
        free(copies[i]);
    }
    free(launch.operands);
    return status;
}

gprof_status gprof_host_tensors(const char *name, const gprof_tensor *tensors, size_t count)
{
    gprof_start_if_awaited();
    if (!gprof_dump_on(GPROF_DUMP_HOST) || count == 0) {
        return GPROF_OK;
    }
    GPROF_KEEP_ERRNO;
    if (!tensors) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "the tensors are NULL");
    }
    if (count > GPROF_VIEW_LIMIT) {
        return gprof_fail(GPROF_ERROR_LIMIT, "an op may have %d tensors, not %zu", GPROF_VIEW_LIMIT,
                          count);
    }
    gprof_thread *thread = gprof_thread_self();
    return thread ? dump(thread, name, tensors, count)
                  : gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
}

static const gprof_listener listener = {.dump = GPROF_DUMP_HOST};

const gprof_module gprof_host_dump_module = {.name = "host_dump", .listener = &listener};
