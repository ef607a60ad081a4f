/* Device work: the rest of an enqueue's timestamp line, and HSA's packets. The format cannot mark
 * a time as unknown, so work that was not timed is left out. */
#include "export/atp/state.h"

#include <inttypes.h>

enum {
    NDRANGE_KERNEL = 4592,
    TASK = 4593,
    NATIVE_KERNEL = 4594
};

/* A command's or packet's item. */
enum {
    HEAD,
    MIDDLE,
    TAIL
};
enum {
    TYPE,
    BYTES,
    OBJECT_ID,
    OBJECT_KEY
};

static bool has_byte_count(uint64_t type)
{
    return (type >= 4595 && type <= 4604) || (type >= 4609 && type <= 4611) || type == 4615 ||
           type == 4616 || type == 4618 || type == 4621;
}

static gprof_entry find_command_types(const gprof_tables *tables)
{
    for (gprof_entry entry = 0; (entry = gprof_tables_next(tables, entry)) != 0;) {
        const char *name =
            gprof_tables_text(tables, gprof_typed_of(tables, entry, NULL, 0).type->name);
        if (name && strcmp(name, "cl_command_type") == 0) {
            return entry;
        }
    }
    return 0;
}

/* The type is in a trace only once `api` has been on. */
static const char *command_name(gprof_atp *atp, const gprof_record *record)
{
    if (atp->command_types == 0 && atp->searched_bytes != record->tables->size) {
        atp->searched_bytes = record->tables->size;
        atp->command_types = find_command_types(record->tables);
    }
    const gprof_typed type = gprof_typed_of(record->tables, atp->command_types,
                                            &record->command.type, sizeof record->command.type);
    const gprof_member_entry *member = gprof_typed_member(&type);
    return member ? gprof_tables_text(record->tables, member->name) : "CL_COMMAND_UNKNOWN";
}

static void print_opencl(gprof_atp *atp, const gprof_record *record, gprof_printer parts[3])
{
    const gprof_record_command *command = &record->command;
    gprof_atp_printf(&parts[HEAD], " %" PRIu32 " ", command->type);
    gprof_atp_field(&parts[HEAD], command_name(atp, record), "_");
    gprof_atp_printf(&parts[HEAD], " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64,
                     command->queued_ns, command->submitted_ns, record->start_ns, record->end_ns,
                     command->queue);
    const bool is_cpu = command->device < GPROF_ATP_DEVICE_LIMIT && atp->is_cpu[command->device];
    gprof_atp_field(&parts[MIDDLE], is_cpu ? "CPU_Device" : command->device_name, "_");
    gprof_atp_field(&parts[TAIL], record->name, "_");
}

static void print_kernel_name(gprof_printer *line, const char *name)
{
    char copy[GPROF_NAME_MAX + 1];
    snprintf(copy, sizeof copy, "%s", *name ? name : "<UnknownKernelName>");
    for (char *rest = copy; rest;) {
        const char *part = strsep(&rest, ",");
        if (*part) {
            gprof_atp_field(line, part, "&nbsp;");
        }
        gprof_print(line, rest ? "&comma;" : "");
    }
}

/* A trace has no kernel object, packet header or kernel argument address: kernel_id stands for the
 * first, and 0 for the others. */
static bool print_packet(const gprof_atp *atp, const gprof_record *record, gprof_printer parts[3])
{
    static const char *const types[] = {
        [2] = "KERNEL_DISPATCH", [3] = "BARRIER_AND", [4] = "AGENT_DISPATCH", [5] = "BARRIER_OR"};
    const gprof_record_command *command = &record->command;
    const gprof_launch_shape *shape = &command->shape;
    const bool is_kernel = record->kind == GPROF_RECORD_KERNEL;
    const uint32_t type = is_kernel ? 2 : command->type;
    if (type >= GPROF_COUNT(types) || !types[type] || (type == 2 && !is_kernel)) {
        return false;
    }
    if (is_kernel) {
        print_kernel_name(&parts[HEAD], record->name);
        gprof_atp_printf(&parts[HEAD], " 0x%" PRIx64 " %" PRIu64 " %" PRIu64 " ",
                         command->kernel_id, record->start_ns, record->end_ns);
    }
    gprof_atp_field(&parts[HEAD], command->device_name, "_");
    gprof_atp_printf(&parts[TAIL], " %" PRIu64 " %" PRIu32 " HSA_PACKET_TYPE_%s %" PRIu64 " {0",
                     command->queue, command->device, types[type], atp->packets.count);
    const uint64_t fields[] = {shape->dimensions,
                               shape->local[0],
                               shape->local[1],
                               shape->local[2],
                               0,
                               shape->global[0],
                               shape->global[1],
                               shape->global[2],
                               shape->private_bytes,
                               shape->local_bytes,
                               command->kernel_id,
                               0,
                               0,
                               0};
    for (size_t i = 0; is_kernel && i < GPROF_COUNT(fields); i++) {
        gprof_atp_printf(&parts[TAIL], ",%" PRIu64, fields[i]);
    }
    gprof_print(&parts[TAIL], "}");
    return true;
}

