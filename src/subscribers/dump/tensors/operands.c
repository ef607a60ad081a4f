/* Which tensors a launch has, and of what type. */
#include "subscribers/dump/tensors/launch.h"

#include "core/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How much is copied on the chance that all of it belongs to one argument. */
#define SHARED_BYTES_MAX GPROF_MIB

static bool is_linear(const gprof_argument *argument)
{
    return argument->handle != 0 &&
           (argument->kind == GPROF_ARGUMENT_BUFFER || argument->kind == GPROF_ARGUMENT_POINTER);
}

/* Whether the view starts in the argument's memory, and how far past its handle. */
static bool reaches(const gprof_argument *argument, const gprof_view *view, uint64_t *offset)
{
    if (!is_linear(argument)) {
        return false;
    }
    if (view->handle == argument->handle) {
        *offset = view->offset;
        return true;
    }
    if (argument->kind == GPROF_ARGUMENT_POINTER) {
        *offset = view->handle + view->offset - argument->handle;
        return *offset < argument->bytes;
    }
    *offset = view->offset - argument->offset;
    return view->handle == argument->allocation && *offset < argument->bytes;
}

/* A view belongs to the arguments that start nearest before it. There may be several: a host with
 * one arena passes that for each tensor. */
static bool belongs(const gprof_launch *launch, uint32_t index, const gprof_view *view,
                    uint64_t *offset, bool *is_first)
{
    if (!reaches(&launch->arguments[index], view, offset)) {
        return false;
    }
    *is_first = true;
    for (uint32_t other = 0; other < launch->argument_count; other++) {
        uint64_t other_offset = 0;
        if (reaches(&launch->arguments[other], view, &other_offset)) {
            if (other_offset < *offset) {
                return false;
            }
            *is_first &= other >= index || other_offset > *offset;
        }
    }
    return true;
}

static gprof_operand *add_operand(gprof_launch *launch, uint32_t index, const char *name,
                                  uint64_t offset, const gprof_layout *layout)
{
    const gprof_argument *argument = &launch->arguments[index];
    const uint64_t begin = argument->offset + offset;
    gprof_operand *operand = &launch->operands[launch->operand_count++];
    *operand = (gprof_operand){
        .argument = index,
        .offset = offset,
        .extent = {argument->allocation ? argument->allocation : argument->handle, begin,
                   begin + layout->span},
        .layout = *layout,
    };
    gprof_text_copy(operand->name, sizeof operand->name, *name ? name : launch->infos[index].name);
    if (!operand->name[0]) {
        snprintf(operand->name, sizeof operand->name, "arg%u", index);
    }
    return operand;
}

/* Adds the views of the innermost range that has any for this argument. */
static bool add_views(gprof_launch *launch, uint32_t index, const gprof_dump_local *local)
{
    const gprof_argument *argument = &launch->arguments[index];
    size_t start = local->view_count;
    uint64_t offset = 0;
    bool is_first = false;
    for (size_t i = local->view_count; i-- > 0;) {
        if (start < local->view_count && local->views[i].depth != local->views[start].depth) {
            break;
        }
        start = belongs(launch, index, &local->views[i], &offset, &is_first) ? i : start;
    }
    for (const gprof_view *view = local->views + start; view < local->views + local->view_count;
         view++) {
        if (belongs(launch, index, view, &offset, &is_first) && is_first) {
            gprof_operand *operand = add_operand(launch, index, view->name, offset, &view->layout);
            operand->is_view = true;
            operand->role = view->role;
            if (offset > argument->bytes || view->layout.span > argument->bytes - offset) {
                operand->unread = "its view reaches past the end of the buffer";
            }
        }
    }
    return start < local->view_count;
}

static gprof_layout image_layout(const gprof_argument_info *info)
{
    uint32_t lanes = 0;
    gprof_layout layout = {.dtype = gprof_dtype_parse(info->image.channel_type, &lanes)};
    if (info->image.channels * gprof_dtypes[layout.dtype].bytes != info->image.pixel_bytes) {
        layout.dtype = GPROF_DTYPE_OPAQUE;
    }
    const uint64_t outer[] = {info->image.layers, info->image.depth, info->image.height};
    for (size_t i = 0; i < GPROF_COUNT(outer); i++) {
        if (outer[i] > 1) {
            layout.shape[layout.rank++] = outer[i];
        }
    }
    layout.shape[layout.rank++] = info->image.width;
    layout.shape[layout.rank++] = info->image.pixel_bytes / gprof_dtypes[layout.dtype].bytes;
    gprof_layout_finish(&layout);
    return layout;
}

static void add_declared(gprof_launch *launch, uint32_t index)
{
    const gprof_argument *argument = &launch->arguments[index];
    const gprof_argument_info *info = &launch->infos[index];
    uint32_t lanes = 0;
    const gprof_dtype declared = gprof_dtype_parse(info->type, &lanes);
    gprof_dtype dtype = declared;
    const bool is_typed = argument->kind != GPROF_ARGUMENT_IMAGE &&
                          gprof_dump_type_of(launch->subject.kernel, index, info, &dtype);
    if (gprof_dtypes[dtype].bytes != gprof_dtypes[declared].bytes) {
        lanes = 1;
    }
    const gprof_layout layout = argument->kind == GPROF_ARGUMENT_IMAGE
                                    ? image_layout(info)
                                    : gprof_layout_of_array(dtype, lanes, argument->bytes);
    gprof_operand *operand = add_operand(launch, index, "", 0, &layout);
    operand->is_typed = is_typed;
    if (info->read_only != info->write_only) {
        operand->role = info->read_only ? GPROF_TENSOR_INPUT : GPROF_TENSOR_OUTPUT;
    }
    if (argument->kind == GPROF_ARGUMENT_UNKNOWN) {
        operand->unread = "the argument was set before the dump was turned on";
    } else if (layout.bytes == 0) {
        operand->unread = "its size is not known";
    } else if (info->may_share_memory && !is_typed && layout.bytes > SHARED_BYTES_MAX) {
        operand->unread =
            "its type and size are not known: give it a view, or a rule in dumps.types";
    }
}

static bool may_be_memory(const gprof_argument *argument, const gprof_argument_info *info)
{
    if (argument->kind == GPROF_ARGUMENT_UNKNOWN) {
        return !info->type[0] || strchr(info->type, '*') || strstr(info->type, "image");
    }
    return is_linear(argument) || (argument->kind == GPROF_ARGUMENT_IMAGE && argument->handle);
}

bool gprof_launch_list_operands(gprof_launch *launch, const gprof_dump_local *local)
{
    const size_t most = launch->argument_count + local->view_count;
    launch->operands = calloc(most + 1, sizeof *launch->operands);
    for (uint32_t index = 0; launch->operands && index < launch->argument_count; index++) {
        if (may_be_memory(&launch->arguments[index], &launch->infos[index]) &&
            !add_views(launch, index, local)) {
            add_declared(launch, index);
        }
    }
    return launch->operands != NULL;
}
