/* Joins the beginnings and ends of steps, ranges and spans. */
#include "reader/decoder/state.h"

#include <stdlib.h>

/* Spans that a host never ends must not take memory without end. */
#define OPEN_SPAN_LIMIT 65536

#define CAPTURE_MEMORY 65536

typedef struct gprof_open_span {
    gprof_map_link link;
    uint64_t token;
    uint64_t start_ns;
    uint64_t cut_ns; /* as a range's */
    uint64_t step;
    uint32_t tid;
    char *name;
} gprof_open_span;

static uint64_t enclosing_id(const gprof_producer *source, uint32_t depth)
{
    while (depth > 0 &&
           (!source->ranges[depth - 1].is_open || source->ranges[depth - 1].is_adopted)) {
        depth--;
    }
    return depth > 0 ? source->ranges[depth - 1].id : 0;
}

/* Sets the end of a step or range. One that was last seen as a hole began is cut there, and is not
 * open. One that lasts through a hole has its true times, but lacks some of its work. */
GPROF_INLINE void set_end(const gprof_decoder *decoder, const gprof_producer *source,
                          gprof_record *out, uint64_t cut_ns)
{
    const bool is_unfinished = out->flags & GPROF_FLAG_UNFINISHED;
    out->end_ns = is_unfinished ? source->last_ns : decoder->now_ns;
    if (is_unfinished && cut_ns != 0) {
        out->flags ^= GPROF_FLAG_UNFINISHED;
        out->end_ns = cut_ns;
    }
    if (!(out->flags & GPROF_FLAG_UNFINISHED) &&
        (cut_ns != 0 || out->start_ns < decoder->hole_end_ns)) {
        out->flags |= GPROF_FLAG_CUT;
    }
    out->end_ns = GPROF_MAX(out->end_ns, out->start_ns);
}

/* Most ranges are plain: their records need nothing but what they hold, and the time. */
GPROF_INLINE bool is_plain(const gprof_decoder *decoder, const gprof_open_range *range,
                           const gprof_open_range *outer)
{
    return range->text && (!outer || (outer->is_open && outer->text)) &&
           (range->cut_ns | range->suspended_ns | (uintptr_t)range->detail) == 0 &&
           range->start_ns >= decoder->hole_end_ns;
}

GPROF_INLINE gprof_record *emit_plain(gprof_decoder *decoder, const gprof_producer *source,
                                      uint32_t depth, const gprof_open_range *range,
                                      const gprof_open_range *outer)
{
    gprof_record *out = gprof_emit(decoder, source, GPROF_RECORD_RANGE);
    out->flags = range->flags;
    out->phase = range->phase;
    out->start_ns = range->start_ns;
    out->end_ns = GPROF_MAX(out->end_ns, range->start_ns);
    out->step = range->step;
    out->bytes = range->bytes;
    out->name = range->text;
    out->op = outer ? outer->text : NULL;
    out->path = range->path;
    out->range.id = range->id;
    out->range.parent = outer ? outer->id : 0;
    out->range.flops = range->flops;
    out->range.depth = depth;
    return out;
}

static void emit_range(gprof_decoder *decoder, gprof_producer *source, uint32_t depth,
                       uint32_t flags)
{
    gprof_open_range *range = &source->ranges[depth];
    gprof_record *out = emit_plain(decoder, source, depth, range, NULL);
    const char *name = gprof_decoder_op(decoder, source, range->name);
    out->name = name ? name : GPROF_UNKNOWN_NAME;
    if (depth > 0 && source->ranges[depth - 1].is_open) {
        const gprof_open_range *outer = &source->ranges[depth - 1];
        out->op = gprof_decoder_op(decoder, source, outer->name);
        out->range.origin = outer->is_adopted ? outer->id : 0;
    }
    out->flags |= flags;
    set_end(decoder, source, out, range->cut_ns);
    out->range.parent = enclosing_id(source, depth);
    out->range.suspended_ns = GPROF_MIN(range->suspended_ns, out->end_ns - out->start_ns);
    if (range->detail) {
        out->detail = gprof_batch_text(decoder, range->detail);
        free(range->detail);
    }
}

static void remove_range(gprof_producer *source, uint32_t depth)
{
    source->ranges[depth].is_open = false;
    for (source->depth = depth; source->depth > 0 && !source->ranges[source->depth - 1].is_open;) {
        source->depth--;
    }
}

static void close_range(gprof_decoder *decoder, gprof_producer *source, uint32_t depth,
                        uint32_t flags)
{
    if (!source->ranges[depth].is_adopted) {
        emit_range(decoder, source, depth, flags);
    }
    remove_range(source, depth);
}

