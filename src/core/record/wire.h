/* Records as they lie in the rings and in a trace. docs/trace-format.md describes the bytes.
 *
 * Every record is a kind, a time, up to GPROF_WIRE_WORDS numbers and optional data. Only the
 * numbers that differ from the last record of that kind are stored, so list those that change most
 * first. */
#ifndef GPROF_CORE_RECORD_WIRE_H
#define GPROF_CORE_RECORD_WIRE_H

#include "core/base/common.h"

#include <gprof/record.h>
#include <string.h>

#define GPROF_WIRE_WORDS 32
#define GPROF_WIRE_DATA_MAX 8192
#define GPROF_FUNCTION_LIMIT 8192

/* What the loss of a record costs, so that written + lost = issued in the records that users see.
 */
typedef enum gprof_wire_role {
    GPROF_ROLE_RECORD,
    GPROF_ROLE_ENDING,     /* part of a record, which comes out all the same */
    GPROF_ROLE_BOOKKEEPING /* a trace that holds nothing else is not worth keeping */
} gprof_wire_role;

/* X(kind, role, fields). Append kinds, and append fields to a kind: never reorder either.
 * `step` is the step plus one, `op`, `name` and `kind` are entries, and `ticks` is a duration.
 * An end that `suspends` under some id is undone by the beginning that `resumes` that id. */
#define GPROF_WIRE_KINDS(X)                                                                        \
    X(thread, BOOKKEEPING, unused) /* data: its name */                                            \
    X(thread_end, BOOKKEEPING, unused)                                                             \
    X(switches, BOOKKEEPING, profiling, dump)                                                      \
    X(local_name, ENDING, depth) /* data: a range's name that the registry had no room for */      \
    X(repeat, ENDING, count)     /* so many calls since the last were the same as it */            \
    X(step_begin, RECORD, step, kind, resumes)                                                     \
    X(step_end, ENDING, step, ticks, flags, kind, suspends)                                        \
    X(step_late, RECORD, step, ticks, kind) /* began while off */                                  \
    X(range_begin, RECORD, name, depth, step, phase, flops, bytes, flags,                          \
      resumes)                          /* data: detail */                                         \
    X(range_enter, RECORD, name, depth) /* see gprof_wire_is_brief() */                            \
    X(range_leave, ENDING, depth)                                                                  \
    X(range_end, ENDING, depth, flags, suspends)                                                   \
    X(range_late, RECORD, name, depth, step, phase, ticks, flags) /* began while off */            \
    X(span_begin, RECORD, id, step)                               /* data: name */                 \
    X(span_end, ENDING, id, flags)                                                                 \
    X(mark, RECORD, op, step) /* data: name, NUL, detail */                                        \
    X(submit, RECORD, correlation, sequence, command, op, bytes, flags, step, queue, phase,        \
      direction, weight, device, context, parent)                                                  \
    X(shape, ENDING, correlation, global0, local0, global1, local1, global2, local2, dimensions,   \
      local_bytes, private_bytes, offset0, offset1, offset2)                                       \
    X(refused, ENDING, correlation) /* the driver did not take it */                               \
    X(complete, ENDING, correlation, queued_ns, to_submitted, to_start, to_end, error_ns, flags,   \
      status, host_cost_ns, device_cost_ns)                                                        \
    X(retire, ENDING, sequence, queue)                                                             \
    X(stall, RECORD, ticks, name, cause, op, step, queue, correlation, phase, backend, own_ns,     \
      status) /* data: a failed build's log */                                                     \
    X(device, RECORD, device)                                                                      \
    X(alloc, RECORD, address, offset, bytes, name, op, step, pool, phase, flags, backend, device,  \
      context, stack, space) /* data: a name that the registry had no room for */                  \
    X(free, RECORD, address, offset, bytes, op, step, pool, phase, backend, space)                 \
    X(reserve, RECORD, address, bytes, op, step, pool)                                             \
    X(release, RECORD, address, op, step, pool)                                                    \
    X(pool_reset, RECORD, op, step, pool)                                                          \
    X(object, RECORD, id, handle, flags, type, name, parent, op, step, backend, device, stack)     \
    X(counter, RECORD, counter, value, step)                                                       \
    X(fault, RECORD, name, status, address, queue, correlation, backend) /* data: detail */        \
    X(overflow, RECORD, name, correlation, step, count, index, verdict, values, chain,             \
      unchecked)                                    /* data: op, detail, path, ranges, evidence */ \
    X(dump, RECORD, name, correlation, step, bytes) /* data: op, detail, path */                   \
    X(registers, ENDING, correlation, vector, scalar, vector_spills, scalar_spills)                \
    X(kept, ENDING, address) /* a runtime keeps this allocation for itself, so it is no leak */    \
    X(capture, ENDING, id, depth) /* the range at this depth was captured as a context */          \
    X(adopt, ENDING, id, name, depth, path)   /* a range_end at this depth ends it */              \
    X(origin, ENDING, correlation, tid, path) /* it was issued elsewhere, or earlier */            \
    X(ended, ENDING, first, more, queue)      /* these overtook an earlier command */              \
    X(command_name, ENDING, correlation, kernel_id, backend, type) /* data: its name */            \
    X(check, RECORD, correlation, name, verdict, unchecked, step, count, index, values,            \
      chain)                      /* data: as an overflow's, if there were bad values */           \
    X(driver_loss, RECORD, count) /* a driver dropped so many records of its own */

