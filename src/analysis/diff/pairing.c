#include "analysis/diff/pairing.h"

#include <libiberty/libiberty.h>
#include <math.h>

/* The bin that holds the last step of a start-up holds too much for any share of it to be right. */
static uint64_t next_edge(uint64_t position, unsigned shift)
{
    return (position + (UINT64_C(1) << shift) - 1) >> shift << shift;
}

/* Of B's warm-up, only the steps that first launch something are left out. That more of
 * its steps are slow than A's is a slowdown. */
static uint64_t first_steady(const gprof_pairing *pairing, size_t run)
{
    const gprof_sequence *sequence = pairing->sequences[run];
    return run < pairing->runs->first_of_b ? sequence->warm_up : sequence->start_up;
}

void gprof_pairing_choose(gprof_pairing *pairing)
{
    const size_t runs = pairing->runs->count;
    gprof_stretch common = {0, UINT64_MAX};
    uint64_t longest = 0;
    unsigned shift = 0;
    pairing->count = 0;
    for (size_t run = 0; run < runs; run++) {
        const gprof_sequence *sequence = pairing->sequences[run];
        if (!sequence) {
            return;
        }
        common.from = GPROF_MAX(common.from, first_steady(pairing, run));
        common.to = GPROF_MIN(common.to, sequence->length);
        longest = GPROF_MAX(longest, sequence->length);
        shift = GPROF_MAX(shift, sequence->time.shift);
    }
    /* Steps often grow as a run goes on, so like is compared with like while that is most of it. */
    pairing->is_one_to_one = longest <= 2 * common.to;
    pairing->count = UINT64_MAX;
    for (size_t run = 0; run < runs; run++) {
        const gprof_sequence *sequence = pairing->sequences[run];
        gprof_stretch *own = &pairing->compared[run];
        *own = pairing->is_one_to_one
                   ? (gprof_stretch){next_edge(common.from, shift), common.to}
                   : (gprof_stretch){next_edge(sequence->warm_up, sequence->time.shift),
                                     sequence->length};
        own->from = GPROF_MIN(own->from, own->to);
        pairing->count = GPROF_MIN(pairing->count, own->to - own->from);
    }
}

static gprof_stretch block_of(gprof_stretch whole, size_t block, size_t count)
{
    const uint64_t length = whole.to - whole.from;
    return (gprof_stretch){whole.from + length * block / count,
                           whole.from + length * (block + 1) / count};
}

void gprof_blocks_add(gprof_blocks *blocks, size_t run, const gprof_course *course, uint64_t length,
                      gprof_stretch whole, uint64_t count)
{
    const double stride = (double)(whole.to - whole.from) / (double)count;
    for (size_t i = 0; i < blocks->count; i++) {
        const gprof_stretch share = block_of((gprof_stretch){0, count}, i, blocks->count);
        if (share.to > share.from) {
            const gprof_stretch own = {whole.from + (uint64_t)llround((double)share.from * stride),
                                       whole.from + (uint64_t)llround((double)share.to * stride)};
            const double sum = gprof_course_sum(course, length, own);
            blocks->blocks[run][i] +=
                sum * (double)(share.to - share.from) / (double)(own.to - own.from);
            blocks->figures[run] += sum / stride;
        }
    }
}

void gprof_pairing_add(const gprof_pairing *pairing, size_t run, const gprof_course *course,
                       gprof_blocks *blocks)
{
    if (pairing->count > 0) {
        gprof_blocks_add(blocks, run, course, pairing->sequences[run]->length,
                         pairing->compared[run], pairing->count);
    }
}

static size_t gather(const gprof_sequence *sequence, gprof_stretch stretch, double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < sequence->sample_count; i++) {
        const gprof_sample *sample = &sequence->samples[i];
        if (sample->position >= stretch.from && sample->position < stretch.to) {
            if (values) {
                values[count] = sample->ns;
            }
            count++;
        }
    }
    return count;
}

size_t gprof_pairing_samples(const gprof_pairing *pairing)
{
    size_t fewest = pairing->count;
    for (size_t run = 0; run < pairing->runs->count && fewest > 0; run++) {
        fewest = GPROF_MIN(fewest, gather(pairing->sequences[run], pairing->compared[run], NULL));
    }
    return fewest;
}

static int lower_first(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double percentile(const gprof_sequence *sequence, gprof_stretch stretch, double fraction)
{
    double *values = xcalloc(sequence->sample_count + 1, sizeof *values);
    const size_t count = gather(sequence, stretch, values);
    qsort(values, count, sizeof *values, lower_first);
    const double value = values[(size_t)fmax(ceil(fraction * (double)count - 1e-9) - 1, 0)];
    free(values);
    return value;
}

void gprof_pairing_percentile(const gprof_pairing *pairing, double fraction, gprof_blocks *blocks)
{
    /* A block needs a value beyond the percentile. */
    const size_t samples = gprof_pairing_samples(pairing);
    const size_t most = (size_t)((double)samples * (1 - fraction) + 1e-9);
    blocks->count = GPROF_MIN(gprof_block_count(samples), most);
    for (size_t run = 0; run < pairing->runs->count; run++) {
        const gprof_sequence *sequence = pairing->sequences[run];
        const gprof_stretch whole = pairing->compared[run];
        blocks->figures[run] = percentile(sequence, whole, fraction);
        for (size_t i = 0; i < blocks->count; i++) {
            blocks->blocks[run][i] =
                percentile(sequence, block_of(whole, i, blocks->count), fraction);
        }
    }
}
