#include "markers/pairs.h"

#include "core/base/handle_map.h"
#include "core/base/text.h"
#include "core/record/note.h"

#include <string.h>

#define OPEN_LIMIT 65536

/* An entry's object is the span's token. */
static gprof_handle_map open_spans;

static uint64_t key_of(gprof_marker_domain domain, const void *id, size_t size)
{
    const char *name = domain.name ? domain.name : "";
    return gprof_hash(id, size, gprof_hash(name, strlen(name), domain.interface));
}

void gprof_marker_start(gprof_marker_domain domain, const void *id, size_t size, const char *text)
{
    if (!gprof_markers_span()) {
        return;
    }
    if (GPROF_LOAD(open_spans.count) >= OPEN_LIMIT) {
        gprof_note_gap("markers_too_many_open",
                       "%d spans are open at once, and further ones are left out: is an end "
                       "missing?",
                       OPEN_LIMIT);
        return;
    }
    const gprof_span span = gprof_span_begin(text);
    if (span != 0) {
        gprof_handle_map_put(&open_spans, key_of(domain, id, size), (void *)(uintptr_t)span, 0,
                             NULL);
    }
}

void gprof_marker_stop(gprof_marker_domain domain, const void *id, size_t size)
{
    if (GPROF_LOAD(open_spans.count) == 0) {
        return;
    }
    const uint64_t key = key_of(domain, id, size);
    if (gprof_handle_map_find(&open_spans, key)) {
        gprof_span_end((uintptr_t)gprof_handle_map_remove(&open_spans, key));
    }
}
