/* The lines on start-up, which are part of the section on steps. */
#ifndef GPROF_ANALYSIS_TEXT_START_UP_H
#define GPROF_ANALYSIS_TEXT_START_UP_H

#include "analysis/text/page.h"

void gprof_text_start_up(const gprof_text_page *self);

#endif