void gprof_ranges_abandon_from(gprof_decoder *decoder, gprof_producer *source, uint32_t depth)
{
    while (source->depth > depth) {
        close_range(decoder, source, source->depth - 1, GPROF_FLAG_UNFINISHED);
    }
}

GPROF_INLINE void open_range(gprof_decoder *decoder, gprof_producer *source, uint32_t depth,
                             gprof_open_range range)
{
    if (GPROF_UNLIKELY(source->depth > depth)) {
        gprof_ranges_abandon_from(decoder, source, depth);
    }
    range.is_open = true;
    if (!range.is_adopted) {
        range.id = ++decoder->last_range_id;
        range.path = gprof_path_inside(decoder, source, range.name, range.detail);
        range.text = range.name != 0 && gprof_decoder_knows(decoder, range.name)
                         ? gprof_decoder_known_entry(decoder, range.name)
                         : NULL;
    }
    range.flags &= GPROF_FLAG_SETS_PHASE;
    source->ranges[depth] = range;
    source->depth = depth + 1;
}

GPROF_INLINE void fill_range(gprof_open_range *range, const gprof_wire_range_begin *wire,
                             uint64_t now_ns)
{
    gprof_zero(range, sizeof *range);
    range->flags = (uint32_t)wire->flags & GPROF_FLAG_SETS_PHASE;
    range->phase = (uint32_t)wire->phase;
    range->name = (gprof_entry)wire->name;
    range->start_ns = now_ns;
    range->step = wire->step - 1;
    range->flops = wire->flops;
    range->bytes = wire->bytes;
}

static void begin_range(gprof_decoder *decoder, gprof_producer *source,
                        const gprof_wire_range_begin *wire, const gprof_wire_record *record)
{
    if (wire->depth >= GPROF_RANGE_DEPTH) {
        return;
    }
    gprof_open_range range;
    fill_range(&range, wire, decoder->now_ns);
    range.detail = gprof_decoder_data_text(decoder, record);
    open_range(decoder, source, (uint32_t)wire->depth, range);
    if (wire->resumes != 0) {
        gprof_suspended_take_range(decoder, &source->ranges[wire->depth], wire->resumes);
    }
}

/* Most ranges begin just inside the innermost one, on a path that was taken recently. False, with
 * nothing done, for any other. */
GPROF_INLINE bool begin_plain(gprof_decoder *decoder, gprof_producer *source,
                              const gprof_wire_range_begin *wire, const gprof_wire_record *record)
{
    const uint32_t depth = source->depth;
    if (wire->depth != depth || depth == GPROF_RANGE_DEPTH ||
        (wire->resumes | record->data_size | decoder->segment.is_replaying) != 0) {
        return false;
    }
    gprof_open_range *range = &source->ranges[depth];
    GPROF_KEEP_IN_REGISTER(range);
    const gprof_path *parent = depth > 0 ? range[-1].path : NULL;
    const gprof_recent_path *recent = gprof_path_recent(decoder, parent, wire->name);
    if (!recent) {
        return false;
    }
    fill_range(range, wire, decoder->now_ns);
    range->is_open = true;
    range->text = recent->text;
    range->id = ++decoder->last_range_id;
    range->path = recent->path;
    source->depth = depth + 1;
    return true;
}

/* The same for the end of the innermost range. */
GPROF_INLINE bool end_plain(gprof_decoder *decoder, gprof_producer *source, uint64_t depth)
{
    if (source->depth == 0 || depth != source->depth - 1) {
        return false;
    }
    gprof_open_range *range = &source->ranges[depth];
    GPROF_KEEP_IN_REGISTER(range);
    const gprof_open_range *outer = depth > 0 ? range - 1 : NULL;
    if (!is_plain(decoder, range, outer)) {
        return false;
    }
    range->is_open = false;
    source->depth = (uint32_t)depth;
    emit_plain(decoder, source, (uint32_t)depth, range, outer);
    return true;
}

GPROF_DECODE(range_begin)
{
    if (!begin_plain(decoder, source, wire, record)) {
        begin_range(decoder, source, wire, record);
    }
}

/* Apart, so that the plain case need not put the wire record in memory. */
__attribute__((noinline)) static void enter_range(gprof_decoder *decoder, gprof_producer *source,
                                                  const gprof_wire_range_enter *wire,
                                                  const gprof_wire_record *record)
{
    const gprof_wire_range_begin full = gprof_range_entered(wire, &source->base);
    begin_range(decoder, source, &full, record);
}

GPROF_DECODE(range_enter)
{
    const gprof_wire_range_begin full = gprof_range_entered(wire, &source->base);
    if (!begin_plain(decoder, source, &full, record)) {
        enter_range(decoder, source, wire, record);
    }
}

