/* Joins frees to allocations, keeps the running totals, and finds what is left at the end. */
#include "core/record/ledger.h"
#include "reader/decoder/state.h"

#include <stdlib.h>
#include <utlist.h>

/* Past this many, allocations are still reported and counted, but their frees find no match. */
#define LIVE_LIMIT 524288

typedef struct gprof_allocation {
    gprof_placed at;
    uint64_t id;
    uint64_t bytes;
    uint64_t pool;
    uint64_t step;
    uint64_t context;
    uint64_t start_ns;
    uint64_t backing; /* of a pool's block: the id of the driver's allocation, if that is known */
    int64_t tensors;  /* of a pool's block: 0 only if it holds none, which spares a search */
    const char *op;
    char *owned_op;
    char *owned_name;
    const gprof_path *path;
    gprof_entry name;
    gprof_entry backend;
    gprof_entry device;
    gprof_entry stack;
    uint32_t flags;
    uint32_t tid;
    uint32_t phase;
    bool is_kept;                  /* by a runtime, for itself */
    struct gprof_allocation *prev; /* in the ready list */
    struct gprof_allocation *next;
} gprof_allocation;

/* A pool, or the drivers together as pool 0. */
typedef struct gprof_pool_account {
    gprof_map_link link;
    uint64_t pool;
    uint64_t used_bytes;
    uint64_t reserved_bytes;
    uint64_t unfollowed_bytes; /* in use, by allocations past the limit */
    gprof_placed *live;
} gprof_pool_account;

static gprof_pool_account *find_or_add_account(gprof_decoder *decoder, uint64_t pool)
{
    gprof_memory *memory = &decoder->memory;
    gprof_pool_account *account = GPROF_MAP_FIND(&memory->accounts, pool);
    if (account) {
        return account;
    }
    account = gprof_decoder_alloc(decoder, sizeof *account);
    if (account) {
        account->pool = pool;
    }
    if (account && !GPROF_MAP_ADD(&memory->accounts, account, pool)) {
        decoder->out_of_memory = true;
        free(account);
        return NULL;
    }
    return account;
}

GPROF_INLINE gprof_pool_account *account_of(gprof_decoder *decoder, uint64_t pool)
{
    gprof_memory *memory = &decoder->memory;
    if (!memory->last_account || memory->last_account->pool != pool) {
        memory->last_account = find_or_add_account(decoder, pool);
    }
    return memory->last_account;
}

/* An empty account is freed, since a host may make any number of pools. */
static void drop_if_empty(gprof_decoder *decoder, gprof_pool_account *account)
{
    if (!account->live && account->used_bytes == 0 && account->reserved_bytes == 0) {
        gprof_map_remove(&decoder->memory.accounts, account);
        decoder->memory.last_account = NULL;
        free(account);
    }
}

static void discard(gprof_decoder *decoder, gprof_allocation *allocation)
{
    decoder->memory.live_count--;
    gprof_free_owned(allocation->owned_op);
    gprof_free_owned(allocation->owned_name);
    LL_PREPEND(decoder->memory.unused, allocation);
}

GPROF_INLINE bool remember(gprof_decoder *decoder, gprof_placed **list,
                           gprof_allocation *allocation)
{
    if (decoder->memory.live_count > LIVE_LIMIT) {
        gprof_decoder_note_gap(
            decoder, "memory_partial",
            "over 524288 allocations were live at once, so not all were followed");
    } else if (gprof_places_add(&decoder->memory.places, list, &allocation->at)) {
        return true;
    }
    discard(decoder, allocation);
    return false;
}