/* Kind `gprof_kind_submit` has the fields of `gprof_wire_submit`, and so on. */
typedef enum gprof_wire_kind {
#define GPROF_WIRE_CONSTANT(kind, role, ...) gprof_kind_##kind,
    GPROF_WIRE_KINDS(GPROF_WIRE_CONSTANT)
#undef GPROF_WIRE_CONSTANT
    GPROF_KIND_COUNT,
    GPROF_KIND_FIRST_CALL = 48 /* plus the function's number */
} gprof_wire_kind;

#define GPROF_WIRE_STRUCT(kind, role, ...) \
    typedef struct gprof_wire_##kind {     \
        uint64_t __VA_ARGS__;              \
    } gprof_wire_##kind;
GPROF_WIRE_KINDS(GPROF_WIRE_STRUCT)
#undef GPROF_WIRE_STRUCT

/* Whether the driver said how many registers a launch's kernel has. */
GPROF_INLINE bool gprof_shape_has_registers(const gprof_launch_shape *shape)
{
    return (shape->vector_registers | shape->scalar_registers) != 0;
}

/* The first words of a call, whose time is its end. The function's own words follow. */
typedef struct gprof_wire_call {
    uint64_t ticks;
    uint64_t correlation;
    uint64_t op;
    uint64_t context; /* from gprof_call_context() */
    uint64_t outcome; /* from gprof_call_outcome() */
} gprof_wire_call;

#define GPROF_CALL_HEAD_WORDS (sizeof(gprof_wire_call) / sizeof(uint64_t))

/* Rarely changing values share a word, which saves the hot path a comparison each. */
GPROF_INLINE uint64_t gprof_call_context(uint64_t step, uint32_t phase)
{
    return (step + 1) << 3 | phase;
}

GPROF_INLINE uint64_t gprof_call_outcome(int32_t status, bool failed, uint32_t stack)
{
    return (uint64_t)stack << 33 | (uint64_t)(uint32_t)status << 1 | failed;
}

/* The last words of each kind. Functions share slots: a clash only costs bytes. */
#define GPROF_DELTA_CALL_SLOTS 32

typedef struct gprof_delta_base {
    uint64_t ticks;
    bool written_kinds[GPROF_KIND_FIRST_CALL]; /* the slots that a writer has used */
    bool written_calls[GPROF_DELTA_CALL_SLOTS];
    uint64_t kinds[GPROF_KIND_FIRST_CALL][16];
    uint64_t calls[GPROF_DELTA_CALL_SLOTS][GPROF_WIRE_WORDS];
} gprof_delta_base;

