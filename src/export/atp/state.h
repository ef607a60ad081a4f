/* What the parts of the .atp sink share. Records become items as they come; `close` writes them. */
#ifndef GPROF_EXPORT_ATP_STATE_H
#define GPROF_EXPORT_ATP_STATE_H

#include "core/base/map.h"
#include "core/record/wire.h"
#include "export/atp/spool.h"
#include "export/backlog.h"
#include "offline/symbols.h"
#include "reader/call/value.h"

#define GPROF_ATP_DEVICE_LIMIT 128

typedef enum gprof_atp_api {
    GPROF_ATP_OPENCL,
    GPROF_ATP_HSA,
    GPROF_ATP_API_COUNT
} gprof_atp_api;

extern const char *const gprof_atp_backends[GPROF_ATP_API_COUNT];

typedef struct gprof_atp_list {
    uint64_t last;
    uint64_t count;
} gprof_atp_list;

typedef struct gprof_atp_thread {
    gprof_map_link link;
    uint32_t tid;
    gprof_atp_list calls[GPROF_ATP_API_COUNT];
    gprof_atp_list markers;
    uint64_t newest_queue; /* an object key: an HSA queue's record comes just before its call's */
} gprof_atp_thread;

/* A call's item. */
enum {
    GPROF_ATP_API_LINE,
    GPROF_ATP_TIMES,
    GPROF_ATP_STACK_LINE,
    GPROF_ATP_WORK_SIZES
};
enum {
    GPROF_ATP_COMMAND_KEY,
    GPROF_ATP_QUEUE_HANDLE,
    GPROF_ATP_KERNEL_HANDLE
};

/* Text that is gathered in memory, and stays small. */
typedef struct gprof_atp_memo {
    FILE *file;
    char *text;
    size_t size;
} gprof_atp_memo;

typedef struct gprof_atp_header {
    char *command_line;
    gprof_atp_memo lines;
    gprof_atp_memo patterns[2]; /* of this trace: included, excluded */
    char *excluded[GPROF_ATP_API_COUNT];
    bool incomplete;
    bool has_left_out;
} gprof_atp_header;

typedef struct gprof_atp {
    FILE *out;
    gprof_atp_header header;
    gprof_map threads;
    gprof_atp_list packets;
    bool has_calls[GPROF_ATP_API_COUNT];
    bool has_stacks[GPROF_ATP_API_COUNT];
    bool has_markers;

    gprof_spool calls; /* with markers and packets */
    gprof_spool commands;
    gprof_index by_correlation; /* a command's place */
    gprof_index by_object;      /* a context's handle, or an HSA queue's agent */
    gprof_backlog backlog;
    gprof_symbols *symbols;

    /* Of the current trace. */
    uint32_t ids[GPROF_FUNCTION_LIMIT]; /* plus one */
    gprof_entry command_types;
    uint32_t searched_bytes;             /* of the tables, for that type */
    bool is_cpu[GPROF_ATP_DEVICE_LIMIT]; /* by device id */
    size_t agent_count;
    struct {
        uint64_t handle;
        char name[64];
    } agents[GPROF_ATP_DEVICE_LIMIT];
} gprof_atp;

/* ids.c. A function is written under the name that the first gives, and has that name's id. */
const char *gprof_atp_name(const char *function);
uint32_t gprof_atp_id(gprof_atp_api api, const char *function);
bool gprof_atp_has_command(gprof_atp_api api, uint32_t id);

/* fields.c. A printer for a buffer, and one field with no white space in it. */
#define GPROF_ATP_PRINTER(buffer)                    \
    {                                                \
        .text = (buffer), .capacity = sizeof(buffer) \
    }
void gprof_atp_field(gprof_printer *printer, const char *text, const char *space);
void gprof_atp_printf(gprof_printer *printer, const char *format, ...) GPROF_PRINTF(2, 3);
const char *gprof_atp_text(gprof_printer *printer);

/* sink.c. Lines come out in the reverse of the order in which they are added to a block. */
void gprof_atp_append(gprof_atp *atp, gprof_atp_list *list, gprof_atp_item item);
void gprof_atp_add_line(gprof_atp *atp, const char *line);
void gprof_atp_end_block(gprof_atp *atp);

/* calls.c */
void gprof_atp_take_call(gprof_atp *atp, gprof_atp_thread *thread, gprof_atp_api api,
                         const gprof_record *record);

/* commands.c */
void gprof_atp_take_command(gprof_atp *atp, gprof_atp_api api, const gprof_record *record);
void gprof_atp_add_times(gprof_atp *atp, gprof_atp_api api, const gprof_atp_item *call);
void gprof_atp_write_packets(gprof_atp *atp);

/* markers.c */
void gprof_atp_take_marker(gprof_atp *atp, gprof_atp_thread *thread, const gprof_record *record);
void gprof_atp_write_markers(gprof_atp *atp);

/* header.c. Writing it also frees it. */
void gprof_atp_take_header(gprof_atp_header *header, const gprof_record *record);
void gprof_atp_leave_out(gprof_atp_header *header, const char *backend);
void gprof_atp_write_header(gprof_atp *atp);

#endif
