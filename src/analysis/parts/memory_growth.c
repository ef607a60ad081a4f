/* Memory that merely varies comes back down. So growth is judged by the floor: the level that
 * memory never again falls below. */
#include "analysis/parts/memory_growth.h"

#include <math.h>

/* One rise is an allocation and two may be chance, but three are a habit. */
#define LEAST_RISES 3

/* Noise puts this many floors in rising order once in 40,320 runs. */
#define GROUPS 8

void gprof_growth_add(gprof_growth *growth, uint64_t bytes)
{
    if (growth->steps >> growth->slice_bits == GPROF_GROWTH_SLICES) {
        for (size_t i = 0; i < GPROF_GROWTH_SLICES / 2; i++) {
            growth->floors[i] = GPROF_MIN(growth->floors[2 * i], growth->floors[2 * i + 1]);
        }
        growth->slice_bits++;
    }
    const uint64_t slice = growth->steps >> growth->slice_bits;
    const bool is_first = slice << growth->slice_bits == growth->steps;
    growth->floors[slice] = is_first ? bytes : GPROF_MIN(growth->floors[slice], bytes);
    growth->first_bytes = growth->steps ? growth->first_bytes : bytes;
    growth->rises += growth->steps && bytes > growth->last_bytes;
    growth->highest_bytes = GPROF_MAX(growth->highest_bytes, bytes);
    growth->deepest_fall = GPROF_MAX(growth->deepest_fall, growth->highest_bytes - bytes);
    growth->last_bytes = bytes;
    growth->steps++;
}

double gprof_growth_per_step(const gprof_growth *growth)
{
    const double bytes = (double)growth->last_bytes - (double)growth->first_bytes;
    return growth->steps > 1 ? bytes / (double)(growth->steps - 1) : NAN;
}

static size_t slices_of(const gprof_growth *growth)
{
    return growth->steps ? ((growth->steps - 1) >> growth->slice_bits) + 1 : 0;
}

static uint64_t floor_of(const gprof_growth *growth, size_t from, size_t to)
{
    uint64_t bytes = UINT64_MAX;
    for (size_t i = from; i < to; i++) {
        bytes = GPROF_MIN(bytes, growth->floors[i]);
    }
    return bytes;
}

/* The floor rose several times, late in the run too, and by more than memory ever fell. */
static bool climbs_in_jumps(const gprof_growth *growth)
{
    const size_t count = slices_of(growth);
    size_t rises = 0;
    size_t last_rise = 0;
    for (size_t i = 1; i < count; i++) {
        if (growth->floors[i - 1] < floor_of(growth, i, count)) {
            rises++;
            last_rise = i;
        }
    }
    return rises >= LEAST_RISES && 2 * last_rise >= count &&
           (growth->floors[count - 1] - floor_of(growth, 0, count)) / 2 >= growth->deepest_fall;
}

/* Under swings that are larger than the growth, the floor of each part is above the one before. */
static bool climbs_under_swings(const gprof_growth *growth)
{
    const size_t count = slices_of(growth);
    for (size_t group = 1; group < GROUPS && count >= GROUPS; group++) {
        const size_t middle = group * count / GROUPS;
        if (floor_of(growth, (group - 1) * count / GROUPS, middle) >=
            floor_of(growth, middle, (group + 1) * count / GROUPS)) {
            return false;
        }
    }
    return count >= GROUPS;
}

/* How the floor rose, as its first and last levels and the steps between them. */
typedef struct climb {
    double from_bytes;
    double to_bytes;
    double steps;
} climb;

static climb climb_of(const gprof_growth *growth)
{
    const size_t count = slices_of(growth);
    if (growth->deepest_fall == 0 && climbs_in_jumps(growth)) {
        return (climb){(double)growth->first_bytes, (double)growth->last_bytes,
                       (double)growth->steps - 1};
    }
    if (!climbs_in_jumps(growth) && !climbs_under_swings(growth)) {
        return (climb){NAN, NAN, NAN};
    }
    const size_t size = GPROF_MAX(count / GROUPS, 1);
    return (climb){(double)floor_of(growth, 0, size), (double)floor_of(growth, count - size, count),
                   (double)((count - size) << growth->slice_bits)};
}

static double rate_of(const climb *found)
{
    return (found->to_bytes - found->from_bytes) / found->steps;
}

bool gprof_growth_is_worse(const gprof_growth *growth, const gprof_growth *other)
{
    const climb own = climb_of(growth);
    const climb others = climb_of(other);
    if (rate_of(&own) > 0 || rate_of(&others) > 0) {
        return rate_of(&own) > 0 && !(rate_of(&own) <= rate_of(&others));
    }
    return growth->steps > 1 && !(gprof_growth_per_step(growth) <= gprof_growth_per_step(other));
}

void gprof_growth_write(const gprof_growth *growth, cJSON *out)
{
    const climb found = climb_of(growth);
    gprof_json_add_count(out, "steps", growth->steps);
    gprof_json_add_count(out, "rises", growth->rises);
    gprof_json_add_count(out, "first_bytes", growth->first_bytes);
    gprof_json_add_count(out, "last_bytes", growth->last_bytes);
    gprof_json_add_whole(out, "bytes_per_step", gprof_growth_per_step(growth));
    gprof_json_add_bool(out, "climbs", rate_of(&found) > 0);
    gprof_json_add_whole(out, "first_floor_bytes", found.from_bytes);
    gprof_json_add_whole(out, "last_floor_bytes", found.to_bytes);
    gprof_json_add_real(out, "floor_bytes_per_step", rate_of(&found));
    cJSON *grower = gprof_json_add_object(out, "grower");
    gprof_json_add_text(grower, "name", growth->grower.name);
    gprof_json_add_text(grower, "op", growth->grower.op);
    gprof_json_add_count(grower, "bytes", growth->grower.bytes);
}