/* It is made now, by this thread, and the rest is zero. */
GPROF_INLINE gprof_allocation *new_allocation(gprof_decoder *decoder, const gprof_producer *source,
                                              uint64_t op)
{
    gprof_allocation *allocation = decoder->memory.unused;
    if (allocation) {
        decoder->memory.unused = allocation->next;
    } else {
        allocation = gprof_decoder_alloc(decoder, sizeof *allocation);
    }
    if (allocation) {
        gprof_zero(&allocation->id, sizeof *allocation - offsetof(gprof_allocation, id));
        allocation->id = ++decoder->memory.last_id;
        allocation->start_ns = decoder->now_ns;
        allocation->tid = source->tid;
        allocation->op = gprof_decoder_keep_op(decoder, source, op, &allocation->owned_op);
        allocation->path = gprof_path_of_op(decoder, source, op);
        decoder->memory.live_count++;
    }
    return allocation;
}

/* The record has the allocation's own op, step and thread until the caller sets others. */
static gprof_record *emit_memory(gprof_decoder *decoder, gprof_record_kind kind,
                                 const gprof_allocation *allocation, uint64_t live_bytes)
{
    const gprof_device_entry *device = gprof_decoder_device(decoder, allocation->device);
    const char *name =
        allocation->owned_name ? gprof_batch_text(decoder, allocation->owned_name) : NULL;
    name = name ? name : gprof_decoder_optional(decoder, allocation->name);
    const char *op =
        allocation->owned_op ? gprof_batch_text(decoder, allocation->op) : allocation->op;
    const char *backend = gprof_decoder_optional(decoder, allocation->backend);
    const char *pool =
        allocation->pool ? gprof_decoder_name(decoder, (gprof_entry)allocation->pool) : NULL;
    gprof_record *out = gprof_emit(decoder, NULL, kind);
    out->flags = allocation->flags;
    out->phase = allocation->phase;
    out->tid = allocation->tid;
    out->step = allocation->step;
    out->bytes = allocation->bytes;
    out->name = name ? name : "";
    out->op = op;
    out->backend = backend;
    out->stack = allocation->stack;
    out->path = allocation->path;
    gprof_record_memory *memory = &out->memory;
    memory->id = allocation->id;
    memory->address = allocation->at.place.address;
    if (kind != GPROF_RECORD_RESERVE && kind != GPROF_RECORD_RELEASE) {
        memory->offset = allocation->at.place.offset;
    }
    memory->live_bytes = live_bytes;
    memory->pool_id = allocation->pool >> 32; /* its count, without its name */
    memory->pool = pool;
    memory->alloc_op = op;
    memory->alloc_step = allocation->step;
    memory->context = allocation->context;
    if (device) {
        memory->device = device->id;
        memory->device_name = gprof_decoder_name(decoder, device->name);
    }
    return out;
}

/* Where a free, release or reset was made. */
GPROF_INLINE void take_cause(gprof_decoder *decoder, const gprof_producer *source, uint64_t op,
                             uint64_t step, uint64_t phase)
{
    gprof_memory *memory = &decoder->memory;
    gprof_free_owned(memory->cause.owned_op);
    memory->cause.op = gprof_decoder_keep_op(decoder, source, op, &memory->cause.owned_op);
    memory->cause.path = gprof_path_of_op(decoder, source, op);
    memory->cause.step = step - 1;
    memory->cause.phase = (uint32_t)phase;
    memory->cause.tid = source->tid;
}

static void emit_ending(gprof_decoder *decoder, gprof_record_kind kind,
                        const gprof_allocation *allocation, uint64_t live_bytes)
{
    const gprof_memory *memory = &decoder->memory;
    gprof_record *out = emit_memory(decoder, kind, allocation, live_bytes);
    out->op =
        memory->cause.owned_op ? gprof_batch_text(decoder, memory->cause.op) : memory->cause.op;
    out->path = memory->cause.path;
    out->step = memory->cause.step;
    out->phase = memory->cause.phase;
    out->tid = memory->cause.tid;
}

static gprof_allocation *block_at(const gprof_memory *memory, uint64_t address, uint64_t slot)
{
    return gprof_places_find(&memory->places, &memory->reserved,
                             (gprof_block_place){.address = address, .offset = slot});
}

