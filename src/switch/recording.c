#include "switch/recording.h"

#define FIELD(member) offsetof(gprof_recording_settings, member)
#define HOUR_MS 3600000
#define BYTES_MAX (UINT64_C(1) << 53)

static const gprof_config_key keys[] = {
    {.name = "output",
     .type = GPROF_KEY_PATH,
     .offset = FIELD(recorder.output),
     .initial = "\"gprof-%p.gprof\"",
     .help = "the trace's path: %p is the pid, %h the host, %r the rank, %t the time; null for no "
             "file"},
    {.name = "rank",
     .type = GPROF_KEY_COUNT,
     .offset = FIELD(rank),
     .most = INT32_MAX,
     .is_optional = true,
     .help =
         "this process's rank; by default RANK, OMPI_COMM_WORLD_RANK, PMI_RANK or SLURM_PROCID"},
    {.name = "recording.buffer_kib",
     .type = GPROF_KEY_COUNT,
     .offset = FIELD(recorder.buffer_kib),
     .is_optional = true,
     .least = 64,
     .most = GPROF_PAGE_LIMIT * GPROF_PAGE_BYTES / GPROF_KIB,
     .help = "the rings' size, of which a thread holds 16 KiB while it records; by default 8192, "
             "and more for very many threads"},
    {.name = "recording.rings_directory",
     .type = GPROF_KEY_PATH,
     .offset = FIELD(recorder.rings_directory),
     .help = "where the rings' file goes, such as /dev/shm; by default beside the trace"},
    {.name = "recording.segment_bytes",
     .type = GPROF_KEY_COUNT,
     .offset = FIELD(recorder.limits.segment_bytes),
     .most = BYTES_MAX,
     .help = "begin a new file beside the trace when it has this size; 0: no limit"},
    {.name = "recording.keep_bytes",
     .type = GPROF_KEY_COUNT,
     .offset = FIELD(recorder.limits.keep_bytes),
     .most = BYTES_MAX,
     .help = "remove this process's oldest segments, so that all fit in this; 0: no limit"},
    {.name = "recording.flush_ms",
     .type = GPROF_KEY_COUNT,
     .offset = FIELD(drain.flush_ms),
     .initial = "100",
     .least = 1,
     .most = HOUR_MS,
     .help = "how often records go to the trace file and the sinks"},
    {.name = "recording.wait_ms",
     .type = GPROF_KEY_COUNT,
     .offset = FIELD(drain.wait_ms),
     .initial = "1000",
     .most = HOUR_MS,
     .help = "how long a thread with full rings waits for the trace file; 0: drop at once"},
    {.name = "recording.sink_queue_kib",
     .type = GPROF_KEY_COUNT,
     .offset = FIELD(sink_queue_kib),
     .initial = "8192",
     .least = 16,
     .most = GPROF_MIB,
     .help = "how far a sink may fall behind before it loses records"},
    {.name = "recording.arguments",
     .type = GPROF_KEY_BOOL,
     .offset = FIELD(recorder.arguments),
     .help = "record the whole command line, and long kernel arguments; both may hold secrets"},
    {.name = "flight.keep_ms",
     .type = GPROF_KEY_COUNT,
     .offset = FIELD(flight.keep_ms),
     .most = HOUR_MS,
     .help =
         "keep this much in the rings, and write it out only on a trigger; 0: write everything"},
    {.name = "flight.after_ms",
     .type = GPROF_KEY_COUNT,
     .offset = FIELD(flight.after_ms),
     .initial = "100",
     .most = HOUR_MS,
     .help = "go on writing for this long after a trigger"},
    {0},
};

static void apply(const void *data)
{
    const gprof_recording_settings *settings = data;
    gprof_drain_configure(&settings->drain);
    gprof_flight_configure(&settings->flight);
}

static const gprof_config_section section = {
    .keys = keys, .size = sizeof(gprof_recording_settings), .apply = apply};

const gprof_module gprof_recording_module = {.name = "recording", .config = &section};
