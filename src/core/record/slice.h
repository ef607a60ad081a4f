/* Cuts a round in two at a moment, for a round that is too large for what is left of a segment. The
 * first part has every thread's records up to that moment, so no effect comes before its cause. */
#ifndef GPROF_CORE_RECORD_SLICE_H
#define GPROF_CORE_RECORD_SLICE_H

#include "core/record/pages.h"

/* Fills `slice` with views of the same pages, which end at the first record after `until_ticks`. */
void gprof_slice_pages(const gprof_page_view *views, size_t count, uint64_t until_ticks,
                       gprof_page_view *slice);

#endif
