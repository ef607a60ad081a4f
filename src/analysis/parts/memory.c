/* The peak of the drivers' memory and of each pool, and what held it. Of many traces, the one with
 * the highest peak is described. */
#include "analysis/parts.h"

#define POOL_LIMIT 256
#define HOLDER_LIMIT 32768
#define LISTED_HOLDERS 20

/* The drivers' memory, or one pool's. */
typedef struct account {
    gprof_row row;
    const char *name;
    uint64_t live_bytes;
    uint64_t allocations;
    uint64_t allocated_bytes;
    uint64_t peak_reserved_bytes;
    uint64_t peaks; /* how often the peak has risen */
    uint64_t peak_bytes;
    uint64_t peak_ns;
    uint64_t peak_step;
    const gprof_op *peak_op;
} account;

typedef struct holding {
    uint64_t count;
    uint64_t bytes;
} holding;

/* What one op allocated under one name. Rather than copy every holder at each new peak, a holder
 * notes what it had when it first changes after one. */
typedef struct holder {
    gprof_row row;
    const account *account;
    const gprof_op *op;
    const char *name;
    holding live;
    holding at_peak;
    uint64_t peaks;
} holder;

typedef struct memory {
    gprof_table accounts; /* by pool id */
    gprof_table holders;
    uint64_t driver_bytes;
    uint64_t pool_bytes;
    bool recorded;
    bool partial;
    cJSON *highest;
} memory;

static void begin(void *state, gprof_analysis *analysis)
{
    (void)analysis;
    memory *self = state;
    self->accounts = GPROF_TABLE(account, POOL_LIMIT);
    self->holders = GPROF_TABLE(holder, HOLDER_LIMIT);
}

static void catch_up(holder *row)
{
    if (row->peaks != row->account->peaks) {
        row->at_peak = row->live;
        row->peaks = row->account->peaks;
    }
}

static void change_holder(memory *self, gprof_analysis *analysis, const account *owner,
                          const gprof_record *record)
{
    const gprof_op *op = gprof_op_named(analysis, record->memory.alloc_op);
    const char *name = gprof_keep(analysis, record->name);
    holder *row =
        gprof_table_by_key(&self->holders, (uintptr_t)owner, (uintptr_t)op, (uintptr_t)name);
    if (row->row.name) {
        return;
    }
    row->account = owner;
    row->op = op;
    row->name = name;
    catch_up(row);
    if (record->kind == GPROF_RECORD_ALLOC) {
        row->live.count++;
        row->live.bytes += record->bytes;
    } else if (row->live.count) {
        row->live.count--;
        row->live.bytes -= GPROF_MIN(record->bytes, row->live.bytes);
    }
}

/* After a hole, what is still live is given anew, and the rest was freed unseen. */
static void empty_holders(memory *self, const account *owner)
{
    GPROF_TABLE_EACH (holder, row, &self->holders) {
        if (row->account == owner) {
            catch_up(row);
            row->live = (holding){0};
        }
    }
}

static void take_change(memory *self, gprof_analysis *analysis, const gprof_item *item)
{
    const gprof_record *record = item->record;
    const uint64_t live_bytes = record->memory.live_bytes;
    account *owner = gprof_table_by_key(&self->accounts, record->memory.pool_id, 0, 0);
    if (!owner->name) {
        owner->name = owner->row.name ? owner->row.name : gprof_keep(analysis, record->memory.pool);
    }
    self->recorded = true;
    if (record->kind == GPROF_RECORD_RESERVE) {
        owner->peak_reserved_bytes = GPROF_MAX(owner->peak_reserved_bytes, live_bytes);
        return;
    }
    if (record->flags & GPROF_FLAG_UNMATCHED) {
        return;
    }
    const bool is_carried = record->flags & GPROF_FLAG_CUT;
    if (is_carried && live_bytes == record->bytes && owner->live_bytes != 0) {
        empty_holders(self, owner);
    }
    change_holder(self, analysis, owner, record);
    if (record->memory.pool_id) {
        self->pool_bytes += live_bytes - owner->live_bytes;
    } else {
        self->driver_bytes = live_bytes;
    }
    owner->live_bytes = live_bytes;
    if (record->kind == GPROF_RECORD_ALLOC && !is_carried) {
        owner->allocations++;
        owner->allocated_bytes += record->bytes;
        item->step->sums.allocations += record->memory.pool_id == 0;
        item->step->sums.allocated_bytes += record->memory.pool_id == 0 ? record->bytes : 0;
    }
    if (live_bytes > owner->peak_bytes) {
        owner->peaks++;
        owner->peak_bytes = live_bytes;
        owner->peak_ns = gprof_aligned(analysis, record->start_ns);
        owner->peak_step = record->step;
        owner->peak_op = item->op;
    }
}

