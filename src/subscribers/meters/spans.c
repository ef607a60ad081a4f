#include "subscribers/meters/spans.h"

#include "core/base/clock.h"
#include "core/base/text.h"

#include <string.h>

#define NAMES (GPROF_SPAN_METERS - 1)
#define OPEN_LIMIT 32768
#define PROBES 8
#define CHANGING UINT64_MAX

/* Later names get a meter only at their second use, so that unique ones cannot take them all. */
#define NAMES_AT_FIRST_USE 16

typedef struct open_span {
    _Atomic uint64_t id; /* 0 while it is free */
    uint64_t ticks;
    uint32_t meter;
} open_span;

gprof_meter gprof_span_meters[GPROF_SPAN_METERS];
_Atomic uint64_t gprof_spans_forgotten;

static _Atomic uint64_t hashes[NAMES];
static _Atomic uint64_t seen_once[1024];
static open_span open_spans[OPEN_LIMIT];

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/* Puts "#" for each number that is a word by itself, as in "request 17" but not in "fp16". */
static size_t fold_numbers(char to[GPROF_METER_NAME_BYTES], const char *name)
{
    const size_t length = gprof_text_length(name, GPROF_METER_NAME_BYTES - 1);
    size_t size = 0;
    for (size_t at = 0; at < length;) {
        size_t end = at;
        bool is_number = true;
        for (; end < length && (is_digit(name[end]) || is_letter(name[end])); end++) {
            is_number = is_number && is_digit(name[end]);
        }
        if (end > at && is_number) {
            to[size++] = '#';
        } else {
            end = GPROF_MAX(end, at + 1);
            memcpy(to + size, name + at, end - at);
            size += end - at;
        }
        at = end;
    }
    to[size] = '\0';
    return size;
}

static uint32_t meter_of(const char *name)
{
    char text[GPROF_METER_NAME_BYTES];
    const size_t size = fold_numbers(text, name && *name ? name : "(unnamed)");
    const uint64_t hash = gprof_hash(text, size, 0) | 1;
    for (uint32_t index = 0; index < NAMES; index++) {
        uint64_t held = GPROF_LOAD(hashes[index]);
        if (held == 0) {
            _Atomic uint64_t *seen = &seen_once[(hash >> 32) % GPROF_COUNT(seen_once)];
            if (index >= NAMES_AT_FIRST_USE && atomic_exchange(seen, hash) != hash) {
                break;
            }
            if (atomic_compare_exchange_strong(&hashes[index], &held, hash)) {
                memcpy(gprof_span_meters[index].name, text, size + 1);
                gprof_span_meters[index].is_named = true;
                return index;
            }
        }
        if (held == hash) {
            return index;
        }
    }
    return NAMES;
}

/* The places lie far apart, since spans that stay open tend to have neighbouring ids. */
static open_span *place_for(uint64_t id, size_t probe)
{
    return &open_spans[(id + probe * (OPEN_LIMIT / PROBES)) % OPEN_LIMIT];
}

/* With no free place, the oldest gives way, since a host may never end some of its spans. */
void gprof_meter_span_begins(uint64_t id, const char *name)
{
    gprof_meters_note_work();
    const uint32_t meter = meter_of(name);
    for (size_t tries = 0; tries < PROBES; tries++) {
        open_span *place = place_for(id, 0);
        uint64_t oldest = GPROF_LOAD(place->id);
        for (size_t probe = 1; probe < PROBES && oldest != 0; probe++) {
            open_span *other = place_for(id, probe);
            const uint64_t held = GPROF_LOAD(other->id);
            if (held < oldest) {
                oldest = held;
                place = other;
            }
        }
        if (oldest != CHANGING && atomic_compare_exchange_strong(&place->id, &oldest, CHANGING)) {
            place->meter = meter;
            place->ticks = gprof_ticks();
            place->id = id;
            if (oldest != 0) {
                gprof_spans_forgotten++;
            }
            return;
        }
    }
    gprof_spans_forgotten++;
}

void gprof_meter_span_ended(uint64_t id)
{
    for (size_t probe = 0; probe < PROBES && id != 0; probe++) {
        open_span *place = place_for(id, probe);
        uint64_t held = id;
        if (atomic_compare_exchange_strong(&place->id, &held, CHANGING)) {
            const uint64_t now = gprof_ticks_in_order();
            gprof_meter_add(&gprof_span_meters[place->meter],
                            gprof_ticks_between_ns(GPROF_MIN(place->ticks, now), now));
            place->id = 0;
            return;
        }
    }
}

/* The parent's open spans are the parent's to count. */
void gprof_span_meters_forked(void)
{
    if (hashes[0] != 0) {
        memset(gprof_span_meters, 0, sizeof gprof_span_meters);
        memset((void *)hashes, 0, sizeof hashes);
        memset(open_spans, 0, sizeof open_spans);
        gprof_spans_forgotten = 0;
    }
}
