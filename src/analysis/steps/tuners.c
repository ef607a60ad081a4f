/* A tuner waits after every launch or two, to time them, and goes on building new code for as long
 * as it launches. A server's threads may do the first, but they soon have all the code that they
 * need. A compiler deals its candidates out to a pool, so the second is asked of the threads
 * together. */
#include "analysis/steps/tuners.h"

#include "analysis/table.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

/* The launches are divided into so many equal parts, and each must have a build. */
#define PARTS 4

typedef struct thread {
    gprof_row row;
    uint64_t launches;
    uint64_t awaited;  /* the launches that a wait followed before the next one did */
    bool has_launched; /* since its last wait */
} thread;

static int ascending(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

bool gprof_tuners_have(const gprof_tuners *self, uint32_t tid)
{
    return bsearch(&tid, self->tids, self->count, sizeof tid, ascending) != NULL;
}

/* Lists the threads that wait after every launch or two, and returns how many those launched. */
static uint64_t list_waiting(gprof_tuners *self, const gprof_beat *beats, size_t count,
                             uint32_t main_tid)
{
    gprof_table *threads = XNEW(gprof_table);
    *threads = GPROF_TABLE(thread, SIZE_MAX);
    for (const gprof_beat *beat = beats; beat < beats + count; beat++) {
        const bool launches = beat->sort == GPROF_BEAT_LAUNCH;
        if (beat->tid != main_tid &&
            (launches || beat->sort == GPROF_BEAT_WAIT || beat->sort == GPROF_BEAT_TRANSFER_WAIT)) {
            thread *own = gprof_table_by_key(threads, beat->tid, 0, 0);
            own->launches += launches;
            own->awaited += own->has_launched && !launches;
            own->has_launched = launches;
        }
    }
    uint64_t launches = 0;
    GPROF_TABLE_EACH (thread, each, threads) {
        if (3 * each->awaited > each->launches && self->count < GPROF_TUNER_LIMIT) {
            self->tids[self->count++] = (uint32_t)each->row.key[0];
            launches += each->launches;
        }
    }
    qsort(self->tids, self->count, sizeof *self->tids, ascending);
    gprof_table_clear(threads);
    free(threads);
    return launches;
}

static bool keep_building(const gprof_tuners *self, const gprof_beat *beats, size_t count,
                          uint64_t launches)
{
    unsigned parts = 0;
    uint64_t launched = 0;
    for (const gprof_beat *beat = beats; beat < beats + count && launched < launches; beat++) {
        if (beat->sort == GPROF_BEAT_LAUNCH) {
            launched += gprof_tuners_have(self, beat->tid);
        } else if (beat->sort == GPROF_BEAT_BUILD && gprof_tuners_have(self, beat->tid)) {
            parts |= 1u << (PARTS * launched / launches);
        }
    }
    return parts == (1u << PARTS) - 1;
}

void gprof_tuners_find(gprof_tuners *self, const gprof_beat *beats, size_t count, uint32_t main_tid)
{
    self->count = 0;
    const uint64_t launches = list_waiting(self, beats, count, main_tid);
    if (!keep_building(self, beats, count, launches)) {
        self->count = 0;
    }
}
