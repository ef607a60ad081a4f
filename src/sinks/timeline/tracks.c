#include "sinks/timeline/tracks.h"

#include "core/base/text.h"
#include "sinks/timeline/lane.h"

#include <inttypes.h>
#include <stdlib.h>

#define GROUPS_MAX 8192 /* beyond it the oldest is forgotten, and gets new tracks if it returns */
#define LANES_MAX 1024
#define FIRST_MADE_UP_ID (1u << 22) /* above any pid or tid that Linux gives */

typedef struct group_key {
    uint64_t sort;
    uint64_t id;
} group_key;

typedef struct group_lane {
    gprof_track_lane lane;
    gprof_track track;
} group_lane;

typedef struct group {
    gprof_map_link link;
    group_key key;
    char name[GPROF_TRACK_NAME_BYTES];
    uint64_t parent;
    uint32_t lane_count;
    group_lane *lanes;
} group;

typedef struct used_pid {
    gprof_map_link link;
    uint32_t pid;
} used_pid;

static void free_group(void *old)
{
    free(((group *)old)->lanes);
    free(old);
}

static group *find_group(gprof_tracks *tracks, gprof_place place, const gprof_record *record)
{
    const group_key key = {place.sort, place.id};
    group *found = GPROF_MAP_FIND(&tracks->groups, key);
    if (found) {
        return found;
    }
    /* The parent is looked up first, since that may add the thread's group and evict the oldest
     * one. */
    const bool is_of_thread = place.sort == GPROF_GROUP_CALLS || place.sort == GPROF_GROUP_STALLS;
    const gprof_place thread = {.sort = GPROF_GROUP_THREAD, .id = place.id};
    const uint64_t parent =
        is_of_thread ? gprof_tracks_single(tracks, thread, NULL)->id : tracks->process.id;
    if (gprof_map_count(&tracks->groups) >= GROUPS_MAX) {
        group *oldest = gprof_map_oldest(&tracks->groups);
        gprof_map_remove(&tracks->groups, oldest);
        free_group(oldest);
    }
    found = calloc(1, sizeof *found);
    if (!found) {
        return NULL;
    }
    found->key = key;
    found->parent = parent;
    gprof_place_name(found->name, place, record);
    if (!GPROF_MAP_ADD(&tracks->groups, found, key)) {
        free(found);
        return NULL;
    }
    return found;
}

static void announce(const gprof_tracks *tracks, const group *owner, uint32_t lane)
{
    char name[GPROF_TRACK_NAME_BYTES + sizeof ", lane 4294967295"];
    gprof_track track = owner->lanes[lane].track;
    if (lane > 0) {
        snprintf(name, sizeof name, "%s, lane %" PRIu32, owner->name, lane + 1);
        track.name = name;
    }
    tracks->format->track(tracks->user, &track);
}

static group_lane *add_lane(gprof_tracks *tracks, group *owner)
{
    const uint32_t lane = owner->lane_count;
    if (lane == LANES_MAX) {
        return NULL;
    }
    group_lane *lanes = reallocarray(owner->lanes, lane + 1, sizeof *lanes);
    if (!lanes) {
        return NULL;
    }
    const gprof_place place = {.sort = (gprof_group_sort)owner->key.sort, .id = owner->key.id};
    const bool is_thread = place.sort == GPROF_GROUP_THREAD;
    const bool is_counter = gprof_place_has_values(place);
    const uint64_t id = ++tracks->made;
    lanes[lane] = (group_lane){
        .track = {
            .type = is_thread    ? GPROF_TRACK_THREAD
                    : is_counter ? GPROF_TRACK_COUNTER
                                 : GPROF_TRACK_LANE,
            .id = id,
            .parent = owner->parent,
            .pid = tracks->process.pid,
            .tid = (uint32_t)(is_thread ? owner->key.id : FIRST_MADE_UP_ID + id),
            .order = gprof_place_order(place) + GPROF_MIN(lane, (1u << GPROF_LANE_ORDER_BITS) - 1),
            .name = owner->name,
            .in_bytes = is_counter && place.sort != GPROF_GROUP_COUNTER,
        }};
    owner->lanes = lanes;
    owner->lane_count++;
    announce(tracks, owner, lane);
    return &lanes[lane];
}

const gprof_track *gprof_tracks_single(gprof_tracks *tracks, gprof_place place,
                                       const gprof_record *record)
{
    group *owner = find_group(tracks, place, record);
    if (!owner || (owner->lane_count == 0 && !add_lane(tracks, owner))) {
        return &tracks->process;
    }
    return &owner->lanes[0].track;
}

const gprof_track *gprof_tracks_lane(gprof_tracks *tracks, gprof_place place,
                                     const gprof_record *record)
{
    group *owner = find_group(tracks, place, record);
    if (!owner) {
        return NULL;
    }
    for (uint32_t i = 0; i < owner->lane_count || add_lane(tracks, owner); i++) {
        if (gprof_lane_take(&owner->lanes[i].lane, record->start_ns, record->end_ns)) {
            return &owner->lanes[i].track;
        }
    }
    return NULL;
}

void gprof_tracks_name_thread(gprof_tracks *tracks, const gprof_record *thread)
{
    group *owner = find_group(tracks, gprof_place_of(thread), thread);
    if (!owner || !*thread->name) {
        return;
    }
    gprof_text_copy(owner->name, GPROF_TRACK_NAME_BYTES, thread->name);
    if (owner->lane_count > 0) {
        announce(tracks, owner, 0);
    }
}

/* Ranks on different hosts, or in containers, often have one pid. */
static bool claim_pid(gprof_tracks *tracks, uint32_t pid)
{
    used_pid *used = GPROF_MAP_FIND(&tracks->pids, pid);
    if (used || !(used = calloc(1, sizeof *used))) {
        return false;
    }
    used->pid = pid;
    if (!GPROF_MAP_ADD(&tracks->pids, used, pid)) {
        free(used);
        return false;
    }
    return true;
}

void gprof_tracks_begin_trace(gprof_tracks *tracks, const gprof_record *process)
{
    gprof_map_clear(&tracks->groups, free_group);
    char name[GPROF_TRACK_NAME_BYTES];
    gprof_process_name(name, process);
    const uint64_t id = ++tracks->made;
    const uint32_t pid =
        claim_pid(tracks, process->pid) ? process->pid : (uint32_t)(FIRST_MADE_UP_ID + id);
    tracks->process = (gprof_track){
        .type = GPROF_TRACK_PROCESS,
        .id = id,
        .pid = pid,
        .tid = pid,
        .order = GPROF_MAX(process->process.rank, 0),
        .name = name,
    };
    tracks->format->track(tracks->user, &tracks->process);
    tracks->process.name = "";
}

void gprof_tracks_free(gprof_tracks *tracks)
{
    gprof_map_clear(&tracks->groups, free_group);
    gprof_map_clear(&tracks->pids, free);
}