static void write_account(memory *self, const account *owner, cJSON *out)
{
    gprof_json_add_count(out, "peak_bytes", owner->peak_bytes);
    gprof_json_add_count(out, "peak_ns", owner->peak_ns);
    gprof_json_add_text(out, "peak_op", gprof_op_name(owner->peak_op));
    gprof_json_add_step(out, "peak_step", owner->peaks ? owner->peak_step : GPROF_NO_STEP);
    gprof_json_add_count(out, "allocations", owner->allocations);
    gprof_json_add_count(out, "allocated_bytes", owner->allocated_bytes);
    cJSON *list = gprof_json_add_list(out, "holders");
    GPROF_TABLE_EACH (holder, row, &self->holders) {
        if (row->account == owner && (catch_up(row), row->at_peak.count)) {
            cJSON *item = gprof_json_add_object(list, NULL);
            gprof_json_add_text(item, "op", gprof_op_name(row->op));
            gprof_json_add_text(item, "name", row->name);
            gprof_json_add_count(item, "count", row->at_peak.count);
            gprof_json_add_count(item, "bytes", row->at_peak.bytes);
            gprof_json_add_real(item, "share",
                                (double)row->at_peak.bytes / (double)owner->peak_bytes);
        }
    }
    gprof_json_sort(list, "bytes", LISTED_HOLDERS);
}

static cJSON *describe(memory *self, const gprof_analysis *analysis)
{
    cJSON *out = cJSON_CreateObject();
    write_account(self, gprof_table_by_key(&self->accounts, 0, 0, 0), out);
    gprof_json_add_whole(out, "peak_rank", (double)analysis->source.rank);
    cJSON *pools = gprof_json_add_list(out, "pools");
    GPROF_TABLE_EACH (account, pool, &self->accounts) {
        if (pool->row.key[0] || pool->row.name) {
            cJSON *item = gprof_json_add_object(pools, NULL);
            gprof_json_add_text(item, "name", pool->name);
            gprof_json_add_count(item, "peak_reserved_bytes", pool->peak_reserved_bytes);
            write_account(self, pool, item);
        }
    }
    gprof_json_sort(pools, "peak_bytes", SIZE_MAX);
    return out;
}

static void end_trace(memory *self, gprof_analysis *analysis)
{
    const account *drivers = gprof_table_by_key(&self->accounts, 0, 0, 0);
    gprof_json_add_count(analysis->trace, "peak_bytes", drivers->peak_bytes);
    const double highest = gprof_json_number(self->highest, "peak_bytes");
    if (!self->highest || (double)drivers->peak_bytes > highest ||
        (highest == 0 && gprof_table_count(&self->accounts) > 1)) {
        cJSON_Delete(self->highest);
        self->highest = describe(self, analysis);
    }
    gprof_table_clear(&self->accounts);
    gprof_table_clear(&self->holders);
    self->driver_bytes = 0;
    self->pool_bytes = 0;
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    memory *self = state;
    switch (item->record->kind) {
    case GPROF_RECORD_STEP:
        item->step->live_bytes = self->driver_bytes;
        item->step->pool_bytes = self->pool_bytes;
        item->step->has_memory = gprof_table_count(&self->accounts) != 0;
        break;
    case GPROF_RECORD_NOTE:
        self->partial |= strcmp(item->record->name, "memory_partial") == 0 ||
                         strcmp(item->record->name, "segment_missing") == 0;
        break;
    case GPROF_RECORD_END:
        self->partial |= item->record->end.lost > 0;
        end_trace(self, analysis);
        break;
    default:
        take_change(self, analysis, item);
        break;
    }
}

static void finish(void *state, gprof_analysis *analysis)
{
    memory *self = state;
    cJSON *out = self->highest ? self->highest : describe(self, analysis);
    gprof_json_add(analysis->document, "memory", out);
    gprof_json_add_bool(out, "recorded", self->recorded);
    gprof_json_add_bool(out, "partial", self->partial);
    gprof_table_clear(&self->accounts);
}

const gprof_part gprof_memory_part = {
    .size = sizeof(memory),
    .kinds = GPROF_KIND(ALLOC) | GPROF_KIND(FREE) | GPROF_KIND(RESERVE) | GPROF_KIND(STEP) |
             GPROF_KIND(NOTE) | GPROF_KIND(END),
    .begin = begin,
    .take = take,
    .finish = finish,
};
