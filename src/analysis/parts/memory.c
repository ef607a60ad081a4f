/* The peak of the drivers' memory, of each device's and of each pool's, and what held it. Of many
 * traces, the one with the highest peak is described. */
#include "analysis/parts/devices.h"
#include "analysis/parts/memory_growth.h"
#include "analysis/parts/paths.h"

#include <math.h>

#define POOLS_BEFORE_SWEEP 256
#define POOL_LIMIT 16384
#define POOL_NAME_LIMIT 256
#define DEVICE_LIMIT 4096
#define HOLDER_LIMIT 131072
#define LISTED_HOLDERS 20

/* The drivers' memory, or one pool's. */
typedef struct account {
    gprof_row row;
    const char *name;
    struct holder *holders;
    uint64_t device; /* of a pool's blocks, if they are all on one */
    uint64_t live_bytes;
    uint64_t reserved_bytes;
    uint64_t allocations;
    uint64_t allocated_bytes;
    uint64_t peak_reserved_bytes;
    uint64_t peaks; /* how often the peak has risen */
    uint64_t peak_bytes;
    uint64_t peak_ns;
    uint64_t peak_step;
    const gprof_op *peak_op;
    const gprof_path *peak_path;
    uint64_t held_bytes; /* by its holders */
} account;

typedef struct holding {
    uint64_t count;
    uint64_t bytes;
} holding;

/* What one op allocated under one name. Rather than copy every holder at each new peak, a holder
 * notes what it had when it first changes after one. */
typedef struct holder {
    gprof_row row;
    struct holder *next; /* of the same account */
    const gprof_op *op;
    const char *name;
    holding live;
    holding at_peak;
    uint64_t peaks;
    uint64_t steps;       /* the steady steps that had ended when it last changed */
    uint64_t first_bytes; /* what it had as the first of those ended */
    uint64_t last_bytes;  /* and the last */
} holder;

typedef struct level {
    gprof_row row;
    uint64_t live_bytes;
    uint64_t peak_bytes;
} level;

/* The pools of one name that made room: their sums, and the description of the fullest. */
typedef struct ended_pools {
    gprof_row row;
    cJSON *fullest;
    uint64_t count;
    uint64_t allocations;
    uint64_t allocated_bytes;
} ended_pools;

typedef struct memory {
    account drivers;
    gprof_table pools;  /* by id */
    gprof_table ended;  /* by name */
    account *last_pool; /* of the last record, or NULL */
    size_t sweep_at;
    gprof_table holders;
    gprof_table devices; /* by id; 0 has what several devices share */
    level on_devices;
    uint64_t pool_bytes;
    uint64_t steps; /* the steady ones, so far */
    bool recorded;
    bool partial;
    cJSON *highest;
    double device_peak_bytes;
    bool has_many_devices;
    gprof_growth growth[2]; /* of the drivers' memory and of the pools'; the worst of any trace */
} memory;

static void catch_up(const account *owner, holder *row)
{
    if (row->peaks != owner->peaks) {
        row->at_peak = row->live;
        row->peaks = owner->peaks;
    }
}

static void catch_up_with_steps(const memory *self, holder *row)
{
    if (row->steps != self->steps) {
        row->first_bytes = row->steps ? row->first_bytes : row->live.bytes;
        row->last_bytes = row->live.bytes;
        row->steps = self->steps;
    }
}

static void change_holder(memory *self, gprof_analysis *analysis, account *owner,
                          const gprof_record *record)
{
    const gprof_op *op = gprof_op_named(analysis, record->memory.alloc_op);
    const char *name = gprof_keep(analysis, record->name);
    holder *row =
        gprof_table_by_key(&self->holders, (uintptr_t)owner, (uintptr_t)op, (uintptr_t)name);
    if (row->row.name) {
        return;
    }
    if (!row->name) {
        row->next = owner->holders;
        owner->holders = row;
        row->op = op;
        row->name = name;
    }
    catch_up(owner, row);
    catch_up_with_steps(self, row);
    if (record->kind == GPROF_RECORD_ALLOC) {
        row->live.count++;
        row->live.bytes += record->bytes;
        owner->held_bytes += record->bytes;
    } else if (row->live.count) {
        const uint64_t bytes = GPROF_MIN(record->bytes, row->live.bytes);
        row->live.count--;
        row->live.bytes -= bytes;
        owner->held_bytes -= bytes;
    }
}