static gprof_allocation *block_of_pool(const gprof_memory *memory, uint64_t address, uint64_t pool)
{
    for (uint64_t slot = 0; slot <= memory->last_slot; slot++) {
        gprof_allocation *block = block_at(memory, address, slot);
        if (block && block->pool == pool) {
            return block;
        }
    }
    return NULL;
}

GPROF_INLINE void count_tensor(const gprof_memory *memory, const gprof_allocation *tensor,
                               int change)
{
    gprof_allocation *block = tensor->pool && memory->reserved
                                  ? block_of_pool(memory, tensor->at.place.address, tensor->pool)
                                  : NULL;
    if (block) {
        block->tensors += change;
    }
}

static void end_allocation(gprof_decoder *decoder, gprof_pool_account *account,
                           gprof_allocation *allocation)
{
    gprof_places_remove(&decoder->memory.places, &account->live, &allocation->at);
    count_tensor(&decoder->memory, allocation, -1);
    account->used_bytes -= allocation->bytes;
    emit_ending(decoder, GPROF_RECORD_FREE, allocation, account->used_bytes);
    discard(decoder, allocation);
}

/* The pool's block that a driver's allocation holds. If no block is known to be that one's, it is
 * one whose allocation was not seen, best of the same size. */
static gprof_allocation *block_backed_by(const gprof_memory *memory, uint64_t address,
                                         const gprof_allocation *backing)
{
    gprof_allocation *found = NULL;
    for (uint64_t slot = 0; slot <= memory->last_slot; slot++) {
        gprof_allocation *block = block_at(memory, address, slot);
        if (block && backing && block->backing == backing->id) {
            return block;
        }
        if (block && !block->backing && (!found || (backing && block->bytes == backing->bytes))) {
            found = block;
        }
    }
    return found;
}

/* A pool does not name its device. Of the drivers' allocations at the address it has taken one that
 * no other pool holds: one of the block's size, or else the latest. */
static const gprof_allocation *backing_for(gprof_decoder *decoder, uint64_t address, uint64_t bytes)
{
    const gprof_memory *memory = &decoder->memory;
    const gprof_pool_account *drivers = account_of(decoder, 0);
    const gprof_allocation *best = NULL;
    for (uint64_t space = 0; drivers && space <= memory->last_space; space++) {
        const gprof_allocation *other = gprof_places_find(&decoder->memory.places, &drivers->live,
                                                          (gprof_block_place){address, 0, space});
        const gprof_allocation *block = other ? block_backed_by(memory, address, other) : NULL;
        if (!other || (block && block->backing)) {
            continue;
        }
        const bool fits = other->bytes == bytes;
        if (!best || (fits != (best->bytes == bytes) ? fits : other->id > best->id)) {
            best = other;
        }
    }
    return best;
}

static void end_reservation(gprof_decoder *decoder, gprof_allocation *block)
{
    gprof_pool_account *account = block ? account_of(decoder, block->pool) : NULL;
    if (account) {
        gprof_places_remove(&decoder->memory.places, &decoder->memory.reserved, &block->at);
        account->reserved_bytes -= block->bytes;
        emit_ending(decoder, GPROF_RECORD_RELEASE, block, account->reserved_bytes);
        discard(decoder, block);
        drop_if_empty(decoder, account);
    }
}

