/* Hands out the records of a cut trace, which were decoded before they were stored. */
#include "reader/stored.h"

#include "reader/decoder/state.h"

/* A record that begins inside the block may be read to its end without a check. */
#define SLACK (9 * (64 + 3))

typedef struct gprof_stored {
    const uint8_t *at;
    const uint8_t *end;
    size_t pool_size;
    uint64_t last[GPROF_STORED_KINDS][64];
    struct {
        uint64_t offset;
        const gprof_path *path;
    } paths[1024];
    uint8_t pool[]; /* and then the records */
} gprof_stored;

bool gprof_stored_take(gprof_decoder *decoder, const uint8_t *bytes, size_t size)
{
    gprof_stored_block block;
    if (size < sizeof block) {
        return false;
    }
    memcpy(&block, bytes, sizeof block);
    size -= sizeof block;
    gprof_stored *self =
        block.pool_size <= size ? gprof_decoder_alloc(decoder, sizeof *self + size + SLACK) : NULL;
    if (!self) {
        return false;
    }
    memcpy(self->pool, bytes + sizeof block, size);
    self->pool_size = block.pool_size;
    self->at = self->pool + block.pool_size;
    self->end = self->pool + size;
    free(decoder->stored);
    decoder->stored = self;
    return true;
}

/* NULL unless the pool has so many bytes there. */
static const uint8_t *bytes_at(const gprof_stored *self, uint64_t offset, uint64_t size)
{
    return offset != 0 && offset < self->pool_size && size <= self->pool_size - offset
               ? self->pool + offset
               : NULL;
}

static const char *text_at(gprof_decoder *decoder, uint64_t offset)
{
    const gprof_stored *self = decoder->stored;
    const uint8_t *at = bytes_at(self, offset, 1);
    const char *text = at ? gprof_batch_unpack(decoder, &at, self->pool + self->pool_size) : NULL;
    return text || !at ? text : "";
}

static const gprof_path *path_at(gprof_decoder *decoder, uint64_t offset)
{
    gprof_stored *self = decoder->stored;
    const size_t slot = offset % GPROF_COUNT(self->paths);
    if (self->paths[slot].offset == offset) {
        return self->paths[slot].path;
    }
    gprof_stored_path links[GPROF_RANGE_DEPTH + 1];
    size_t count = 0;
    for (const uint8_t *at = bytes_at(self, offset, sizeof *links);
         at && count < GPROF_COUNT(links);
         at = bytes_at(self, links[count++].parent, sizeof *links)) {
        memcpy(&links[count], at, sizeof *links);
    }
    const gprof_path *path = NULL;
    while (count-- > 0) {
        const char *name = text_at(decoder, links[count].name);
        path = gprof_path_named(decoder, path, links[count].flags & GPROF_FLAG_CUT ? NULL : name,
                                text_at(decoder, links[count].detail));
    }
    self->paths[slot].offset = offset;
    return self->paths[slot].path = path;
}

static void restore_call(gprof_decoder *decoder, gprof_record_call *call, const uint64_t *words)
{
    const gprof_stored *self = decoder->stored;
    const size_t size = GPROF_MIN(call->word_count, GPROF_WIRE_WORDS) * sizeof(uint64_t);
    const uint8_t *from = bytes_at(self, words[GPROF_STORED_WORD(call.words)], size);
    call->words = from ? gprof_batch_copy(decoder, from, size) : NULL;
    call->word_count = call->words ? (uint32_t)(size / sizeof(uint64_t)) : 0;
    from = call->data_size <= GPROF_WIRE_DATA_MAX
               ? bytes_at(self, words[GPROF_STORED_WORD(call.data)], call->data_size)
               : NULL;
    call->data = from ? gprof_batch_copy(decoder, from, call->data_size) : NULL;
    call->data_size = call->data ? call->data_size : 0;
    call->function %= GPROF_FUNCTION_LIMIT;
}

static const char *or_unknown(const char *text)
{
    return text ? text : GPROF_UNKNOWN_NAME;
}