GPROF_INLINE uint64_t *gprof_delta_base_slot(gprof_delta_base *base, uint32_t kind)
{
    if (kind < GPROF_KIND_FIRST_CALL) {
        return base->kinds[kind];
    }
    return base->calls[kind % GPROF_DELTA_CALL_SLOTS];
}

GPROF_INLINE uint64_t *gprof_delta_base_slot_to_write(gprof_delta_base *base, uint64_t kind)
{
    if (kind < GPROF_KIND_FIRST_CALL) {
        base->written_kinds[kind] = true;
        return base->kinds[kind];
    }
    base->written_calls[kind % GPROF_DELTA_CALL_SLOTS] = true;
    return base->calls[kind % GPROF_DELTA_CALL_SLOTS];
}

/* For a writer's next page. It clears only the used slots, since all of them together would push a
 * good part of the host's data out of the processor's first cache. */
void gprof_delta_base_restart(gprof_delta_base *base);

/* Has the compiler work a value out once, where it would do so again at each use. */
#define GPROF_KEEP_IN_REGISTER(value) __asm__("" : "+r"(value))

/* Has the compiler forget what it has read, so that it changes a word where it lies, in one
 * instruction, and need not keep a register for the old value. */
#define GPROF_READ_AFRESH atomic_signal_fence(memory_order_seq_cst)

/* The most that a record without data can take, with the 8 bytes that a store may run over. */
#define GPROF_WIRE_RECORD_MAX (9 * (GPROF_WIRE_WORDS + 5))

/* A varint's first byte's trailing zeros count the bytes after it, so that neither end loops. This
 * writes one that is not 0, in the same steps whether it is short or long. */
GPROF_INLINE uint8_t *gprof_put_nonzero(uint8_t *at, uint64_t value)
{
    const uint64_t top_bit = 63u ^ (unsigned)__builtin_clzll(value);
    if (GPROF_UNLIKELY(top_bit >= 56)) {
        *at = 0;
        memcpy(at + 1, &value, sizeof value);
        return at + 9;
    }
    const uint64_t more = (9 * top_bit + 9) >> 6; /* divides by 7 */
    const uint64_t coded = (2 * value + 1) << more;
    memcpy(at, &coded, sizeof coded);
    return at + more + 1;
}

GPROF_INLINE uint8_t *gprof_put_varint(uint8_t *at, uint64_t value)
{
    if (GPROF_LIKELY(value < 128)) {
        *at = (uint8_t)(value << 1 | 1);
        return at + 1;
    }
    return gprof_put_nonzero(at, value);
}

/* May read 9 bytes whatever the value, so buffers carry that much slack. */
GPROF_INLINE const uint8_t *gprof_get_varint(const uint8_t *at, uint64_t *value)
{
    static const uint64_t masks[] = {0x7f,        0x3fff,        0x1fffff,        0xfffffff,
                                     0x7ffffffff, 0x3ffffffffff, 0x1ffffffffffff, 0xffffffffffffff};
    uint64_t coded;
    memcpy(&coded, at, sizeof coded);
    if (GPROF_UNLIKELY((uint8_t)coded == 0)) {
        memcpy(value, at + 1, sizeof *value);
        return at + 9;
    }
    const unsigned more = (unsigned)__builtin_ctzll(coded);
    *value = coded >> 1 >> more & masks[more];
    return at + more + 1;
}

GPROF_INLINE uint64_t gprof_zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

GPROF_INLINE uint64_t gprof_unzigzag(uint64_t coded)
{
    return coded >> 1 ^ (0 - (coded & 1));
}

/* A record's mask while its numbers are being written. Its width follows from how many there are,
 * so the differences are written in the same pass. */
typedef struct gprof_wire_mask {
    uint8_t *at;
    unsigned bytes;
    uint64_t coded; /* as a varint of so many bytes */
} gprof_wire_mask;

GPROF_INLINE gprof_wire_mask gprof_mask_begin(uint8_t *at, unsigned count, uint64_t bits)
{
    const unsigned bytes = count / 7 + 1;
    return (gprof_wire_mask){at, bytes, (bits << 1 | 1) << (bytes - 1)};
}

