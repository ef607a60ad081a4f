/* Options' values: durations, lists of names, and refusing a bad one. */
#ifndef GPROF_CLI_OPTION_VALUES_H
#define GPROF_CLI_OPTION_VALUES_H

#include "core/base/common.h"

#include <argp.h>

/* Prints the message, escaped, and ends the program as wrong usage. */
void gprof_refuse_option(const struct argp_state *state, const char *message);

/* An option's value, such as "5s" or "2.5ms", in nanoseconds. Anything else, or a time outside the
 * bounds, ends the program as wrong usage. */
uint64_t gprof_duration_option(const struct argp_state *state, const char *text, uint64_t least_ns,
                               uint64_t most_ns);

/* A list such as "a,b", as a bit for each name that `name_of` gives before it gives NULL. An
 * unknown name ends the program as wrong usage. */
uint32_t gprof_names_option(const struct argp_state *state, char *list, const char *noun,
                            const char *(*name_of)(size_t bit));

typedef struct gprof_duration_text {
    char text[32];
} gprof_duration_text;

/* In the largest unit that it reaches: "4.5s". */
gprof_duration_text gprof_duration_format(uint64_t ns);

#endif
