/* Structs of ROCm releases after 7.2, which the headers that we build with lack. Each has only the
 * members that we use, and padding for the rest. */
#ifndef GPROF_HSA_TABLE_NEWER_H
#define GPROF_HSA_TABLE_NEWER_H

#include <hsa/hsa.h>

/* Both descriptors begin with this version. Any other is passed on unread. */
#define GPROF_HSA_DESCRIPTOR_VERSION 1

/* hsa_amd_queue_create_desc_t */
typedef struct gprof_hsa_queue_descriptor {
    uint16_t version;
    uint16_t flags;
    uint8_t engine; /* 0 for a queue of AQL packets */
    uint32_t ring_bytes;
    uint32_t priority;
    void (*on_error)(hsa_status_t status, hsa_queue_t *source, void *data);
    void *error_data;
    hsa_queue_t *queue;
    uint8_t rest[56];
} gprof_hsa_queue_descriptor;

enum {
    GPROF_HSA_COPY_BROADCAST = 1,
    GPROF_HSA_COPY_SWAP = 2,
    GPROF_HSA_COPY_TYPES = 6
};

/* hsa_amd_memory_copy_op_t. The lists are in use when `entries` is not 0, but a broadcast has one
 * source and one size. */
typedef struct gprof_hsa_copy_descriptor {
    uint16_t version;
    uint16_t type;
    uint16_t entries;
    hsa_signal_t done;
    union {
        void *from;
        void **from_list;
    };
    hsa_agent_t from_agent;
    union {
        hsa_agent_t to_agent;
        hsa_agent_t *to_agent_list;
    };
    union {
        void *to;
        void **to_list;
    };
    union {
        size_t bytes;
        size_t *bytes_list;
    };
    size_t swapped_bytes;
    uint8_t rest[64];
} gprof_hsa_copy_descriptor;

/* hsa_amd_ext_kernel_dispatch_packet_t, which counts clusters of work-groups. */
typedef struct gprof_hsa_cluster_dispatch {
    uint16_t header;
    uint8_t format;
    uint8_t setup;
    uint16_t workgroup_size[3];
    uint32_t clusters_x;
    uint16_t clusters_y;
    uint16_t clusters_z;
    uint8_t cluster_size[3];
    uint32_t as_in_a_kernel_dispatch[6];
    hsa_signal_t after;
    hsa_signal_t completion_signal;
} gprof_hsa_cluster_dispatch;

_Static_assert(sizeof(gprof_hsa_queue_descriptor) == 96, "ROCr's size");
_Static_assert(sizeof(gprof_hsa_copy_descriptor) == 128, "ROCr's size");
_Static_assert(sizeof(gprof_hsa_cluster_dispatch) == 64, "a packet's size");

#endif
