/* Collects records, from a trace or live, so that a test can look through them. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static void copy_text(const char **text)
{
    if (*text) {
        *text = keep(strdup(*text));
    }
}

static void copy_texts(gprof_record *record)
{
    copy_text(&record->name);
    copy_text(&record->op);
    copy_text(&record->detail);
    copy_text(&record->backend);
    switch (record->kind) {
    case GPROF_RECORD_PROCESS:
        copy_text(&record->process.host);
        copy_text(&record->process.version);
        break;
    case GPROF_RECORD_KERNEL:
    case GPROF_RECORD_COPY:
    case GPROF_RECORD_COMMAND:
        copy_text(&record->command.device_name);
        break;
    case GPROF_RECORD_DEVICE:
        copy_text(&record->device.type);
        copy_text(&record->device.vendor);
        copy_text(&record->device.platform);
        copy_text(&record->device.version);
        copy_text(&record->device.driver);
        copy_text(&record->device.graph);
        break;
    case GPROF_RECORD_ALLOC:
    case GPROF_RECORD_FREE:
    case GPROF_RECORD_RESERVE:
    case GPROF_RECORD_RELEASE:
    case GPROF_RECORD_LEAK:
        copy_text(&record->memory.pool);
        copy_text(&record->memory.alloc_op);
        copy_text(&record->memory.device_name);
        break;
    case GPROF_RECORD_OBJECT:
        copy_text(&record->object.device_name);
        break;
    case GPROF_RECORD_COUNTER:
        copy_text(&record->counter.category);
        copy_text(&record->counter.unit);
        break;
    case GPROF_RECORD_OVERFLOW:
    case GPROF_RECORD_DUMP:
    case GPROF_RECORD_CHECK:
        copy_text(&record->dump.path);
        copy_text(&record->dump.ranges);
        copy_text(&record->dump.evidence);
        copy_text(&record->dump.unchecked);
        break;
    default:
        break;
    }
}

static void append(const gprof_record *const *batch, size_t count, void *user)
{
    records *all = user;
    if (all->count + count > all->capacity) {
        all->capacity = 2 * (all->count + count);
        all->items = reallocarray(all->items, all->capacity, sizeof *all->items);
        if (!all->items) {
            abort();
        }
    }
    for (size_t i = 0; i < count; i++) {
        all->items[all->count] = *batch[i];
        copy_texts(&all->items[all->count++]);
    }
}

records *read_trace(const char *path)
{
    records *all = keep(calloc(1, sizeof *all));
    const gprof_sink sink = {.size = sizeof sink, .write = append, .user = all};
    gprof_trace *trace = NULL;
    assert_ok(gprof_trace_open(path, &trace));
    assert_ok(gprof_trace_replay(trace, &sink));
    gprof_trace_close(trace);
    return all;
}

records *collect(uint64_t *id)
{
    records *all = keep(calloc(1, sizeof *all));
    const gprof_sink sink = {.size = sizeof sink, .write = append, .user = all};
    assert_ok(gprof_add_sink(&sink, id));
    return all;
}

static bool matches(const gprof_record *record, gprof_record_kind kind, const char *name)
{
    return record->kind == kind && (!name || strcmp(record->name, name) == 0);
}

size_t count_records(const records *all, gprof_record_kind kind, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        count += matches(&all->items[i], kind, name);
    }
    return count;
}

const gprof_record *find_record(const records *all, gprof_record_kind kind, const char *name,
                                size_t index)
{
    size_t seen = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (matches(&all->items[i], kind, name) && seen++ == index) {
            return &all->items[i];
        }
    }
    cr_assert_fail("no %s record %zu named %s: there are %zu", gprof_record_kind_name(kind), index,
                   name ? name : "anything", seen);
    abort();
}

const gprof_record_end *end_of(const records *all)
{
    return &find_record(all, GPROF_RECORD_END, NULL, 0)->end;
}