GPROF_INLINE void gprof_mask_end(const gprof_wire_mask *mask)
{
    if (__builtin_constant_p(mask->bytes)) {
        memcpy(mask->at, &mask->coded, mask->bytes);
        return;
    }
    for (unsigned i = 0; i < mask->bytes; i++) {
        mask->at[i] = (uint8_t)(mask->coded >> 8 * i);
    }
}

/* Notes that the number at this index is now `word`, and gives the difference to write. */
GPROF_INLINE uint64_t gprof_note_change(gprof_wire_mask *mask, uint64_t *last, unsigned index,
                                        uint64_t word)
{
    /* Reading the last number again here lets the caller's comparison be one instruction. */
    const uint64_t difference = word - *(volatile uint64_t *)&last[index];
    last[index] = word;
    mask->coded |= UINT64_C(2) << mask->bytes << index;
    return gprof_zigzag(difference);
}

/* Writes a record up to its data: kind, time, a mask of what changed, and the differences. */
GPROF_INLINE uint8_t *gprof_wire_encode(uint8_t *restrict at, gprof_delta_base *restrict base,
                                        uint32_t kind, uint64_t ticks,
                                        const uint64_t *restrict words, unsigned count,
                                        bool has_data)
{
    at = gprof_put_varint(at, kind);
    at = gprof_put_varint(at, gprof_zigzag(ticks - base->ticks));
    base->ticks = ticks;
    gprof_wire_mask mask = gprof_mask_begin(at, count, has_data);
    at += mask.bytes;
    uint64_t *restrict last = gprof_delta_base_slot_to_write(base, kind);
#pragma GCC unroll 16
    for (unsigned i = 0; i < count; i++) {
        if (words[i] != last[i]) {
            at = gprof_put_varint(at, gprof_note_change(&mask, last, i, words[i]));
        }
    }
    gprof_mask_end(&mask);
    return at;
}

/* Brief records are the commonest ranges in a fixed layout, which takes no branch to write. Their
 * numbers are coded against 0, and a range_enter has the step and phase of its page's last
 * range_begin. Their varints are wider than they need be, which any reader takes. */
GPROF_INLINE bool gprof_wire_is_brief(uint64_t kind)
{
    return kind == gprof_kind_range_enter || kind == gprof_kind_range_leave;
}

#define GPROF_BRIEF_TICKS ((uint64_t)1 << 20)
#define GPROF_BRIEF_DEPTH 64

/* A number that is not negative, as a varint of so many bytes. */
GPROF_INLINE uint64_t gprof_wide_varint(uint64_t value, unsigned bytes)
{
    return (value << (bytes + 1)) + (UINT64_C(1) << (bytes - 1));
}

/* The first 8 bytes of a brief record whose numbers are all 0: its kind, a time of 3 bytes, a mask
 * of `count` numbers, and the first of those. */
GPROF_INLINE uint64_t gprof_brief_frame(gprof_wire_kind kind, unsigned count, unsigned first_bytes)
{
    const uint64_t mask = (UINT64_C(2) << count) - 2;
    return (2 * (uint64_t)kind + 1) + (gprof_wide_varint(0, 3) << 8) + ((2 * mask + 1) << 32) +
           (gprof_wide_varint(0, first_bytes) << 40);
}

#define GPROF_ENTER_FRAME gprof_brief_frame(gprof_kind_range_enter, 2, 3)
#define GPROF_LEAVE_FRAME gprof_brief_frame(gprof_kind_range_leave, 1, 1)

/* Each has its depth in its last byte. */
#define GPROF_ENTER_BYTES 9
#define GPROF_LEAVE_BYTES 6

/* The bits at which the numbers go into those. */
enum {
    GPROF_BRIEF_TIME_AT = 12,
    GPROF_ENTER_NAME_AT = 44,
    GPROF_LEAVE_DEPTH_AT = 42
};

/* The two records of one depth, with no time and no name. A writer works these out beforehand. */
typedef struct gprof_brief_forms {
    uint64_t enter; /* the 8 bytes after its kind */
    uint64_t leave;
} gprof_brief_forms;

