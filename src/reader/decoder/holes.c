/* A flight recorder pauses, and resumes from the oldest time that it still has. What is open stays
 * open over the pause, so that nothing comes out twice. If time is missing in between, that is a
 * hole: a note says when it was, and what may have ended inside it is cut at its start. */
#include "reader/decoder/state.h"

static uint64_t last_written_ns(const gprof_decoder *decoder)
{
    return GPROF_MAX(decoder->paused_at.ns, decoder->start.anchor.ns);
}

static void suspend_open_work(gprof_decoder *decoder)
{
    const uint64_t cut_ns = last_written_ns(decoder);
    GPROF_MAP_EACH (gprof_producer, source, &decoder->producers.all) {
        gprof_poll_end(decoder, source);
        gprof_ranges_suspend(source, cut_ns);
    }
    gprof_spans_suspend(decoder, cut_ns);

    /* The ends of these commands were not lost, but left out on purpose. */
    const uint64_t untimed = decoder->commands.untimed;
    gprof_commands_abandon(decoder, GPROF_FLAG_CUT);
    decoder->commands.untimed = untimed;
}

/* False if nothing is missing before the horizon. */
static bool take_hole(gprof_decoder *decoder, gprof_anchor horizon)
{
    decoder->is_paused = false;
    if (horizon.ticks <= GPROF_MAX(decoder->paused_at.ticks, decoder->start.anchor.ticks)) {
        return false;
    }
    suspend_open_work(decoder);
    gprof_record *note = gprof_emit(decoder, NULL, GPROF_RECORD_NOTE);
    note->name = "not_written";
    note->detail = "the time between a flight recorder's windows was not written, and is left out";
    note->start_ns = last_written_ns(decoder);
    note->end_ns = GPROF_MAX(horizon.ns, note->start_ns + 1);
    decoder->hole_end_ns = note->end_ns;
    gprof_decoder_note_gap(
        decoder, "memory_partial",
        "what was allocated and freed again between triggers is not in the trace");
    return true;
}

void gprof_holes_pause(gprof_decoder *decoder)
{
    decoder->is_paused = true;
    decoder->paused_at = decoder->round.anchor;
    /* What is freed while the flight recorder holds its pages is no leak. */
    gprof_memory_forget(decoder);
}

void gprof_holes_resume(gprof_decoder *decoder)
{
    decoder->resumed = true;
    decoder->ignore_before_ticks = decoder->round.anchor.ticks;
    if (take_hole(decoder, decoder->round.anchor)) {
        /* The carry that follows has what began in the hole, so missing pages end nothing. */
        GPROF_MAP_EACH (gprof_producer, source, &decoder->producers.all) {
            source->is_carried = true;
        }
    }
}

void gprof_holes_recover(gprof_decoder *decoder, uint64_t horizon_ticks)
{
    const uint64_t ns =
        horizon_ticks != 0 ? gprof_timebase_ns(&decoder->timebase, horizon_ticks) : 0;
    decoder->resumed |= take_hole(decoder, (gprof_anchor){horizon_ticks, ns});
}

void gprof_holes_end(gprof_decoder *decoder)
{
    if (decoder->is_paused) {
        /* The few records that came in as the writing stopped begin things that never end here. */
        decoder->ignore_before_ticks = UINT64_MAX;
        suspend_open_work(decoder);
    }
}
