/* A record's stack, from the STACK and MODULE entries. */
#include "core/base/error.h"
#include "core/calls/stack.h"
#include "reader/call/value.h"
#include "reader/traits.h"

#include <gprof/call.h>

static const gprof_frame_entry *frames_of(const gprof_record *record, size_t *depth)
{
    size_t size = 0;
    const gprof_frame_entry *frames = NULL;
    if (record && record->tables && record->stack <= UINT32_MAX) {
        frames = gprof_tables_find(record->tables, (gprof_entry)record->stack, GPROF_ENTRY_STACK, 0,
                                   &size);
    }
    *depth = frames ? GPROF_MIN(size / sizeof *frames, GPROF_STACK_DEPTH) : 0;
    return frames;
}

size_t gprof_stack_depth(const gprof_record *record)
{
    size_t depth = 0;
    frames_of(record, &depth);
    return depth;
}

gprof_status gprof_stack_at(const gprof_record *record, size_t index, gprof_stack_frame *frame)
{
    if (frame && frame->size < sizeof *frame) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "gprof_stack_at: set the frame's size");
    }
    size_t depth = 0;
    const gprof_frame_entry *frames = frames_of(record, &depth);
    if (!frame || index >= depth) {
        return gprof_fail(GPROF_ERROR_ARGUMENT, "gprof_stack_at: %s",
                          frame ? "the index is past the stack's depth" : "frame is NULL");
    }
    *frame = (gprof_stack_frame){.size = frame->size, .offset = frames[index].offset};
    const gprof_module_entry *module =
        gprof_tables_find(record->tables, (gprof_entry)frames[index].module, GPROF_ENTRY_MODULE,
                          offsetof(gprof_module_entry, is_driver), NULL);
    if (module) {
        frame->module = gprof_tables_text(record->tables, module->path);
        frame->build_id = gprof_tables_text(record->tables, module->build_id);
    }
    return GPROF_OK;
}

bool gprof_stack_is_in_driver(const gprof_record *record, size_t index)
{
    size_t depth = 0;
    const gprof_frame_entry *frames = frames_of(record, &depth);
    return index < depth &&
           gprof_module_is_driver(record->tables, (gprof_entry)frames[index].module);
}