GPROF_DECODE(alloc)
{
    gprof_pool_account *account = account_of(decoder, wire->pool);
    if (!account) {
        return;
    }
    /* If this address is still taken, its free was not recorded, so the earlier allocation ends
     * now. */
    gprof_allocation *earlier =
        gprof_places_find(&decoder->memory.places, &account->live,
                          (gprof_block_place){wire->address, wire->offset, wire->space});
    if (earlier) {
        take_cause(decoder, source, wire->op, wire->step, wire->phase);
        end_allocation(decoder, account, earlier);
    }

    gprof_allocation *allocation = new_allocation(decoder, source, wire->op);
    if (allocation) {
        allocation->at.place = (gprof_block_place){wire->address, wire->offset, wire->space};
        allocation->bytes = wire->bytes;
        allocation->pool = wire->pool;
        allocation->step = wire->step - 1;
        allocation->context = wire->context;
        allocation->name = (gprof_entry)wire->name;
        allocation->backend = (gprof_entry)wire->backend;
        allocation->device = (gprof_entry)wire->device;
        allocation->stack = (gprof_entry)wire->stack;
        allocation->flags = (uint32_t)wire->flags & GPROF_FLAG_HOST_MEMORY;
        allocation->phase = (uint32_t)wire->phase;
        allocation->owned_name = gprof_decoder_data_text(decoder, record);
        count_tensor(&decoder->memory, allocation, 1);
        account->used_bytes += allocation->bytes;
        emit_memory(decoder, GPROF_RECORD_ALLOC, allocation, account->used_bytes);
        account->unfollowed_bytes +=
            remember(decoder, &account->live, allocation) ? 0 : wire->bytes;
        decoder->memory.last_space =
            GPROF_MAX(decoder->memory.last_space, GPROF_MIN(wire->space, GPROF_BLOCK_SHARERS));
    }
}

GPROF_DECODE(free)
{
    take_cause(decoder, source, wire->op, wire->step, wire->phase);
    gprof_pool_account *account = account_of(decoder, wire->pool);
    if (!account) {
        return;
    }
    gprof_allocation *allocation =
        gprof_places_find(&decoder->memory.places, &account->live,
                          (gprof_block_place){wire->address, wire->offset, wire->space});
    if (wire->pool == 0) {
        end_reservation(decoder, block_backed_by(&decoder->memory, wire->address, allocation));
    }
    /* A carried free is decoded late, when its address may have been given out again. */
    const bool is_late = decoder->segment.is_replaying;
    if (allocation && !(is_late && allocation->start_ns > decoder->now_ns)) {
        end_allocation(decoder, account, allocation);
    } else if (!is_late) {
        const uint64_t unfollowed = GPROF_MIN(wire->bytes, account->unfollowed_bytes);
        account->unfollowed_bytes -= unfollowed;
        account->used_bytes -= unfollowed;
        const gprof_allocation unknown = {
            .at.place = {wire->address, wire->offset, wire->space},
            .bytes = wire->bytes,
            .pool = wire->pool,
            .step = GPROF_NO_STEP,
            .backend = (gprof_entry)wire->backend,
            .flags = GPROF_FLAG_UNMATCHED,
        };
        emit_ending(decoder, GPROF_RECORD_FREE, &unknown, account->used_bytes);
    }
    drop_if_empty(decoder, account);
}

GPROF_DECODE(kept)
{
    gprof_pool_account *account = account_of(decoder, 0);
    gprof_allocation *allocation =
        account ? gprof_places_find(&decoder->memory.places, &account->live,
                                    (gprof_block_place){.address = wire->address})
                : NULL;
    if (allocation) {
        allocation->is_kept = true;
    }
}

GPROF_DECODE(reserve)
{
    take_cause(decoder, source, wire->op, wire->step, 0);
    gprof_memory *memory = &decoder->memory;
    if (wire->pool == 0) {
        return; /* damage: that is the drivers' account */
    }
    end_reservation(decoder, block_of_pool(memory, wire->address, wire->pool));
    uint64_t slot = 0;
    while (slot + 1 < GPROF_BLOCK_SHARERS && block_at(memory, wire->address, slot)) {
        slot++;
    }
    end_reservation(decoder, block_at(memory, wire->address, slot));
    memory->last_slot = GPROF_MAX(memory->last_slot, slot);
    const gprof_allocation *backing = backing_for(decoder, wire->address, wire->bytes);
    gprof_pool_account *account = account_of(decoder, wire->pool);
    gprof_allocation *block = account ? new_allocation(decoder, source, wire->op) : NULL;
    if (block) {
        block->at.place = (gprof_block_place){.address = wire->address, .offset = slot};
        block->backing = backing ? backing->id : 0;
        block->device = backing ? backing->device : 0;
        block->bytes = wire->bytes;
        block->pool = wire->pool;
        block->step = wire->step - 1;
        account->reserved_bytes += block->bytes;
        emit_memory(decoder, GPROF_RECORD_RESERVE, block, account->reserved_bytes);
        remember(decoder, &decoder->memory.reserved, block);
    }
}

