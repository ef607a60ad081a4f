/* The codec of Arm NN's external-profiling protocol, which gatord and Streamline speak. The
 * profiled program is the client. Both directions are here: the library and the monitor share it.
 */
#ifndef GPROF_COUNTERS_ARM_PROTOCOL_H
#define GPROF_COUNTERS_ARM_PROTOCOL_H

#include "core/base/socket.h"

#define GPROF_ARM_HEADER_BYTES 8
#define GPROF_ARM_VERSION (UINT32_C(1) << 22) /* 1.0.0 */
#define GPROF_ARM_MAJOR(version) ((version) >> 22)
#define GPROF_ARM_PERIOD_US_MIN 1000

/* What a gprof client calls itself in its metadata. */
#define GPROF_ARM_INFO "gprof"

/* Limits on a packet's body, on one text, and on the rows of a directory's or the metadata's lists.
 * A selection of every possible uid fits. */
#define GPROF_ARM_FROM_SERVER_MAX (128 * GPROF_KIB + 4)
#define GPROF_ARM_FROM_CLIENT_MAX GPROF_MIB
#define GPROF_ARM_TEXT_MAX 4096
#define GPROF_ARM_ROWS_MAX 4096

/* X(constant, family, id), in the order of libarmnn's version table. */
#define GPROF_ARM_TYPES(X)      \
    X(METADATA, 0, 0)           \
    X(ACKNOWLEDGE, 0, 1)        \
    X(DIRECTORY, 0, 2)          \
    X(REQUEST_DIRECTORY, 0, 3)  \
    X(SELECTION, 0, 4)          \
    X(JOB_SELECTION, 0, 5)      \
    X(TIMELINE_ON, 0, 6)        \
    X(TIMELINE_OFF, 0, 7)       \
    X(CAPTURE, 3, 0)            \
    X(CAPTURE_BEFORE_JOB, 3, 8) \
    X(CAPTURE_AFTER_JOB, 3, 9)  \
    X(TIMELINE_DIRECTORY, 1, 0) \
    X(TIMELINE_MESSAGES, 1, 1)

enum {
#define GPROF_ARM_CONSTANT(constant, family, id) GPROF_ARM_##constant = (family) << 26 | (id) << 16,
    GPROF_ARM_TYPES(GPROF_ARM_CONSTANT)
#undef GPROF_ARM_CONSTANT
};

typedef struct gprof_arm_version {
    uint32_t type;
    uint32_t version;
} gprof_arm_version;

typedef struct gprof_arm_metadata {
    uint32_t version;
    uint32_t data_max;
    uint32_t pid; /* only a claim */
    const char *info;
    const char *hardware;
    const char *software;
    const char *process;
    size_t version_count;
    const gprof_arm_version *versions;
} gprof_arm_metadata;

/* A device and its cores, or a counter set and how many of it may be enabled together. */
typedef struct gprof_arm_group {
    uint16_t uid;
    uint16_t count;
    const char *name;
} gprof_arm_group;

typedef struct gprof_arm_category {
    const char *name;
    size_t counter_count; /* the directory's next so many counters */
} gprof_arm_category;

typedef struct gprof_arm_counter {
    uint16_t uid;
    uint16_t max_uid; /* above `uid` where each core has its own */
    uint16_t device;
    uint16_t set;
    bool absolute;
    bool stepped;
    double multiplier;
    const char *name;
    const char *description;
    const char *unit; /* NULL for none */
} gprof_arm_counter;

typedef struct gprof_arm_directory {
    size_t device_count;
    size_t set_count;
    size_t category_count;
    size_t counter_count;
    const gprof_arm_group *devices;
    const gprof_arm_group *sets;
    const gprof_arm_category *categories;
    const gprof_arm_counter *counters;
} gprof_arm_directory;

/* Periodic or for a job, and the response to either. */
typedef struct gprof_arm_selection {
    bool empty; /* no body at all, which stops capture */
    uint32_t period_us;
    uint64_t job;
    size_t count;
    const uint16_t *uids;
} gprof_arm_selection;

