/* Decodes driver calls, and gathers runs of polls into one record. */
#include "reader/decoder/state.h"

#include <stdlib.h>

#define OWN_WORDS (GPROF_WIRE_WORDS - GPROF_CALL_HEAD_WORDS)

typedef struct gprof_poll {
    uint32_t function;
    uint64_t start_ns; /* of the part that has not come out */
    uint64_t end_ns;
    uint64_t calls;
    uint64_t reported;
    uint64_t words[GPROF_WIRE_WORDS];
    size_t data_size;
    uint8_t data[];
} gprof_poll;

static const gprof_function_entry *definition_of(const gprof_decoder *decoder, uint32_t function)
{
    static const gprof_function_entry unknown = {0};
    const gprof_entry entry = decoder->functions[function];
    return entry != 0 ? gprof_decoder_known_entry(decoder, entry) : &unknown;
}

static gprof_record *emit_call(gprof_decoder *decoder, const gprof_producer *source,
                               uint32_t function, const uint64_t *words, const uint8_t *data,
                               size_t data_size)
{
    const gprof_function_entry *definition = definition_of(decoder, function);
    const gprof_wire_call *head = (const gprof_wire_call *)words;
    gprof_record *out = gprof_emit(decoder, source, GPROF_RECORD_API);
    out->flags = head->outcome & 1 ? GPROF_FLAG_FAILED : 0;
    out->name = gprof_decoder_name(decoder, definition->name);
    out->backend = gprof_decoder_optional(decoder, definition->backend);
    gprof_decoder_place(decoder, source, head->op, out);
    out->step = (head->context >> 3) - 1;
    out->phase = head->context & 7;
    out->correlation = head->correlation;
    out->stack = head->outcome >> 33;

    gprof_record_call *call = &out->call;
    call->status = (int32_t)(uint32_t)(head->outcome >> 1);
    call->function = function;
    call->traits = definition->traits;
    call->definition = decoder->functions[function];
    call->words = gprof_batch_copy(decoder, head + 1, OWN_WORDS * sizeof *words);
    call->word_count = call->words ? OWN_WORDS : 0;
    call->data = gprof_batch_copy(decoder, data, data_size);
    call->data_size = call->data ? data_size : 0;
    return out;
}

void gprof_decode_call(gprof_decoder *decoder, gprof_producer *source,
                       const gprof_wire_record *record)
{
    const uint32_t function = record->kind - GPROF_KIND_FIRST_CALL;
    const uint64_t start_ns = gprof_decoder_start_ns(decoder, record, record->words[0]);
    if (!(definition_of(decoder, function)->traits & GPROF_CALL_POLLS)) {
        emit_call(decoder, source, function, record->words, record->data, record->data_size)
            ->start_ns = start_ns;
        return;
    }
    gprof_poll *poll = gprof_decoder_alloc(decoder, sizeof *poll + record->data_size);
    if (poll) {
        poll->function = function;
        poll->start_ns = start_ns;
        poll->end_ns = decoder->now_ns;
        poll->calls = 1;
        poll->data_size = record->data_size;
        memcpy(poll->words, record->words, sizeof poll->words);
        memcpy(poll->data, record->data, record->data_size);
        source->poll = poll;
    }
}

GPROF_DECODE(repeat)
{
    gprof_poll *poll = source->poll;
    if (poll && wire->count >= poll->calls) {
        poll->calls = wire->count + 1;
        poll->end_ns = GPROF_MAX(poll->end_ns, decoder->now_ns);
    }
}

void gprof_poll_report(gprof_decoder *decoder, gprof_producer *source, uint64_t before_ns)
{
    gprof_poll *poll = source->poll;
    if (!poll || poll->calls == poll->reported || poll->end_ns > before_ns) {
        return;
    }
    gprof_record *out =
        emit_call(decoder, source, poll->function, poll->words, poll->data, poll->data_size);
    out->start_ns = poll->start_ns;
    out->end_ns = poll->end_ns;
    out->count = poll->calls - poll->reported;
    poll->start_ns = poll->end_ns;
    poll->reported = poll->calls;
}

void gprof_poll_end(gprof_decoder *decoder, gprof_producer *source)
{
    gprof_poll_report(decoder, source, UINT64_MAX);
    free(source->poll);
    source->poll = NULL;
}
