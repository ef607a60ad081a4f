#include "subscribers/dump/tensors/local.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "subscribers/dump/format/settings.h"
#include "subscribers/dump/tensors/storage.h"
#include "switch/switch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void release(void *data)
{
    gprof_dump_local *local = data;
    if (local) {
        gprof_launch_free(local->launch);
        free(local);
    }
}

static bool is_open(const gprof_thread *thread, const gprof_view *view)
{
    return view->depth < thread->depth && thread->frames[view->depth].token == view->token;
}

gprof_dump_local *gprof_dump_local_of(gprof_thread *thread)
{
    gprof_dump_local *local = thread->locals[GPROF_LOCAL_DUMPS].data;
    if (!local) {
        local = calloc(1, sizeof *local);
        thread->locals[GPROF_LOCAL_DUMPS].data = local;
        thread->locals[GPROF_LOCAL_DUMPS].release = release;
        return local;
    }
    while (local->view_count > 0 && !is_open(thread, &local->views[local->view_count - 1])) {
        local->view_count--;
    }
    return local;
}

static gprof_status refuse(const gprof_view *view, const char *problem)
{
    return gprof_fail(GPROF_ERROR_ARGUMENT, "the tensor \"%s\" %s", view->name, problem);
}

gprof_status gprof_view_from(const gprof_tensor *theirs, gprof_view *view)
{
    gprof_tensor tensor;
    const gprof_status status = gprof_copy_sized(&tensor, sizeof tensor, theirs, "gprof_tensor");
    if (status != GPROF_OK) {
        return status;
    }
    *view = (gprof_view){.handle = (uintptr_t)tensor.handle, .offset = tensor.offset};
    gprof_text_copy(view->name, sizeof view->name, tensor.name);
    if (!tensor.handle) {
        return refuse(view, "has a NULL handle");
    }
    if (tensor.dtype >= GPROF_DTYPE_COUNT || tensor.role > GPROF_TENSOR_OUTPUT) {
        return refuse(view, "has an unknown dtype or role");
    }
    if (tensor.rank > GPROF_TENSOR_RANK_MAX) {
        return refuse(view, "has more than 8 dimensions");
    }
    view->role = (gprof_tensor_role)tensor.role;

    gprof_layout *layout = &view->layout;
    layout->dtype = (gprof_dtype)tensor.dtype;
    if (tensor.rank == 0 || layout->dtype == GPROF_DTYPE_OPAQUE) {
        const uint32_t element = gprof_dtypes[layout->dtype].bytes;
        if (tensor.bytes == 0 || tensor.bytes % element != 0) {
            return refuse(view, "needs a shape, or `bytes` that hold whole elements");
        }
        layout->rank = 1;
        layout->shape[0] = tensor.bytes / element;
    } else {
        layout->rank = (uint32_t)tensor.rank;
        memcpy(layout->shape, tensor.shape, tensor.rank * sizeof *tensor.shape);
        memcpy(layout->strides, tensor.strides, tensor.rank * sizeof *tensor.strides);
    }
    uint64_t end = 0;
    if (!gprof_layout_finish(layout) || __builtin_add_overflow(view->handle, view->offset, &end) ||
        __builtin_add_overflow(end, layout->span, &end)) {
        return refuse(view, "is larger than any memory, or has a negative stride or offset");
    }
    if (tensor.bytes != 0 && layout->span > tensor.bytes) {
        return gprof_fail(GPROF_ERROR_ARGUMENT,
                          "the tensor \"%s\" spans %" PRIu64 " bytes, but `bytes` is %" PRIu64,
                          view->name, layout->span, tensor.bytes);
    }
    return GPROF_OK;
}

gprof_status gprof_tensor_view(const gprof_tensor *tensor)
{
    if (!gprof_dump_on(GPROF_DUMPS_THAT_READ)) {
        return GPROF_OK;
    }
    GPROF_KEEP_ERRNO;
    gprof_view view;
    const gprof_status status = gprof_view_from(tensor, &view);
    if (status != GPROF_OK) {
        return status;
    }
    gprof_thread *thread = gprof_thread_self();
    gprof_dump_local *local = thread ? gprof_dump_local_of(thread) : NULL;
    if (!local) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    if (thread->depth == 0) {
        return gprof_fail(GPROF_ERROR_STATE, "the tensor \"%s\" is in no range: begin one first",
                          view.name);
    }
    if (local->view_count == GPROF_VIEW_LIMIT) {
        return gprof_fail(GPROF_ERROR_LIMIT, "the open ranges already hold %d tensor views",
                          GPROF_VIEW_LIMIT);
    }
    view.depth = GPROF_MIN(thread->depth, GPROF_RANGE_DEPTH) - 1;
    view.token = thread->frames[view.depth].token;
    local->views[local->view_count++] = view;
    return GPROF_OK;
}