/* What was live has been freed unseen: in a hole, or past the reader's limit. */
static void empty_account(memory *self, account *owner)
{
    for (holder *row = owner->holders; row; row = row->next) {
        catch_up(owner, row);
        catch_up_with_steps(self, row);
        row->live = (holding){0};
    }
    owner->held_bytes = 0;
    if (owner == &self->drivers) {
        GPROF_TABLE_EACH (level, device, &self->devices) {
            device->live_bytes = 0;
        }
        self->on_devices.live_bytes = 0;
    }
}

static void change_level(level *place, const gprof_record *record)
{
    if (record->kind == GPROF_RECORD_ALLOC) {
        place->live_bytes += record->bytes;
        place->peak_bytes = GPROF_MAX(place->peak_bytes, place->live_bytes);
    } else {
        place->live_bytes -= GPROF_MIN(record->bytes, place->live_bytes);
    }
}

static cJSON *describe_account(const account *owner)
{
    cJSON *out = cJSON_CreateObject();
    gprof_json_add_count(out, "peak_bytes", owner->peak_bytes);
    gprof_json_add_count(out, "peak_ns", owner->peak_ns);
    gprof_json_add_text(out, "peak_op", gprof_op_name(owner->peak_op));
    gprof_json_add_path(out, "peak_path", owner->peak_path);
    gprof_json_add_step(out, "peak_step", owner->peaks ? owner->peak_step : GPROF_NO_STEP);
    cJSON *list = gprof_json_add_list(out, "holders");
    for (holder *row = owner->holders; row; row = row->next) {
        catch_up(owner, row);
        if (row->at_peak.count) {
            cJSON *item = cJSON_CreateObject();
            cJSON_InsertItemInArray(list, 0, item); /* in the order of their coming */
            gprof_json_add_text(item, "op", gprof_op_name(row->op));
            gprof_json_add_text(item, "name", row->name);
            gprof_json_add_count(item, "count", row->at_peak.count);
            gprof_json_add_count(item, "bytes", row->at_peak.bytes);
            gprof_json_add_real(item, "share",
                                (double)row->at_peak.bytes / (double)owner->peak_bytes);
        }
    }
    gprof_json_sort(list, "bytes", LISTED_HOLDERS);
    return out;
}

static cJSON *describe_pool(const account *pool, const char *name)
{
    cJSON *out = describe_account(pool);
    gprof_json_add_text(out, "name", name);
    gprof_json_add_count(out, "peak_reserved_bytes", pool->peak_reserved_bytes);
    gprof_json_add_whole(out, "device", pool->device ? (double)pool->device : NAN);
    return out;
}

static void end_pool(memory *self, account *pool)
{
    ended_pools *row = gprof_table_by_name(&self->ended, pool->name ? pool->name : "");
    if (!row->fullest || (double)pool->peak_bytes > gprof_json_number(row->fullest, "peak_bytes")) {
        cJSON_Delete(row->fullest);
        row->fullest = describe_pool(pool, row->row.name);
    }
    row->count++;
    row->allocations += pool->allocations;
    row->allocated_bytes += pool->allocated_bytes;
    for (holder *held = pool->holders, *next = NULL; held; held = next) {
        next = held->next;
        gprof_table_remove(&self->holders, held);
    }
    gprof_table_remove(&self->pools, pool);
    self->last_pool = NULL;
}

/* A trace does not say when a pool ends, so those that are empty make room. */
static void sweep_pools(memory *self)
{
    GPROF_TABLE_EACH (account, pool, &self->pools) {
        if (pool->live_bytes == 0 && pool->reserved_bytes == 0 && !pool->row.name) {
            end_pool(self, pool);
        }
    }
    const size_t left = gprof_table_count(&self->pools);
    self->sweep_at = left + GPROF_MAX(POOLS_BEFORE_SWEEP, left / 8);
}

