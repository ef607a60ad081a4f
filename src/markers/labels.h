/* The domains and strings that a program registers. Equal texts give the same label, which lasts as
 * long as the process, since no interface says when a library has done with one. */
#ifndef GPROF_MARKERS_LABELS_H
#define GPROF_MARKERS_LABELS_H

#include "markers/itt_abi.h"
#include "markers/nesting.h"
#include "switch/config/keys.h"

/* ITT's clients read and write these two members. To NVTX's, a label is opaque. */
typedef struct gprof_marker_label {
    gprof_itt_string string;
    gprof_itt_domain domain;
    _Atomic bool is_domain; /* it has been asked for as one, and `is_ignored` was set then */
} gprof_marker_label;

/* NULL for NULL. Once the labels have used up their memory, new texts all get one that says so. */
gprof_marker_label *gprof_marker_label_of(const char *text);

/* The same for a domain, which is ignored if its name matches one of the globs to be ignored. */
gprof_marker_label *gprof_marker_domain_label_of(const char *name);

/* Sets those globs. Hold the switch lock. */
void gprof_marker_domains_ignore(const gprof_text_list *globs);

GPROF_INLINE bool gprof_marker_is_heard(const gprof_itt_domain *domain)
{
    return !domain || !domain->is_ignored;
}

GPROF_INLINE gprof_marker_message gprof_marker_message_of(const gprof_itt_string *string)
{
    return string ? (gprof_marker_message){string->text, string->for_tool}
                  : (gprof_marker_message){0};
}

#endif
