/* Ranges and steps that wait while their thread runs another coroutine. Each is written as a series
 * of pieces, which an id ties together, and comes out as one record. */
#include "reader/decoder/state.h"

#include <stdlib.h>

/* Coroutines that are never resumed must not take memory without end. */
#define SUSPENDED_LIMIT 262144

typedef struct suspended {
    gprof_map_link link;
    uint64_t id;
    uint64_t since_ns;
    gprof_record_kind kind;
    gprof_open_range range; /* a step uses it too, with its kind as the name */
    char *local_name;
    uint64_t parent;
    uint32_t tid;
    uint32_t depth;
} suspended;

static void forget(gprof_decoder *decoder, suspended *item)
{
    gprof_map_remove(&decoder->suspended, item);
    free(item->local_name);
    free(item);
}

static void abandon(gprof_decoder *decoder, suspended *item)
{
    const gprof_open_range *range = &item->range;
    const bool is_step = item->kind == GPROF_RECORD_STEP;
    const char *name = item->local_name ? gprof_batch_text(decoder, item->local_name)
                                        : gprof_decoder_optional(decoder, range->name);
    gprof_record *out = gprof_emit(decoder, NULL, item->kind);
    /* It may have ended in a hole that came after it was last seen. */
    const bool is_cut = item->since_ns < decoder->hole_end_ns;
    out->flags = range->flags | (is_cut ? GPROF_FLAG_CUT : GPROF_FLAG_UNFINISHED);
    out->name = is_step ? "step" : name ? name : GPROF_UNKNOWN_NAME;
    out->detail = is_step ? name : gprof_batch_text(decoder, range->detail);
    out->tid = item->tid;
    out->phase = range->phase;
    out->step = range->step;
    out->bytes = range->bytes;
    out->path = range->path;
    out->start_ns = range->start_ns;
    out->end_ns = is_cut ? item->since_ns : GPROF_MAX(decoder->now_ns, item->since_ns);
    out->range = (gprof_record_range){
        .id = is_step ? ++decoder->last_range_id : range->id,
        .parent = item->parent,
        .flops = range->flops,
        .depth = item->depth,
        .suspended_ns = range->suspended_ns + (out->end_ns - item->since_ns),
    };
    free(range->detail);
    forget(decoder, item);
}

void gprof_suspended_abandon(gprof_decoder *decoder)
{
    GPROF_MAP_EACH (suspended, item, &decoder->suspended) {
        abandon(decoder, item);
    }
}

static suspended *keep(gprof_decoder *decoder, const gprof_producer *source, uint64_t id,
                       gprof_record_kind kind, gprof_open_range range)
{
    if (gprof_map_count(&decoder->suspended) >= SUSPENDED_LIMIT) {
        abandon(decoder, gprof_map_oldest(&decoder->suspended));
    }
    suspended *item = gprof_decoder_alloc(decoder, sizeof *item);
    if (item) {
        *item = (suspended){.id = id,
                            .since_ns = decoder->now_ns,
                            .kind = kind,
                            .range = range,
                            .tid = source->tid};
    }
    if (item && !GPROF_MAP_ADD(&decoder->suspended, item, id)) {
        decoder->out_of_memory = true;
        free(item);
        return NULL;
    }
    return item;
}

/* False if its earlier pieces are not in the trace. */
static bool take(gprof_decoder *decoder, uint64_t id, gprof_record_kind kind,
                 gprof_open_range *range)
{
    suspended *item = GPROF_MAP_FIND(&decoder->suspended, id);
    if (!item || item->kind != kind) {
        return false;
    }
    *range = item->range;
    /* Never 0, since that is how a sink knows that it need not nest. */
    range->suspended_ns += GPROF_MAX(decoder->now_ns, item->since_ns + 1) - item->since_ns;
    forget(decoder, item);
    return true;
}

bool gprof_suspended_keep_range(gprof_decoder *decoder, const gprof_producer *source, uint64_t id,
                                uint64_t parent)
{
    const gprof_open_range *range = &source->ranges[source->depth - 1];
    suspended *item = keep(decoder, source, id, GPROF_RECORD_RANGE, *range);
    if (item) {
        const char *name = gprof_decoder_local_name(source, range->name);
        item->local_name = name ? gprof_decoder_text(decoder, name, strlen(name)) : NULL;
        item->parent = parent;
        item->depth = source->depth - 1;
    }
    return item != NULL;
}

void gprof_suspended_take_range(gprof_decoder *decoder, gprof_open_range *piece, uint64_t id)
{
    const gprof_entry name = piece->name; /* a local one is numbered by its depth */
    char *detail = piece->detail;
    if (take(decoder, id, GPROF_RECORD_RANGE, piece)) {
        piece->name = name;
        free(detail);
    } else {
        piece->flags |= GPROF_FLAG_CUT;
    }
}

bool gprof_suspended_keep_step(gprof_decoder *decoder, const gprof_producer *source, uint64_t id)
{
    const gprof_open_range step = {
        .flags = source->step_flags,
        .name = (gprof_entry)source->step_kind,
        .start_ns = source->step_start_ns,
        .step = source->step,
        .suspended_ns = source->step_suspended_ns,
    };
    return keep(decoder, source, id, GPROF_RECORD_STEP, step) != NULL;
}

void gprof_suspended_take_step(gprof_decoder *decoder, gprof_producer *source, uint64_t id)
{
    gprof_open_range step = {.flags = GPROF_FLAG_CUT, .start_ns = decoder->now_ns};
    take(decoder, id, GPROF_RECORD_STEP, &step);
    source->step_flags = step.flags;
    source->step_start_ns = step.start_ns;
    source->step_suspended_ns = step.suspended_ns;
}