/* NULL for a pool that finds no room. */
static account *account_of(memory *self, gprof_analysis *analysis, const gprof_record *record)
{
    if (record->memory.pool_id == 0) {
        return &self->drivers;
    }
    if (GPROF_LIKELY(self->last_pool && self->last_pool->row.key[0] == record->memory.pool_id)) {
        return self->last_pool;
    }
    if (GPROF_UNLIKELY(gprof_table_count(&self->pools) >= self->sweep_at)) {
        sweep_pools(self);
    }
    account *pool = gprof_table_by_key(&self->pools, record->memory.pool_id, 0, 0);
    if (GPROF_UNLIKELY(pool->row.name)) {
        self->sweep_at -= self->sweep_at > 0;
        return NULL;
    }
    pool->name = pool->name ? pool->name : gprof_keep(analysis, record->memory.pool);
    self->last_pool = pool->name ? pool : NULL;
    return pool;
}

static void take_block(account *pool, const gprof_record *record)
{
    if (record->kind == GPROF_RECORD_RESERVE) {
        const bool is_alike =
            pool->peak_reserved_bytes == 0 || pool->device == record->memory.device;
        pool->device = is_alike ? record->memory.device : 0;
    }
    pool->reserved_bytes = record->memory.live_bytes;
    pool->peak_reserved_bytes = GPROF_MAX(pool->peak_reserved_bytes, pool->reserved_bytes);
}

static void take_change(memory *self, gprof_analysis *analysis, account *owner,
                        const gprof_item *item)
{
    const gprof_record *record = item->record;
    const uint64_t live_bytes = record->memory.live_bytes;
    const bool is_alloc = record->kind == GPROF_RECORD_ALLOC;
    const bool is_drivers = owner == &self->drivers;
    if (is_alloc && live_bytes == record->bytes && owner->held_bytes != 0) {
        empty_account(self, owner);
    }
    change_holder(self, analysis, owner, record);
    if (!is_drivers) {
        self->pool_bytes += live_bytes - owner->live_bytes;
    } else if (!(record->flags & GPROF_FLAG_HOST_MEMORY)) {
        change_level(gprof_table_by_key(&self->devices, record->memory.device, 0, 0), record);
        change_level(&self->on_devices, record);
    }
    owner->live_bytes = live_bytes;
    if (is_alloc && !(record->flags & GPROF_FLAG_CUT)) {
        owner->allocations++;
        owner->allocated_bytes += record->bytes;
        item->step->sums.allocations += is_drivers;
        item->step->sums.allocated_bytes += is_drivers ? record->bytes : 0;
    }
    if (live_bytes > owner->peak_bytes) {
        owner->peaks++;
        owner->peak_bytes = live_bytes;
        owner->peak_ns = gprof_aligned(analysis, record->start_ns);
        owner->peak_step = record->step;
        owner->peak_op = item->op;
        owner->peak_path = gprof_path_of(analysis, record);
    }
}

static void take_memory(void *state, gprof_analysis *analysis, gprof_item *item)
{
    memory *self = state;
    const gprof_record *record = item->record;
    account *owner = account_of(self, analysis, record);
    self->recorded = true;
    if (!owner || record->flags & GPROF_FLAG_UNMATCHED) {
        return;
    }
    if (record->kind == GPROF_RECORD_RESERVE || record->kind == GPROF_RECORD_RELEASE) {
        take_block(owner, record);
    } else {
        take_change(self, analysis, owner, item);
    }
}

static void write_sums(cJSON *out, uint64_t allocations, uint64_t bytes)
{
    gprof_json_add_count(out, "allocations", allocations);
    gprof_json_add_count(out, "allocated_bytes", bytes);
}

