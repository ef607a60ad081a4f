#include "core/record/open_ranges.h"

/* Far deeper than writers nest. It bounds what a host that overwrites the rings can cause. */
#define DEPTH_LIMIT 1024

/* Only threads whose end was lost can make this many. The oldest are forgotten. */
#define THREAD_LIMIT 65536

#define WORDS_OF(kind) (sizeof(gprof_wire_##kind) / sizeof(uint64_t))

typedef struct level {
    uint32_t kind; /* range_begin or adopt; 0 while nothing is open at this depth */
    uint64_t ticks;
    union {
        gprof_wire_range_begin range;
        gprof_wire_adopt adopt;
    };
    char *detail;
    char *local_name;
} level;

struct gprof_open_ranges {
    gprof_map_link link;
    uint32_t stream;
    uint32_t tid;
    char name[16];
    gprof_wire_step_begin begun; /* its `step` is 0 outside a step */
    uint64_t step_ticks;
    uint64_t depth;
    uint64_t capacity;
    level *levels;
};

static void release(void *item)
{
    gprof_open_ranges *thread = item;
    for (uint64_t i = 0; i < thread->capacity; i++) {
        free(thread->levels[i].detail);
        free(thread->levels[i].local_name);
    }
    free(thread->levels);
    free(thread);
}

gprof_open_ranges *gprof_open_ranges_enter(gprof_map *threads, const gprof_page *page)
{
    gprof_open_ranges *thread = GPROF_MAP_FIND(threads, page->stream);
    if (thread) {
        return thread;
    }
    if (gprof_map_count(threads) >= THREAD_LIMIT) {
        gprof_open_ranges *oldest = gprof_map_oldest(threads);
        gprof_map_remove(threads, oldest);
        release(oldest);
    }
    thread = calloc(1, sizeof *thread);
    if (!thread) {
        return NULL;
    }
    thread->stream = page->stream;
    thread->tid = page->tid;
    if (!GPROF_MAP_ADD(threads, thread, stream)) {
        free(thread);
        return NULL;
    }
    return thread;
}

void gprof_open_ranges_leave(gprof_map *threads, gprof_open_ranges *thread)
{
    /* A local name comes just before its range, which may be in the next page. */
    bool is_needed = thread->begun.step != 0;
    for (uint64_t i = 0; !is_needed && i < thread->capacity; i++) {
        is_needed = thread->levels[i].kind != 0 || thread->levels[i].local_name;
    }
    if (!is_needed) {
        gprof_map_remove(threads, thread);
        release(thread);
    }
}

static void close_from(gprof_open_ranges *thread, uint64_t depth)
{
    while (thread->depth > depth) {
        level *top = &thread->levels[--thread->depth];
        top->kind = 0;
        if (GPROF_UNLIKELY(top->detail || top->local_name)) {
            free(top->detail);
            free(top->local_name);
            top->detail = NULL;
            top->local_name = NULL;
        }
    }
}

/* What was open at this depth or deeper has lost its end. NULL if there is no such level. */
static level *free_level(gprof_open_ranges *thread, uint64_t depth)
{
    close_from(thread, depth);
    if (GPROF_UNLIKELY(depth >= thread->capacity)) {
        const uint64_t capacity = depth + 8;
        level *levels =
            depth < DEPTH_LIMIT ? reallocarray(thread->levels, capacity, sizeof *levels) : NULL;
        if (!levels) {
            return NULL;
        }
        memset(levels + thread->capacity, 0, (capacity - thread->capacity) * sizeof *levels);
        thread->levels = levels;
        thread->capacity = capacity;
    }
    return &thread->levels[depth];
}

static level *open_level(gprof_open_ranges *thread, uint64_t depth, uint32_t kind, uint64_t ticks)
{
    level *opened = free_level(thread, depth);
    if (opened) {
        opened->kind = kind;
        opened->ticks = ticks;
        thread->depth = depth + 1;
    }
    return opened;
}

static char *text_of(const gprof_wire_record *record)
{
    return record->data_size != 0 ? strndup((const char *)record->data, record->data_size) : NULL;
}

static void take_range(gprof_open_ranges *thread, const gprof_wire_range_begin *range,
                       const gprof_wire_record *record)
{
    level *opened = open_level(thread, range->depth, gprof_kind_range_begin, record->ticks);
    if (opened) {
        opened->range = *range;
        opened->detail = text_of(record);
    }
}