GPROF_DECODE(range_leave)
{
    if (!end_plain(decoder, source, wire->depth)) {
        const gprof_wire_range_end full = {.depth = wire->depth};
        gprof_decode_range_end(decoder, source, &full, record);
    }
}

GPROF_DECODE(range_end)
{
    if (wire->depth < source->depth) {
        const uint32_t depth = (uint32_t)wire->depth;
        if (GPROF_UNLIKELY(source->depth > depth + 1)) {
            gprof_ranges_abandon_from(decoder, source, depth + 1);
        }
        const gprof_open_range *range = &source->ranges[depth];
        if (wire->suspends != 0 && range->is_open && !range->is_adopted &&
            gprof_suspended_keep_range(decoder, source, wire->suspends,
                                       enclosing_id(source, depth))) {
            remove_range(source, depth);
        } else if (range->is_open) {
            close_range(decoder, source, depth, (uint32_t)wire->flags & GPROF_FLAG_CUT);
        }
    }
}

GPROF_DECODE(range_late)
{
    if (wire->depth >= GPROF_RANGE_DEPTH) {
        return;
    }
    const gprof_open_range range = {
        .flags = (uint32_t)wire->flags,
        .phase = (uint32_t)wire->phase,
        .name = (gprof_entry)wire->name,
        .start_ns = gprof_decoder_start_ns(decoder, record, wire->ticks),
        .step = wire->step - 1,
    };
    open_range(decoder, source, (uint32_t)wire->depth, range);
    close_range(decoder, source, (uint32_t)wire->depth, GPROF_FLAG_CUT);
}

GPROF_DECODE(capture)
{
    if (!decoder->captures) {
        decoder->captures = gprof_decoder_alloc(decoder, CAPTURE_MEMORY * sizeof(gprof_capture));
    }
    if (decoder->captures && wire->depth < source->depth && source->ranges[wire->depth].is_open) {
        const gprof_open_range *range = &source->ranges[wire->depth];
        decoder->captures[wire->id % CAPTURE_MEMORY] =
            (gprof_capture){.id = wire->id, .range = range->id, .path = range->path};
    }
}

/* If the capture's record has gone, `path`, which is an entry, still tells where it was. */
static gprof_capture find_capture(gprof_decoder *decoder, uint64_t id, uint64_t path)
{
    const gprof_capture *capture =
        decoder->captures ? &decoder->captures[id % CAPTURE_MEMORY] : NULL;
    return capture && id != 0 && capture->id == id
               ? *capture
               : (gprof_capture){.path = gprof_path_of_entry(decoder, path)};
}

GPROF_DECODE(adopt)
{
    const gprof_capture capture =
        find_capture(decoder, wire->id, wire->path != 0 ? wire->path : wire->name);
    const gprof_open_range range = {
        .is_adopted = true,
        .name = (gprof_entry)wire->name,
        .id = capture.range,
        .path = capture.path,
    };
    if (wire->depth < GPROF_RANGE_DEPTH) {
        open_range(decoder, source, (uint32_t)wire->depth, range);
    }
}

static void remove_step(gprof_producer *source)
{
    source->has_step = false;
    source->step_cut_ns = 0;
    source->step_suspended_ns = 0;
    source->step_flags = 0;
}

static void emit_step(gprof_decoder *decoder, gprof_producer *source, uint64_t step, uint64_t kind,
                      uint64_t start_ns, uint32_t flags)
{
    gprof_record *out = gprof_emit(decoder, source, GPROF_RECORD_STEP);
    out->name = "step";
    out->detail = gprof_decoder_optional(decoder, kind);
    out->flags = flags | source->step_flags;
    out->step = step;
    out->start_ns = start_ns;
    set_end(decoder, source, out, source->step_cut_ns);
    out->range.id = ++decoder->last_range_id;
    out->range.suspended_ns = GPROF_MIN(source->step_suspended_ns, out->end_ns - out->start_ns);
    /* Across steps that were not recorded, the time between is no gap. */
    if (source->last_step_end_ns != 0 && source->last_step_end_ns <= start_ns &&
        source->step_switches == decoder->switch_count) {
        out->range.gap_ns = start_ns - source->last_step_end_ns;
    }
    source->last_step_end_ns = flags & GPROF_FLAG_UNFINISHED ? 0 : out->end_ns;
    source->step_switches = decoder->switch_count;
    remove_step(source);
}

static void abandon_step(gprof_decoder *decoder, gprof_producer *source)
{
    if (source->has_step) {
        emit_step(decoder, source, source->step, source->step_kind, source->step_start_ns,
                  GPROF_FLAG_UNFINISHED);
    }
}