/* Once some pools of a name have made room, all of that name are one row. */
static cJSON *describe(memory *self, const gprof_analysis *analysis)
{
    cJSON *out = describe_account(&self->drivers);
    write_sums(out, self->drivers.allocations, self->drivers.allocated_bytes);
    gprof_json_add_whole(out, "peak_rank", (double)analysis->source.rank);
    const level *shared = gprof_table_find(&self->devices, 0, 0, 0);
    gprof_json_add_count(out, "shared_peak_bytes", shared ? shared->peak_bytes : 0);
    cJSON *pools = gprof_json_add_list(out, "pools");
    GPROF_TABLE_EACH (account, pool, &self->pools) {
        if (pool->row.name) {
            continue;
        }
        if (pool->name && gprof_map_find(&self->ended.rows, pool->name, strlen(pool->name))) {
            end_pool(self, pool);
        } else {
            cJSON *item = gprof_json_add(pools, NULL, describe_pool(pool, pool->name));
            write_sums(item, pool->allocations, pool->allocated_bytes);
            gprof_json_add_count(item, "count", 1);
        }
    }
    GPROF_TABLE_EACH (ended_pools, row, &self->ended) {
        write_sums(gprof_json_add(pools, NULL, row->fullest), row->allocations,
                   row->allocated_bytes);
        gprof_json_add_count(row->fullest, "count", row->count);
        row->fullest = NULL;
    }
    gprof_json_sort(pools, "peak_bytes", SIZE_MAX);
    return out;
}

/* Memory that a context of several devices owns is no one device's, unless only one was used. */
static void write_devices(memory *self, const gprof_analysis *analysis)
{
    const bool has_shared = gprof_table_find(&self->devices, 0, 0, 0);
    size_t in_use = 0;
    for (const cJSON *row = gprof_device_rows(analysis); row; row = row->next) {
        in_use += gprof_json_number(row, "queues") > 0 ||
                  gprof_table_find(&self->devices, (uint64_t)gprof_json_number(row, "id"), 0, 0);
    }
    for (cJSON *row = gprof_device_rows(analysis); row && self->recorded; row = row->next) {
        const level *own =
            gprof_table_find(&self->devices, (uint64_t)gprof_json_number(row, "id"), 0, 0);
        const bool is_used = own || gprof_json_number(row, "queues") > 0;
        const double bytes = in_use == 1 && is_used  ? (double)self->on_devices.peak_bytes
                             : own                   ? (double)own->peak_bytes
                             : has_shared && is_used ? NAN
                                                     : 0;
        gprof_device_set(row, "peak_bytes", bytes);
        self->device_peak_bytes = fmax(self->device_peak_bytes, bytes);
    }
    self->has_many_devices |= gprof_table_count(&self->devices) - has_shared > 1;
}

static void find_grower(const memory *self, const account *owner, gprof_grower *most)
{
    for (holder *row = owner->holders; row; row = row->next) {
        catch_up_with_steps(self, row);
        if (row->last_bytes > row->first_bytes + most->bytes) {
            *most = (gprof_grower){row->name ? row->name : "", gprof_op_name(row->op),
                                   row->last_bytes - row->first_bytes};
        }
    }
}

static void end_trace(memory *self, gprof_analysis *analysis)
{
    find_grower(self, &self->drivers, &self->growth[0].grower);
    GPROF_TABLE_EACH (account, pool, &self->pools) {
        find_grower(self, pool, &self->growth[1].grower);
    }
    if (self->pools.other || self->holders.other) {
        gprof_doubt(analysis, "too_many_pools",
                    "more pools, or more tensor names in them, were in use at once than the report "
                    "follows, so the later ones are left out of the pools and their holders");
        self->partial |= self->pools.other != NULL;
    }
    gprof_json_add_count(analysis->trace, "peak_bytes", self->drivers.peak_bytes);
    write_devices(self, analysis);
    self->highest = describe(self, analysis);
}

static void take(void *state, gprof_analysis *analysis, gprof_item *item)
{
    memory *self = state;
    switch (item->record->kind) {
    case GPROF_RECORD_STEP:
        item->step->live_bytes = self->drivers.live_bytes;
        item->step->pool_bytes = self->pool_bytes;
        item->step->has_memory = self->recorded;
        self->steps +=
            item->is_steady && !(item->record->flags & (GPROF_FLAG_CUT | GPROF_FLAG_UNFINISHED));
        break;
    case GPROF_RECORD_NOTE:
        self->partial |= strcmp(item->record->name, "memory_partial") == 0 ||
                         strcmp(item->record->name, "segment_missing") == 0;
        break;
    default:
        self->partial |= item->record->end.lost > 0;
        end_trace(self, analysis);
        break;
    }
}

