/* Paths: each chain of nested ranges is kept once, so that records can point to theirs. */
#include "core/record/path.h"
#include "reader/decoder/decoder.h"
#include "reader/decoder/state.h"

/* Past these limits, a range is filed under its parent's "(other)". What lies inside such ranges
 * has room of its own, so names with a running number do not hide the layers within them. */
#define PATH_LIMIT 32768
#define PATHS_INSIDE_OTHER 8192
#define CHILD_LIMIT 8192

typedef struct key {
    const gprof_path *parent;
    uint64_t name;  /* an entry, or 0 if it is told by `texts` */
    uint64_t texts; /* the hash of a local name and of the detail, or 0 */
} key;

typedef struct gprof_kept_path {
    gprof_map_link link;
    key key;
    uint32_t children;
    bool is_inside_other;
    gprof_path path;
    char texts[];
} gprof_kept_path;

static bool splits_by_detail;

void gprof_decoder_split_paths_by_detail(bool split)
{
    splits_by_detail = split;
}

static gprof_kept_path *kept(const gprof_path *path)
{
    return path ? (gprof_kept_path *)((const char *)path - offsetof(gprof_kept_path, path)) : NULL;
}

static gprof_kept_path *add(gprof_decoder *decoder, key place, const char *name, const char *detail)
{
    gprof_paths *paths = &decoder->paths;
    const size_t name_size = strlen(name) + 1;
    const size_t detail_size = detail ? strlen(detail) + 1 : 0;
    gprof_kept_path *new = gprof_decoder_alloc(decoder, sizeof *new + name_size + detail_size);
    if (!new) {
        return NULL;
    }
    gprof_kept_path *parent = kept(place.parent);
    new->key = place;
    new->is_inside_other = parent && parent->is_inside_other;
    new->path = (gprof_path){
        .parent = place.parent,
        .name = memcpy(new->texts, name, name_size),
        .detail = detail ? memcpy(new->texts + name_size, detail, detail_size) : NULL,
        .id = (uint32_t)gprof_map_count(&paths->all) + 1,
        .depth = parent ? parent->path.depth + 1 : 1,
    };
    if (!GPROF_MAP_ADD(&paths->all, new, key)) {
        decoder->out_of_memory = true;
        free(new);
        return NULL;
    }
    ++*(parent ? &parent->children : &paths->roots);
    return new;
}

static const gprof_path *other_of(gprof_decoder *decoder, const gprof_path *parent)
{
    if (parent && parent->flags & GPROF_FLAG_CUT) {
        return parent;
    }
    const key place = {.parent = parent};
    gprof_kept_path *other = GPROF_MAP_FIND(&decoder->paths.all, place);
    if (!other && (other = add(decoder, place, GPROF_OTHER_NAME, NULL))) {
        other->path.flags = GPROF_FLAG_CUT;
        other->is_inside_other = true;
    }
    return other ? &other->path : NULL;
}

static bool has_room(const gprof_paths *paths, const gprof_kept_path *parent)
{
    const bool is_inside_other = parent && parent->is_inside_other;
    return (is_inside_other ? paths->inside_others < PATHS_INSIDE_OTHER
                            : paths->outside_others < PATH_LIMIT) &&
           (parent ? parent->children : paths->roots) < CHILD_LIMIT &&
           (!parent || parent->path.depth < GPROF_RANGE_DEPTH);
}

static const gprof_path *search(gprof_decoder *decoder, key place, const char *local_name,
                                const char *detail)
{
    gprof_paths *paths = &decoder->paths;
    gprof_kept_path *found = GPROF_MAP_FIND(&paths->all, place);
    if (!found && has_room(paths, kept(place.parent)) &&
        (found = add(decoder, place,
                     local_name ? local_name : gprof_decoder_name(decoder, place.name), detail))) {
        ++*(found->is_inside_other ? &paths->inside_others : &paths->outside_others);
    }
    return found ? &found->path : other_of(decoder, place.parent);
}

static const gprof_path *child_of(gprof_decoder *decoder, const gprof_path *parent, uint64_t name,
                                  const char *local_name, const char *detail)
{
    key place = {.parent = parent, .name = local_name ? 0 : name};
    if (local_name || detail) {
        const uint64_t hash = local_name ? gprof_hash(local_name, strlen(local_name), 0) : 0;
        place.texts = (detail ? gprof_hash(detail, strlen(detail), hash) : hash) | 1;
        return search(decoder, place, local_name, detail);
    }
    const gprof_recent_path *recent = gprof_path_recent(decoder, parent, name);
    if (recent) {
        return recent->path;
    }
    const gprof_path *path = search(decoder, place, NULL, NULL);
    const char *text =
        name < GPROF_LOCAL_NAME ? gprof_tables_text(&decoder->tables, (gprof_entry)name) : NULL;
    if (text && path) {
        gprof_recent_path *slots = gprof_path_slots(decoder, parent, name);
        slots[1] = slots[0];
        slots[0] = (gprof_recent_path){parent, name, path, text};
    }
    return path;
}

const gprof_path *gprof_path_inside(gprof_decoder *decoder, const gprof_producer *source,
                                    uint64_t name, const char *detail)
{
    const gprof_open_range *top = source->depth > 0 ? &source->ranges[source->depth - 1] : NULL;
    /* A carried command can be older than the ranges that its thread has open. */
    const bool is_inside =
        top && !(decoder->segment.is_replaying && top->start_ns > decoder->now_ns);
    const gprof_path *parent = is_inside ? top->path : NULL;
    return name == 0 ? parent
                     : child_of(decoder, parent, name, gprof_decoder_local_name(source, name),
                                splits_by_detail ? detail : NULL);
}

const gprof_path *gprof_path_named(gprof_decoder *decoder, const gprof_path *parent,
                                   const char *name, const char *detail)
{
    return name ? child_of(decoder, parent, 0, name, splits_by_detail ? detail : NULL)
                : other_of(decoder, parent);
}

const gprof_path *gprof_path_of_entry(gprof_decoder *decoder, uint64_t entry)
{
    gprof_entry names[GPROF_RANGE_DEPTH];
    size_t count = 0;
    for (gprof_entry at = (gprof_entry)entry; at != 0 && count < GPROF_COUNT(names);) {
        const gprof_path_entry link = gprof_path_entry_of(&decoder->tables, at);
        names[count++] = link.name;
        at = link.parent;
    }
    const gprof_path *path = NULL;
    while (count > 0) {
        path = child_of(decoder, path, names[--count], NULL, NULL);
    }
    return path;
}
