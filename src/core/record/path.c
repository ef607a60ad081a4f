#include "core/record/path.h"

#include "core/base/text.h"

gprof_path_entry gprof_path_entry_of(const gprof_tables *tables, gprof_entry path)
{
    const gprof_path_entry *entry =
        gprof_tables_find(tables, path, GPROF_ENTRY_PATH, sizeof *entry, NULL);
    /* A parent is always the older entry, so no walk can go round in a circle. */
    return entry && entry->parent < path ? *entry : (gprof_path_entry){.name = path, .depth = 1};
}

static gprof_entry extend(gprof_entry parent, gprof_entry name)
{
    if (name >= GPROF_LOCAL_NAME) {
        name = gprof_intern_text(GPROF_OTHER_NAME);
    }
    if (parent == 0) {
        return name;
    }
    const uint32_t depth = gprof_path_entry_of(&gprof_registry, parent).depth + 1;
    const gprof_entry path =
        depth <= GPROF_RANGE_DEPTH ? gprof_intern_path((gprof_path_entry){parent, name, depth}) : 0;
    return path != 0 ? path : name;
}

/* An adoption notes its path as it begins, so the search for a known one never passes it. */
gprof_entry gprof_thread_find_path(gprof_thread *thread)
{
    uint32_t known = thread->depth;
    while (known > 0 && thread->paths[known - 1].token != thread->frames[known - 1].token) {
        known--;
    }
    gprof_entry path = known > 0 ? thread->paths[known - 1].path : 0;
    for (uint32_t depth = known; depth < thread->depth; depth++) {
        const bool is_innermost = depth + 1 == thread->depth;
        path = extend(path, is_innermost ? thread->op : thread->frames[depth + 1].outer_op);
        thread->paths[depth] = (gprof_known_path){thread->frames[depth].token, path};
    }
    return path;
}

uint64_t gprof_thread_capture(gprof_thread *thread)
{
    static _Atomic uint64_t count;
    const uint64_t id = ++count;
    const bool is_recorded =
        GPROF_WRITE(thread, capture, gprof_ticks_in_order(), .id = id, .depth = thread->depth - 1);
    return is_recorded ? id : 0;
}

const char *gprof_path_spell(gprof_entry path, char *text, size_t size)
{
    static const char more[] = "...";
    if (path == 0) {
        return NULL;
    }
    /* The names come innermost first, so the text is built from its end. */
    char *at = text + size - 1;
    *at = '\0';
    for (bool is_last = true; path != 0; is_last = false) {
        const gprof_path_entry entry = gprof_path_entry_of(&gprof_registry, path);
        const char *name = gprof_tables_text(&gprof_registry, entry.name);
        name = name ? name : GPROF_OTHER_NAME;
        path = entry.parent;
        if (strlen(name) + 1 + sizeof more > (size_t)(at - text)) {
            if (is_last) {
                gprof_text_copy(text, size, name);
                return text;
            }
            name = more;
            path = 0;
        }
        if (!is_last) {
            *--at = '/';
        }
        const size_t length = strlen(name);
        at -= length;
        memcpy(at, name, length); /* NOLINT(bugprone-not-null-terminated-result): its end is set */
    }
    return memmove(text, at, (size_t)(text + size - at));
}
