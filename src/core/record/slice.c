#include "core/record/slice.h"

#include "core/record/wire.h"

/* Only the times matter here, so the numbers need not be coded against the page's own base. */
static uint32_t bytes_until(const gprof_page_view *view, uint64_t until_ticks)
{
    static gprof_delta_base scratch;
    static uint8_t copy[GPROF_PAGE_ROOM + GPROF_WIRE_RECORD_MAX];
    if (view->sealed && view->page->last_ticks <= until_ticks) {
        return view->committed; /* so that a long backlog is not decoded again for each slice */
    }
    const uint8_t *at = memcpy(copy, view->page->bytes, view->committed);
    const uint8_t *end = at + view->committed;
    gprof_wire_record record;
    scratch.ticks = 0;
    for (const uint8_t *next = NULL;
         at < end && (next = gprof_wire_decode(at, end, &scratch, &record)); at = next) {
        if (record.ticks > until_ticks) {
            return (uint32_t)(at - copy);
        }
    }
    return view->committed;
}

void gprof_slice_pages(const gprof_page_view *views, size_t count, uint64_t until_ticks,
                       gprof_page_view *slice)
{
    /* Once a thread's page is cut, its later ones must wait too. */
    static uint32_t cut_streams[GPROF_PAGE_LIMIT];
    size_t cut_count = 0;
    for (size_t i = 0; i < count; i++) {
        const gprof_page_view *view = &views[i];
        size_t at = 0;
        while (at < cut_count && cut_streams[at] != view->page->stream) {
            at++;
        }
        slice[i] = *view;
        slice[i].committed = at < cut_count ? 0 : bytes_until(view, until_ticks);
        if (at < cut_count || slice[i].committed < view->committed) {
            slice[i].sealed = false;
            slice[i].repeats = 0;
            cut_streams[at] = view->page->stream;
            cut_count += at == cut_count;
        }
    }
}
