#include "export/atp.h"

#include "core/base/error.h"
#include "export/atp/state.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const api_names[GPROF_ATP_API_COUNT] = {"ocl", "hsa"};

void gprof_atp_append(gprof_atp *atp, gprof_atp_list *list, gprof_atp_item item)
{
    item.previous = list->last;
    list->last = gprof_spool_add(&atp->calls, &item);
    list->count++;
}

void gprof_atp_add_line(gprof_atp *atp, const char *line)
{
    const size_t size = strlen(line);
    uint8_t *room = gprof_backlog_add(&atp->backlog, size + 1);
    *(uint8_t *)mempcpy(room, line, size) = '\n';
}

void gprof_atp_end_block(gprof_atp *atp)
{
    gprof_backlog_finish(&atp->backlog, atp->out);
    atp->backlog.spool = NULL;
    atp->backlog.block.used = 0;
}

static gprof_atp_thread *thread_of(gprof_atp *atp, uint32_t tid)
{
    gprof_atp_thread *thread = GPROF_MAP_FIND(&atp->threads, tid);
    if (!thread) {
        thread = gprof_outfile_need(calloc(1, sizeof *thread));
        thread->tid = tid;
        gprof_outfile_need(GPROF_MAP_ADD(&atp->threads, thread, tid) ? thread : NULL);
    }
    return thread;
}

static void begin_trace(gprof_atp *atp)
{
    gprof_index_next_trace(&atp->by_correlation);
    gprof_index_next_trace(&atp->by_object);
    memset(atp->ids, 0, sizeof atp->ids);
    memset(atp->is_cpu, 0, sizeof atp->is_cpu);
    atp->command_types = 0;
    atp->searched_bytes = 0;
    atp->agent_count = 0;
}

static void take_object(gprof_atp *atp, gprof_atp_api api, const gprof_record *record)
{
    if (record->flags & GPROF_FLAG_DESTROYED) {
        return;
    }
    if (strcmp(record->name, "context") == 0) {
        gprof_index_set(&atp->by_object, gprof_index_key(&atp->by_object, record->object.id),
                        record->object.handle);
    } else if (api == GPROF_ATP_HSA && strcmp(record->name, "queue") == 0) {
        thread_of(atp, record->tid)->newest_queue =
            gprof_index_key(&atp->by_object, record->object.id);
    }
}

static void take_from_backend(gprof_atp *atp, const gprof_record *record)
{
    const char *backend = record->backend ? record->backend : "";
    gprof_atp_api api = 0;
    while (api < GPROF_ATP_API_COUNT && strcmp(backend, gprof_atp_backends[api]) != 0) {
        api++;
    }
    if (api == GPROF_ATP_API_COUNT) {
        if (record->kind != GPROF_RECORD_OBJECT) {
            gprof_atp_leave_out(&atp->header, backend);
        }
    } else if (record->kind == GPROF_RECORD_API) {
        gprof_atp_take_call(atp, thread_of(atp, record->tid), api, record);
    } else if (record->kind == GPROF_RECORD_OBJECT) {
        take_object(atp, api, record);
    } else {
        gprof_atp_take_command(atp, api, record);
    }
}

static void take_record(gprof_atp *atp, const gprof_record *record)
{
    switch (record->kind) {
    case GPROF_RECORD_API:
    case GPROF_RECORD_KERNEL:
    case GPROF_RECORD_COPY:
    case GPROF_RECORD_COMMAND:
    case GPROF_RECORD_OBJECT:
        take_from_backend(atp, record);
        return;
    case GPROF_RECORD_STEP:
    case GPROF_RECORD_RANGE:
    case GPROF_RECORD_SPAN:
    case GPROF_RECORD_MARK:
        gprof_atp_take_marker(atp, thread_of(atp, record->tid), record);
        return;
    case GPROF_RECORD_PROCESS:
        begin_trace(atp);
        break;
    case GPROF_RECORD_DEVICE:
        if (record->device.id < GPROF_ATP_DEVICE_LIMIT && record->device.type) {
            atp->is_cpu[record->device.id] = strcmp(record->device.type, "cpu") == 0;
        }
        break;
    default:
        break;
    }
    gprof_atp_take_header(&atp->header, record);
}

static void write_records(const gprof_record *const *records, size_t count, void *user)
{
    for (size_t i = 0; i < count; i++) {
        take_record(user, records[i]);
    }
}

/* `line` is which of a call's lines the section holds. */
static void write_calls(gprof_atp *atp, gprof_atp_api api, const char *section, int line)
{
    fprintf(atp->out, "=====%s %s Output=====\n", api_names[api], section);
    GPROF_MAP_EACH (const gprof_atp_thread, thread, &atp->threads) {
        const gprof_atp_list *calls = &thread->calls[api];
        if (calls->count == 0) {
            continue;
        }
        fprintf(atp->out, "%" PRIu32 "\n%" PRIu64 "\n", thread->tid, calls->count);
        for (uint64_t place = calls->last; place != 0;) {
            const gprof_atp_item call = gprof_spool_read(&atp->calls, place);
            if (line == GPROF_ATP_TIMES) {
                gprof_atp_add_times(atp, api, &call);
            } else {
                gprof_atp_add_line(atp, call.texts[line]);
            }
            place = call.previous;
        }
        gprof_atp_end_block(atp);
    }
}

static void write_file(gprof_atp *atp)
{
    gprof_atp_write_header(atp);
    for (gprof_atp_api api = 0; api < GPROF_ATP_API_COUNT; api++) {
        if (atp->has_calls[api]) {
            write_calls(atp, api, "API Trace", GPROF_ATP_API_LINE);
            write_calls(atp, api, "Timestamp", GPROF_ATP_TIMES);
        }
    }
    gprof_atp_write_packets(atp);
    gprof_atp_write_markers(atp);
    for (gprof_atp_api api = 0; api < GPROF_ATP_API_COUNT; api++) {
        if (atp->has_stacks[api]) {
            write_calls(atp, api, "Stack Trace", GPROF_ATP_STACK_LINE);
        }
    }
}

static void close_sink(void *user)
{
    gprof_atp *atp = user;
    write_file(atp);
    gprof_map_clear(&atp->threads, free);
    gprof_spool_close(&atp->calls);
    gprof_spool_close(&atp->commands);
    gprof_index_close(&atp->by_correlation);
    gprof_index_close(&atp->by_object);
    gprof_symbols_free(atp->symbols);
    free(atp);
}

gprof_status gprof_atp_sink(FILE *out, gprof_sink *sink)
{
    gprof_atp *atp = calloc(1, sizeof *atp);
    if (!atp) {
        return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
    }
    atp->out = out;
    atp->symbols = gprof_symbols_new();
    *sink = (gprof_sink){
        .size = sizeof *sink, .write = write_records, .close = close_sink, .user = atp};
    return GPROF_OK;
}