/* Makes true again what the decoder promises of any record, whatever the file holds. */
static void mend(gprof_record *out)
{
    out->name = out->name ? out->name : "";
    out->end_ns = GPROF_MAX(out->end_ns, out->start_ns);
    switch (out->kind) {
    case GPROF_RECORD_STEP:
    case GPROF_RECORD_RANGE:
    case GPROF_RECORD_SPAN:
        out->range.depth %= GPROF_RANGE_DEPTH;
        break;
    case GPROF_RECORD_KERNEL:
    case GPROF_RECORD_COPY:
    case GPROF_RECORD_COMMAND:
        out->command.weight = GPROF_MAX(out->command.weight, 1);
        out->command.shape.dimensions = GPROF_MIN(out->command.shape.dimensions, 3);
        if (out->command.device != 0) {
            out->command.device_name = or_unknown(out->command.device_name);
        }
        break;
    case GPROF_RECORD_ALLOC:
    case GPROF_RECORD_FREE:
    case GPROF_RECORD_RESERVE:
    case GPROF_RECORD_RELEASE:
    case GPROF_RECORD_LEAK:
        out->memory.pool = out->memory.pool_id ? or_unknown(out->memory.pool) : out->memory.pool;
        break;
    case GPROF_RECORD_NOTE:
        out->detail = out->detail ? out->detail : "";
        break;
    default:
        break;
    }
}

static void emit(gprof_decoder *decoder, uint32_t kind, const uint64_t *words)
{
    gprof_record *out = gprof_emit(decoder, NULL, kind);
    memcpy(out, words, sizeof *out);
    out->size = sizeof *out;
    out->kind = kind;
    out->tables = &decoder->tables;
    out->path = path_at(decoder, words[GPROF_STORED_WORD(path)]);
    for (uint64_t texts = gprof_stored_texts(kind); texts != 0; texts &= texts - 1) {
        const size_t word = (size_t)__builtin_ctzll(texts);
        const char *text = text_at(decoder, words[word]);
        memcpy((char *)out + word * sizeof(uint64_t), &text, sizeof text);
    }
    if (kind == GPROF_RECORD_API) {
        restore_call(decoder, &out->call, words);
    }
    mend(out);
    if (kind == GPROF_RECORD_KERNEL || kind == GPROF_RECORD_OVERFLOW || kind == GPROF_RECORD_DUMP ||
        kind == GPROF_RECORD_CHECK) {
        out->name = gprof_kernel_name(decoder, out->name);
    }
    decoder->now_ns = GPROF_MAX(decoder->now_ns, out->end_ns);
    if (kind == GPROF_RECORD_END) {
        out->end.gaps += decoder->end.gaps;
        out->end.complete &= decoder->end.gaps == 0;
        decoder->round.flags = GPROF_ROUND_LAST;
        decoder->stage = GPROF_STAGE_DONE;
    }
}

bool gprof_stored_emit_next(gprof_decoder *decoder)
{
    gprof_stored *self = decoder->stored;
    if (self->at >= self->end || decoder->stage == GPROF_STAGE_DONE) {
        return false;
    }
    uint64_t kind = 0;
    uint64_t mask = 0;
    self->at = gprof_get_varint(gprof_get_varint(self->at, &kind), &mask);
    uint64_t *words = self->last[kind % GPROF_STORED_KINDS];
    for (; mask != 0; mask &= mask - 1) {
        uint64_t difference = 0;
        self->at = gprof_get_varint(self->at, &difference);
        words[__builtin_ctzll(mask)] += gprof_unzigzag(difference);
    }
    /* The start block gives the `process` record, and a later version may add kinds. */
    if (self->at > self->end) {
        gprof_decoder_note_damage(decoder);
    } else if (kind != GPROF_RECORD_PROCESS && kind < GPROF_STORED_KINDS &&
               gprof_record_kind_name((uint32_t)kind)) {
        emit(decoder, (uint32_t)kind, words);
    }
    return true;
}