static void make_one_ready(gprof_decoder *decoder, gprof_placed **list, gprof_placed *placed)
{
    gprof_allocation *allocation = (gprof_allocation *)placed;
    gprof_places_remove(&decoder->memory.places, list, placed);
    DL_APPEND(decoder->memory.ready, allocation);
}

GPROF_DECODE(release)
{
    take_cause(decoder, source, wire->op, wire->step, 0);
    gprof_allocation *block = block_of_pool(&decoder->memory, wire->address, wire->pool);
    gprof_pool_account *account = GPROF_MAP_FIND(&decoder->memory.accounts, wire->pool);
    /* A carried release is decoded late, when its address may have been given out again. */
    const bool is_late = decoder->segment.is_replaying;
    if (wire->pool != 0 && account && (!block || block->tensors != 0)) {
        gprof_placed *each = NULL;
        gprof_placed *next = NULL;
        DL_FOREACH_SAFE (account->live, each, next) {
            if (each->place.address == wire->address &&
                !(is_late && ((gprof_allocation *)each)->start_ns > decoder->now_ns)) {
                make_one_ready(decoder, &account->live, each);
            }
        }
    }
    end_reservation(decoder, block);
}

static void make_ready(gprof_decoder *decoder, gprof_placed **list)
{
    while (*list) {
        make_one_ready(decoder, list, *list);
    }
}

GPROF_DECODE(pool_reset)
{
    gprof_pool_account *account = account_of(decoder, wire->pool);
    if (account) {
        take_cause(decoder, source, wire->op, wire->step, 0);
        make_ready(decoder, &account->live);
        account->used_bytes -= account->unfollowed_bytes;
        account->unfollowed_bytes = 0;
        drop_if_empty(decoder, account);
    }
}

void gprof_memory_report_leaks(gprof_decoder *decoder)
{
    decoder->memory.reports_leaks = true;
    GPROF_MAP_EACH (gprof_pool_account, account, &decoder->memory.accounts) {
        make_ready(decoder, &account->live);
    }
}

void gprof_memory_emit_ready(gprof_decoder *decoder)
{
    gprof_memory *memory = &decoder->memory;
    gprof_allocation *allocation = memory->ready;
    DL_DELETE(memory->ready, allocation);
    gprof_pool_account *account = account_of(decoder, allocation->pool);
    if (account && !memory->reports_leaks) {
        account->used_bytes -= allocation->bytes;
        emit_ending(decoder, GPROF_RECORD_FREE, allocation, account->used_bytes);
        drop_if_empty(decoder, account);
    } else if (account && !allocation->is_kept &&
               (allocation->pool != 0 ||
                !block_backed_by(memory, allocation->at.place.address, allocation))) {
        emit_memory(decoder, GPROF_RECORD_LEAK, allocation, account->used_bytes)->start_ns =
            allocation->start_ns;
    }
    discard(decoder, allocation);
}

void gprof_memory_forget(gprof_decoder *decoder)
{
    gprof_memory *memory = &decoder->memory;
    make_ready(decoder, &memory->reserved);
    GPROF_MAP_EACH (gprof_pool_account, account, &memory->accounts) {
        make_ready(decoder, &account->live);
    }
    gprof_map_clear(&memory->accounts, free);
    gprof_allocation *allocation = NULL;
    gprof_allocation *next = NULL;
    DL_FOREACH_SAFE (memory->ready, allocation, next) {
        discard(decoder, allocation);
    }
    LL_FOREACH_SAFE (memory->unused, allocation, next) {
        free(allocation);
    }
    free(memory->places.buckets);
    free(memory->cause.owned_op);
    *memory = (gprof_memory){.last_id = memory->last_id};
}