GPROF_INLINE gprof_brief_forms gprof_brief_forms_at(uint64_t depth)
{
    return (gprof_brief_forms){GPROF_ENTER_FRAME >> 8 | gprof_wide_varint(depth, 1) << 56,
                               GPROF_LEAVE_FRAME + (depth << GPROF_LEAVE_DEPTH_AT)};
}

GPROF_INLINE uint8_t *gprof_wire_enter(uint8_t *at, const gprof_brief_forms *forms,
                                       uint64_t elapsed, uint64_t name)
{
    const uint64_t numbers = (name << (GPROF_ENTER_NAME_AT - GPROF_BRIEF_TIME_AT)) + elapsed;
    const uint64_t coded = forms->enter + (numbers << (GPROF_BRIEF_TIME_AT - 8));
    at[0] = (uint8_t)GPROF_ENTER_FRAME;
    memcpy(at + 1, &coded, sizeof coded);
    return at + GPROF_ENTER_BYTES;
}

GPROF_INLINE uint8_t *gprof_wire_leave(uint8_t *at, const gprof_brief_forms *forms,
                                       uint64_t elapsed)
{
    const uint64_t coded = forms->leave + (elapsed << GPROF_BRIEF_TIME_AT);
    memcpy(at, &coded, sizeof coded);
    return at + GPROF_LEAVE_BYTES;
}

GPROF_INLINE uint64_t gprof_brief_elapsed(const uint8_t *at)
{
    uint32_t coded;
    memcpy(&coded, at, sizeof coded);
    return coded >> GPROF_BRIEF_TIME_AT;
}

typedef struct gprof_brief {
    bool enters;
    uint64_t elapsed;
    uint64_t name;
    uint64_t depth;
} gprof_brief;

/* Returns the next record's start, or NULL unless one of those two wrote this. May read 9 bytes. */
GPROF_INLINE const uint8_t *gprof_wire_read_brief(const uint8_t *at, gprof_brief *brief)
{
    const uint64_t time_bits = (GPROF_BRIEF_TICKS - 1) << GPROF_BRIEF_TIME_AT;
    const uint64_t enter_bits = (UINT64_C(1) << GPROF_ENTER_NAME_AT) - 1 - time_bits;
    const uint64_t leave_bits = (UINT64_C(1) << GPROF_LEAVE_DEPTH_AT) - 1 - time_bits;
    uint64_t coded;
    memcpy(&coded, at, sizeof coded);
    const uint64_t elapsed = gprof_brief_elapsed(at);
    if ((coded & enter_bits) == GPROF_ENTER_FRAME && at[8] % 4 == 1) {
        *brief = (gprof_brief){true, elapsed, coded >> GPROF_ENTER_NAME_AT, at[8] / 4};
        return at + GPROF_ENTER_BYTES;
    }
    if ((coded & leave_bits) == GPROF_LEAVE_FRAME) {
        *brief = (gprof_brief){false, elapsed, 0, at[5] / 4};
        return at + GPROF_LEAVE_BYTES;
    }
    return NULL;
}

/* One decoded record. `words` points into the delta base. */
typedef struct gprof_wire_record {
    uint32_t kind;
    uint32_t data_size;
    uint64_t ticks;
    const uint64_t *words;
    const uint8_t *data;
} gprof_wire_record;

/* Returns the next record's start, or NULL if the bytes are damaged. It may read up to
 * GPROF_WIRE_RECORD_MAX bytes past `end`. */
const uint8_t *gprof_wire_decode(const uint8_t *at, const uint8_t *end, gprof_delta_base *base,
                                 gprof_wire_record *record);

/* As that, but it only moves the time on. NULL also if the record is no call. */
const uint8_t *gprof_wire_skip_call(const uint8_t *at, const uint8_t *end, uint64_t *ticks);

gprof_wire_role gprof_wire_role_of(uint32_t kind);

/* Adds the number of records of each role in some whole records to `counts`. */
void gprof_wire_count(const uint8_t *at, const uint8_t *end, uint64_t counts[3]);

/* The table above as text, a kind a line, for a trace's header. */
extern const char gprof_wire_table[];

#endif