void gprof_ranges_abandon(gprof_decoder *decoder, gprof_producer *source)
{
    gprof_ranges_abandon_from(decoder, source, 0);
    abandon_step(decoder, source);
    source->last_step_end_ns = 0;
}

void gprof_ranges_suspend(gprof_producer *source, uint64_t cut_ns)
{
    for (uint32_t depth = 0; depth < source->depth; depth++) {
        gprof_open_range *range = &source->ranges[depth];
        range->cut_ns = range->cut_ns != 0 ? range->cut_ns : cut_ns;
    }
    if (source->has_step && source->step_cut_ns == 0) {
        source->step_cut_ns = cut_ns;
    }
    source->last_step_end_ns = 0;
}

GPROF_DECODE(step_begin)
{
    abandon_step(decoder, source);
    source->has_step = true;
    source->step = wire->step - 1;
    source->step_kind = wire->kind;
    source->step_start_ns = decoder->now_ns;
    if (wire->resumes != 0) {
        gprof_suspended_take_step(decoder, source, wire->resumes);
    }
}

GPROF_DECODE(step_end)
{
    const bool is_open = source->has_step && source->step == wire->step - 1;
    if (wire->suspends != 0) {
        if (is_open && gprof_suspended_keep_step(decoder, source, wire->suspends)) {
            remove_step(source);
        }
    } else if (is_open) {
        emit_step(decoder, source, source->step, source->step_kind, source->step_start_ns,
                  (uint32_t)wire->flags & GPROF_FLAG_CUT);
    } else if (decoder->resumed) {
        /* The slow step that set off a flight recorder can be longer than what that keeps. */
        abandon_step(decoder, source);
        emit_step(decoder, source, wire->step - 1, wire->kind,
                  gprof_decoder_start_ns(decoder, record, wire->ticks), GPROF_FLAG_CUT);
    }
}

GPROF_DECODE(step_late)
{
    abandon_step(decoder, source);
    emit_step(decoder, source, wire->step - 1, wire->kind,
              gprof_decoder_start_ns(decoder, record, wire->ticks), GPROF_FLAG_CUT);
}

static void close_span(gprof_decoder *decoder, gprof_open_span *span, const gprof_producer *source,
                       uint32_t flags)
{
    gprof_record *out = gprof_emit(decoder, NULL, GPROF_RECORD_SPAN);
    const char *name = gprof_batch_text(decoder, span->name);
    out->name = name ? name : "";
    out->flags = flags;
    out->tid = span->tid;
    out->start_ns = span->start_ns;
    if (!source && span->cut_ns != 0) {
        out->flags = GPROF_FLAG_CUT;
        out->end_ns = span->cut_ns;
    }
    out->end_ns = GPROF_MAX(out->end_ns, span->start_ns);
    out->step = span->step;
    out->range.id = ++decoder->last_range_id;
    out->range.end_tid = source ? source->tid : 0;
    gprof_map_remove(&decoder->spans, span);
    free(span->name);
    free(span);
}

void gprof_spans_abandon(gprof_decoder *decoder)
{
    GPROF_MAP_EACH (gprof_open_span, span, &decoder->spans) {
        close_span(decoder, span, NULL, GPROF_FLAG_UNFINISHED);
    }
}

void gprof_spans_suspend(gprof_decoder *decoder, uint64_t cut_ns)
{
    GPROF_MAP_EACH (gprof_open_span, span, &decoder->spans) {
        span->cut_ns = span->cut_ns != 0 ? span->cut_ns : cut_ns;
    }
}

GPROF_DECODE(span_begin)
{
    if (gprof_map_count(&decoder->spans) >= OPEN_SPAN_LIMIT) {
        gprof_decoder_note_gap(decoder, "too_many_spans",
                               "over 65536 spans were open at once, so the oldest were cut short");
        close_span(decoder, gprof_map_oldest(&decoder->spans), NULL, GPROF_FLAG_CUT);
    }
    gprof_open_span *span = gprof_decoder_alloc(decoder, sizeof *span);
    if (!span) {
        return;
    }
    span->token = wire->id;
    span->start_ns = decoder->now_ns;
    span->step = wire->step - 1;
    span->tid = source->tid;
    if (!GPROF_MAP_ADD(&decoder->spans, span, token)) {
        decoder->out_of_memory = true;
        free(span);
        return;
    }
    span->name = gprof_decoder_data_text(decoder, record);
}

GPROF_DECODE(span_end)
{
    gprof_open_span *span = GPROF_MAP_FIND(&decoder->spans, wire->id);
    if (span) {
        close_span(decoder, span, source, (uint32_t)wire->flags & GPROF_FLAG_CUT);
    }
}