static void take_brief(gprof_open_ranges *thread, const gprof_wire_record *record,
                       const gprof_delta_base *base)
{
    const gprof_wire_range_enter *brief = (const void *)record->words;
    const gprof_wire_range_begin *last = (const void *)base->kinds[gprof_kind_range_begin];
    const gprof_wire_range_begin range = {
        .name = brief->name, .depth = brief->depth, .step = last->step, .phase = last->phase};
    take_range(thread, &range, record);
}

static void take_adoption(gprof_open_ranges *thread, const gprof_wire_record *record)
{
    const gprof_wire_adopt *adopt = (const void *)record->words;
    level *opened = open_level(thread, adopt->depth, gprof_kind_adopt, record->ticks);
    if (opened) {
        opened->adopt = *adopt;
    }
}

static void take_local_name(gprof_open_ranges *thread, const gprof_wire_record *record)
{
    level *named = free_level(thread, ((const gprof_wire_local_name *)record->words)->depth);
    if (named) {
        free(named->local_name);
        named->local_name = text_of(record);
    }
}

static void end_thread(gprof_open_ranges *thread)
{
    thread->depth = thread->capacity;
    close_from(thread, 0);
    thread->begun.step = 0;
}

bool gprof_open_ranges_take(gprof_open_ranges *thread, const gprof_wire_record *record,
                            const gprof_delta_base *base)
{
    const void *words = record->words;
    switch (record->kind) {
    case gprof_kind_range_enter:
        take_brief(thread, record, base);
        return true;
    case gprof_kind_range_begin:
        take_range(thread, words, record);
        return true;
    case gprof_kind_range_leave:
        close_from(thread, ((const gprof_wire_range_leave *)words)->depth);
        return true;
    case gprof_kind_range_end:
        close_from(thread, ((const gprof_wire_range_end *)words)->depth);
        return true;
    case gprof_kind_range_late:
        close_from(thread, ((const gprof_wire_range_late *)words)->depth);
        return true;
    case gprof_kind_adopt:
        take_adoption(thread, record);
        return true;
    case gprof_kind_local_name:
        take_local_name(thread, record);
        return true;
    case gprof_kind_step_begin:
        thread->begun = *(const gprof_wire_step_begin *)words;
        thread->step_ticks = record->ticks;
        return true;
    case gprof_kind_step_end:
    case gprof_kind_step_late:
        thread->begun.step = 0;
        return true;
    case gprof_kind_thread:
        memset(thread->name, 0, sizeof thread->name);
        memcpy(thread->name, record->data, GPROF_MIN(record->data_size, sizeof thread->name - 1));
        return true;
    case gprof_kind_thread_end:
        end_thread(thread);
        return true;
    default:
        return false;
    }
}

typedef struct giving {
    const gprof_open_ranges *thread;
    gprof_carried_taker *take;
    void *user;
} giving;

static void give(const giving *to, uint32_t kind, uint64_t ticks, const void *words, size_t count,
                 const char *text)
{
    const gprof_carried head = {
        .ticks = ticks,
        .stream = to->thread->stream,
        .tid = to->thread->tid,
        .kind = (uint16_t)kind,
        .word_count = (uint16_t)count,
        .data_size = (uint16_t)(text ? strlen(text) : 0),
    };
    to->take(to->user, &head, words, text);
}

void gprof_open_ranges_give(const gprof_map *threads, gprof_carried_taker *take, void *user)
{
    GPROF_MAP_EACH (gprof_open_ranges, thread, threads) {
        const giving to = {thread, take, user};
        give(&to, gprof_kind_thread, 0, &(uint64_t){0}, 1, thread->name);
        if (thread->begun.step != 0) {
            give(&to, gprof_kind_step_begin, thread->step_ticks, &thread->begun,
                 WORDS_OF(step_begin), NULL);
        }
        for (uint64_t depth = 0; depth < thread->capacity; depth++) {
            const level *at = &thread->levels[depth];
            if (at->local_name) {
                give(&to, gprof_kind_local_name, at->ticks, &depth, 1, at->local_name);
            }
            if (at->kind == gprof_kind_adopt) {
                give(&to, at->kind, at->ticks, &at->adopt, WORDS_OF(adopt), NULL);
            } else if (at->kind != 0) {
                give(&to, at->kind, at->ticks, &at->range, WORDS_OF(range_begin), at->detail);
            }
        }
    }
}

void gprof_open_ranges_clear(gprof_map *threads)
{
    gprof_map_clear(threads, release);
}