static void begin(void *state, gprof_analysis *analysis)
{
    memory *self = state;
    self->pools = GPROF_TABLE(account, POOL_LIMIT);
    self->ended = GPROF_TABLE(ended_pools, POOL_NAME_LIMIT);
    self->holders = GPROF_TABLE(holder, HOLDER_LIMIT);
    self->devices = GPROF_TABLE(level, DEVICE_LIMIT);
    self->sweep_at = POOLS_BEFORE_SWEEP;
    gprof_listen(analysis, self,
                 GPROF_KIND(ALLOC) | GPROF_KIND(FREE) | GPROF_KIND(RESERVE) | GPROF_KIND(RELEASE),
                 take_memory);
}

static void retire(void *state, gprof_analysis *analysis, const gprof_step *step)
{
    (void)analysis;
    memory *self = state;
    if (gprof_step_is_steady(step) && step->has_memory) {
        gprof_growth_add(&self->growth[0], step->live_bytes);
        gprof_growth_add(&self->growth[1], step->pool_bytes);
    }
}

static void merge(void *state, gprof_analysis *analysis, void *later_state, gprof_analysis *from)
{
    (void)from;
    memory *self = state;
    memory *later = later_state;
    self->recorded |= later->recorded;
    self->partial |= later->partial;
    self->has_many_devices |= later->has_many_devices;
    self->device_peak_bytes = fmax(self->device_peak_bytes, later->device_peak_bytes);
    const double highest = gprof_json_number(self->highest, "peak_bytes");
    if (gprof_json_number(later->highest, "peak_bytes") > highest ||
        (highest == 0 && gprof_json_at(later->highest, "pools")->child)) {
        cJSON_Delete(self->highest);
        self->highest = later->highest;
        later->highest = NULL;
    }
    for (size_t i = 0; i < GPROF_COUNT(self->growth); i++) {
        if (gprof_growth_is_worse(&later->growth[i], &self->growth[i])) {
            self->growth[i] = later->growth[i];
            gprof_grower *grower = &self->growth[i].grower;
            grower->name = gprof_keep(analysis, grower->name);
            grower->op = gprof_op_name(gprof_op_named(analysis, grower->op));
        }
    }
}

static void finish(void *state, gprof_analysis *analysis)
{
    memory *self = state;
    cJSON *out = self->highest ? self->highest : describe(self, analysis);
    gprof_json_add(analysis->document, "memory", out);
    self->highest = NULL;
    gprof_json_add_bool(out, "recorded", self->recorded);
    gprof_json_add_bool(out, "partial", self->partial);
    gprof_json_add_whole(out, "device_peak_bytes",
                         self->has_many_devices ? self->device_peak_bytes : NAN);
    for (size_t i = 0; i < GPROF_COUNT(self->growth); i++) {
        self->growth[i] = self->growth[i].steps > 1 ? self->growth[i] : (gprof_growth){0};
    }
    gprof_json_add_whole(out, "growth_bytes_per_step", gprof_growth_per_step(&self->growth[0]));
    gprof_growth_write(&self->growth[0], gprof_json_add_object(out, "growth"));
    gprof_growth_write(&self->growth[1], gprof_json_add_object(out, "pool_growth"));
}

static void clear(void *state)
{
    memory *self = state;
    GPROF_TABLE_EACH (ended_pools, row, &self->ended) {
        cJSON_Delete(row->fullest);
    }
    gprof_table_clear(&self->pools);
    gprof_table_clear(&self->ended);
    gprof_table_clear(&self->holders);
    gprof_table_clear(&self->devices);
    cJSON_Delete(self->highest);
}

const gprof_part gprof_memory_part = {
    .size = sizeof(memory),
    .kinds = GPROF_KIND(STEP) | GPROF_KIND(NOTE) | GPROF_KIND(END),
    .begin = begin,
    .take = take,
    .retire = retire,
    .merge = merge,
    .finish = finish,
    .clear = clear,
};