typedef struct gprof_arm_value {
    uint16_t uid;
    uint32_t value;
} gprof_arm_value;

typedef struct gprof_arm_capture {
    uint64_t time_ns;
    uint64_t job;
    size_t count;
    const gprof_arm_value *values; /* a uid may come more than once */
} gprof_arm_capture;

/* A timeline's text, which need not end with a NUL. */
typedef struct gprof_arm_text {
    const char *bytes;
    uint32_t size;
} gprof_arm_text;

typedef struct gprof_arm_declaration {
    uint32_t id;
    gprof_arm_text name;
    gprof_arm_text title;
    gprof_arm_text types;
    gprof_arm_text arguments;
} gprof_arm_declaration;

typedef struct gprof_arm_timeline_directory {
    uint8_t version;
    uint8_t guid_bytes;
    uint8_t thread_id_bytes;
    uint8_t missing_bytes; /* libarmnn leaves out the last text's NUL and padding */
    size_t count;
    const gprof_arm_declaration *declarations;
} gprof_arm_timeline_directory;

#define GPROF_ARM_ARGUMENTS_MAX 5

typedef struct gprof_arm_message_form {
    const char *name;
    const char *types; /* p a GUID, s a text, I 32 bits, @ a time, t a thread */
    const char *arguments[GPROF_ARM_ARGUMENTS_MAX];
} gprof_arm_message_form;

/* By a message's id. */
extern const gprof_arm_message_form gprof_arm_message_forms[5];

typedef struct gprof_arm_message {
    uint32_t id;
    uint64_t numbers[GPROF_ARM_ARGUMENTS_MAX]; /* by the argument's place */
    gprof_arm_text text;
} gprof_arm_message;

typedef struct gprof_arm_messages {
    size_t count;
    const gprof_arm_message *items;
} gprof_arm_messages;

/* A type that is not in the table above, like one without a body, uses no member of the union. */
typedef struct gprof_arm_packet {
    uint32_t type;
    union {
        gprof_arm_metadata metadata;
        gprof_arm_directory directory;
        gprof_arm_selection selection;
        gprof_arm_capture capture;
        gprof_arm_timeline_directory timeline;
        gprof_arm_messages messages;
    };
    void *memory; /* a decoded packet's lists, which the caller frees */
} gprof_arm_packet;

/* What the client chose for a connection. Zero is right for a client of ours. */
typedef struct gprof_arm_dialect {
    bool big_endian;
    bool wide_thread_ids;
} gprof_arm_dialect;

/* Zero it to begin, and free `bytes` at the end. */
typedef struct gprof_arm_buffer {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
} gprof_arm_buffer;

/* Appends a whole packet or, if memory has run out, nothing. */
bool gprof_arm_encode(const gprof_arm_packet *packet, gprof_arm_dialect dialect,
                      gprof_arm_buffer *buffer);

/* Decodes the packet that `bytes` begin with, and leaves its size in `*used`, or 0 if the rest of
 * it is yet to come. Its texts point into `bytes`. Metadata and a timeline directory update
 * `dialect`. Errors: FORMAT, LIMIT; `*used` is then 0 only if no later packet can be found. */
gprof_status gprof_arm_decode(const uint8_t *bytes, size_t size, size_t body_max,
                              gprof_arm_dialect *dialect, gprof_arm_packet *packet, size_t *used);

/* Appends what a socket has to give. False once the peer has gone, or memory has run out. */
bool gprof_arm_receive(int fd, gprof_arm_buffer *buffer);

/* Sends what a socket will take, in one write, and removes that. False once the peer has gone. */
bool gprof_arm_send(int fd, gprof_arm_buffer *buffer);

void gprof_arm_discard(gprof_arm_buffer *buffer, size_t size);

/* gatord's socket for "gatord", else the one at that path. Errors: CONFIG, LIMIT. */
gprof_status gprof_arm_address(const char *server, gprof_address *address);

#endif
