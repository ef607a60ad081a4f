/* Uses each form of ITT that gprof takes, and checks our account of ITT against Intel's header. */
#include "markers/itt_abi.h"

/* The linter runs without this header, which only the check fetches. */
#if __has_include(<ittnotify.h>)
#include <ittnotify.h>
#include <stdio.h>

#ifdef EMBEDS
#include <gprof/gprof.h>
#endif

#define SAME(ours, our_member, theirs, their_member) \
    _Static_assert(offsetof(ours, our_member) == offsetof(theirs, their_member), #our_member)

SAME(gprof_itt_domain, is_enabled, __itt_domain, flags);
SAME(gprof_itt_domain, name, __itt_domain, nameA);
SAME(gprof_itt_domain, is_ignored, __itt_domain, extra1);
SAME(gprof_itt_string, text, __itt_string_handle, strA);
SAME(gprof_itt_string, for_tool, __itt_string_handle, extra1);
_Static_assert(sizeof(gprof_itt_domain) == sizeof(__itt_domain), "domain");
_Static_assert(sizeof(gprof_itt_string) == sizeof(__itt_string_handle), "string");
_Static_assert(sizeof(gprof_itt_id) == sizeof(__itt_id), "id");

#define NAME(text) __itt_string_handle_create(text)

int main(void)
{
#ifdef EMBEDS
    gprof_init(&(gprof_options){
        .size = sizeof(gprof_options), .output = "t.gprof", .profiling = GPROF_PROFILING_HOST});
#endif
    /* ITT makes these two itself, since it loads its tool only at the first task. */
    __itt_domain *early = __itt_domain_create("one");
    __itt_string_handle *outer = NAME("outer");
    __itt_task_begin(early, __itt_null, __itt_null, outer);

    __itt_domain *one = __itt_domain_create("one");
    __itt_domain *two = __itt_domain_create("two");
    const __itt_id first = __itt_id_make(one, 1);
    const __itt_id second = __itt_id_make(one, 2);
    __itt_task_begin_overlapped(one, first, __itt_null, NAME("first"));
    __itt_region_begin(two, first, __itt_null, NAME("region"));
    __itt_task_begin_overlapped(one, second, __itt_null, NAME("second"));
    __itt_task_end_overlapped(one, first);
    __itt_task_end_overlapped(one, second);
    __itt_region_end(two, first);

    __itt_task_begin(two, __itt_null, __itt_null, NAME("inner"));
    __itt_task_begin_ex(two, NULL, 1, __itt_null, __itt_null, NAME("own times"));
    __itt_task_end(two);
    __itt_marker(two, __itt_null, NAME("mark"), __itt_scope_track);
    __itt_task_end(two);
    if (two) {
        two->flags = 0;
    }
    __itt_task_begin(two, __itt_null, __itt_null, NAME("disabled"));
    __itt_task_end(two);
    __itt_task_begin_fn(one, __itt_null, __itt_null, (void *)main);
    __itt_task_end(one);
    __itt_task_end(one);
    const __itt_string_handle *equal = NAME("equal");
    return equal != (NAME("equal"));
}
#endif