void gprof_atp_take_command(gprof_atp *atp, gprof_atp_api api, const gprof_record *record)
{
    const bool is_packet = api == GPROF_ATP_HSA && record->kind != GPROF_RECORD_COPY;
    const bool is_barrier = is_packet && record->kind == GPROF_RECORD_COMMAND;
    if ((!(record->flags & GPROF_FLAG_TIMED) && !is_barrier) ||
        (record->flags & GPROF_FLAG_REPLAYED)) {
        return;
    }
    char texts[3][GPROF_ITEM_TEXT_MAX];
    gprof_printer parts[3] = {GPROF_ATP_PRINTER(texts[0]), GPROF_ATP_PRINTER(texts[1]),
                              GPROF_ATP_PRINTER(texts[2])};
    if (api == GPROF_ATP_OPENCL) {
        print_opencl(atp, record, parts);
    } else if (!is_packet) {
        gprof_atp_printf(&parts[HEAD], " %" PRIu64 " %" PRIu64, record->start_ns, record->end_ns);
    } else if (!print_packet(atp, record, parts)) {
        return;
    }
    const uint64_t object = is_packet ? record->command.queue : record->command.context;
    const gprof_atp_item item = {
        .numbers = {[TYPE] = record->command.type,
                    [BYTES] = record->bytes,
                    [OBJECT_ID] = object,
                    [OBJECT_KEY] = gprof_index_key(&atp->by_object, object)},
        .texts = {gprof_atp_text(&parts[HEAD]), gprof_atp_text(&parts[MIDDLE]),
                  gprof_atp_text(&parts[TAIL])}};
    if (is_packet) {
        gprof_atp_append(atp, &atp->packets, item);
    } else {
        gprof_index_set(&atp->by_correlation,
                        gprof_index_key(&atp->by_correlation, record->correlation),
                        gprof_spool_add(&atp->commands, &item));
    }
}

static void print_opencl_tail(gprof_atp *atp, gprof_printer *line, const gprof_atp_item *call,
                              const gprof_atp_item *command)
{
    const uint64_t type = command->numbers[TYPE];
    gprof_atp_printf(line, " 0x%" PRIx64 " %" PRIu64 " 0x%" PRIx64 " ",
                     call->numbers[GPROF_ATP_QUEUE_HANDLE], command->numbers[OBJECT_ID],
                     gprof_index_get(&atp->by_object, command->numbers[OBJECT_KEY]));
    gprof_print(line, command->texts[MIDDLE]);
    if (type == NDRANGE_KERNEL || type == TASK || type == NATIVE_KERNEL) {
        gprof_atp_printf(line, " 0x%" PRIx64, call->numbers[GPROF_ATP_KERNEL_HANDLE]);
    }
    if (type == NDRANGE_KERNEL || type == TASK) {
        gprof_print(line, " ");
        gprof_print(line, command->texts[TAIL]);
        gprof_print(line, call->texts[GPROF_ATP_WORK_SIZES]);
    } else if (has_byte_count(type)) {
        gprof_atp_printf(line, " %" PRIu64, command->numbers[BYTES]);
    }
}

void gprof_atp_add_times(gprof_atp *atp, gprof_atp_api api, const gprof_atp_item *call)
{
    char text[4 * GPROF_ITEM_TEXT_MAX];
    gprof_printer line = GPROF_ATP_PRINTER(text);
    gprof_print(&line, call->texts[GPROF_ATP_TIMES]);
    const uint64_t place =
        gprof_index_get(&atp->by_correlation, call->numbers[GPROF_ATP_COMMAND_KEY]);
    if (place != 0) {
        const gprof_atp_item command = gprof_spool_read(&atp->commands, place);
        gprof_print(&line, command.texts[HEAD]);
        if (api == GPROF_ATP_OPENCL) {
            print_opencl_tail(atp, &line, call, &command);
        }
    }
    gprof_atp_add_line(atp, gprof_atp_text(&line));
}

void gprof_atp_write_packets(gprof_atp *atp)
{
    if (atp->packets.count == 0) {
        return;
    }
    fprintf(atp->out, "=====hsa Kernel Timestamp Output=====\n%" PRIu64 "\n", atp->packets.count);
    for (uint64_t place = atp->packets.last; place != 0;) {
        const gprof_atp_item packet = gprof_spool_read(&atp->calls, place);
        char text[2 * GPROF_ITEM_TEXT_MAX];
        gprof_printer line = GPROF_ATP_PRINTER(text);
        gprof_print(&line, packet.texts[HEAD]);
        gprof_atp_printf(&line, " {%" PRIu64 "}",
                         gprof_index_get(&atp->by_object, packet.numbers[OBJECT_KEY]));
        gprof_print(&line, packet.texts[TAIL]);
        gprof_atp_add_line(atp, gprof_atp_text(&line));
        place = packet.previous;
    }
    gprof_atp_end_block(atp);
}
