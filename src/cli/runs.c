#include "cli/runs.h"

#include "reader/reader.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

typedef struct named {
    const char *path;
    struct stat file;
    uint64_t trace_id;
    uint64_t segment; /* 0 if it is none */
    size_t run;       /* the index of the first path of its recording */
    bool is_repeat;
} named;

/* A pipe can be read only once, so it is not looked into. */
static void look_at(named *trace, bool looks_inside)
{
    gprof_trace *opened = NULL;
    if (stat(trace->path, &trace->file) == 0 && S_ISREG(trace->file.st_mode) && looks_inside &&
        gprof_trace_open(trace->path, &opened) == GPROF_OK) {
        trace->trace_id = gprof_trace_origin_of(opened)->start.trace_id;
        trace->segment = gprof_trace_origin_of(opened)->block.segment;
    }
    gprof_trace_close(opened);
}

static bool share_recording(const named *one, const named *other)
{
    return one->segment != 0 && other->segment != 0 && one->trace_id == other->trace_id;
}

/* Copies of one file stay traces of their own, unless they are given with other segments. */
static void place(named *all, size_t count, named *trace)
{
    bool has_others = false;
    for (const named *other = all; !has_others && other < all + count; other++) {
        has_others = share_recording(trace, other) && other->segment != trace->segment;
    }
    for (const named *earlier = all; earlier < trace; earlier++) {
        const bool joins = has_others && share_recording(trace, earlier);
        trace->run = joins ? earlier->run : trace->run;
        trace->is_repeat |=
            (joins && earlier->segment == trace->segment) ||
            (trace->file.st_ino != 0 && gprof_is_same_file(&trace->file, &earlier->file));
    }
}

static int compare(const void *left, const void *right)
{
    const named *one = left;
    const named *other = right;
    return one->run != other->run
               ? (one->run > other->run) - (one->run < other->run)
               : (one->segment > other->segment) - (one->segment < other->segment);
}

gprof_runs gprof_runs_find(const char *const *paths, size_t count)
{
    named *all = xcalloc(count + 1, sizeof *all);
    for (size_t i = 0; i < count; i++) {
        all[i] = (named){.path = paths[i], .run = i};
        look_at(&all[i], count > 1);
    }
    for (size_t i = 0; i < count; i++) {
        place(all, count, &all[i]);
    }
    qsort(all, count, sizeof *all, compare);

    gprof_runs runs = {
        .paths = xcalloc(count + 1, sizeof *runs.paths),
        .starts = xcalloc(count + 1, sizeof *runs.starts),
    };
    size_t kept = 0;
    size_t run = SIZE_MAX;
    for (const named *trace = all; trace < all + count; trace++) {
        if (trace->is_repeat) {
            continue;
        }
        if (trace->run != run) {
            runs.starts[runs.count++] = kept;
            run = trace->run;
        }
        runs.paths[kept++] = trace->path;
    }
    runs.starts[runs.count] = kept;
    free(all);
    return runs;
}

void gprof_runs_free(gprof_runs *runs)
{
    free(runs->paths);
    free(runs->starts);
}
