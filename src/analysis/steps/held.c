#include "analysis/steps/held.h"

#include "reader/traits.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#define obstack_chunk_alloc xmalloc
#define obstack_chunk_free free

void gprof_held_begin(gprof_held *self)
{
    *self = (gprof_held){.records = XNEWVEC(gprof_record, GPROF_HELD_LIMIT)};
    obstack_init(&self->texts);
}

void gprof_held_empty(gprof_held *self)
{
    obstack_free(&self->texts, NULL);
    obstack_init(&self->texts);
    memset((void *)self->recent, 0, sizeof self->recent);
    self->count = 0;
    self->text_bytes = 0;
}

void gprof_held_clear(gprof_held *self)
{
    obstack_free(&self->texts, NULL);
    free(self->records);
}

static void *copy_of(gprof_held *self, const void *bytes, size_t size)
{
    self->text_bytes += size;
    return bytes ? obstack_copy(&self->texts, bytes, (int)size) : NULL;
}

GPROF_INLINE void keep(gprof_held *self, const char **text)
{
    if (*text && !gprof_text_lasts(self->tables, *text)) {
        const uint64_t slot = (uintptr_t)*text * UINT64_C(0x9e3779b97f4a7c15) >> 32;
        const char **copy = &self->recent[slot % GPROF_COUNT(self->recent)];
        if (!*copy || strcmp(*copy, *text) != 0) {
            *copy = copy_of(self, *text, strlen(*text) + 1);
        }
        *text = *copy;
    }
}

static void keep_members(gprof_held *self, gprof_record *record)
{
    switch (record->kind) {
    case GPROF_RECORD_KERNEL:
    case GPROF_RECORD_COPY:
    case GPROF_RECORD_COMMAND:
        keep(self, &record->command.device_name);
        break;
    case GPROF_RECORD_API:
        record->call.words =
            copy_of(self, record->call.words, record->call.word_count * sizeof(uint64_t));
        record->call.data = copy_of(self, record->call.data, record->call.data_size);
        break;
    case GPROF_RECORD_DEVICE:
        keep(self, &record->device.type);
        keep(self, &record->device.vendor);
        keep(self, &record->device.platform);
        keep(self, &record->device.version);
        keep(self, &record->device.driver);
        keep(self, &record->device.graph);
        break;
    case GPROF_RECORD_ALLOC:
    case GPROF_RECORD_FREE:
    case GPROF_RECORD_RESERVE:
    case GPROF_RECORD_RELEASE:
    case GPROF_RECORD_LEAK:
        keep(self, &record->memory.pool);
        keep(self, &record->memory.alloc_op);
        keep(self, &record->memory.device_name);
        break;
    case GPROF_RECORD_OBJECT:
        keep(self, &record->object.device_name);
        break;
    case GPROF_RECORD_COUNTER:
        keep(self, &record->counter.category);
        keep(self, &record->counter.unit);
        break;
    case GPROF_RECORD_OVERFLOW:
    case GPROF_RECORD_DUMP:
    case GPROF_RECORD_CHECK:
        keep(self, &record->dump.path);
        keep(self, &record->dump.ranges);
        keep(self, &record->dump.evidence);
        keep(self, &record->dump.unchecked);
        break;
    default:
        break;
    }
}

void gprof_held_add(gprof_held *self, const gprof_record *record)
{
    gprof_record *copy = &self->records[self->count++];
    *copy = *record;
    self->tables = record->tables;
    keep(self, &copy->name);
    keep(self, &copy->op);
    keep(self, &copy->detail);
    keep(self, &copy->backend);
    keep_members(self, copy);
}
