/* Looks for a text in everything that can be made of a trace. */
#ifndef GPROF_TESTS_SECRETS_OUTPUTS_H
#define GPROF_TESTS_SECRETS_OUTPUTS_H

#include "export/checks.h"

#define EVERY_OUTPUT "atp chrome csv html json jsonl perfetto tables text "

/* The names, of those above, of the outputs of t.gprof in which the pattern occurs. */
static inline const char *outputs_with(const char *pattern)
{
    output_of("rm -rf out && mkdir out && " GPROFCTL " report t.gprof --html out/html && " GPROFCTL
              " report t.gprof --json >out/json && " GPROFCTL " report t.gprof --all >out/text && "
              "for format in atp chrome csv jsonl perfetto tables; do " EXPORT
              "t.gprof -f $format -o out/$format || exit; done");
    return output_of(text_of("cd out && for name in *; do find $name -type f -exec zcat -f {} + | "
                             "grep -aqE '%s' && printf '%%s ' $name; done; true",
                             pattern));
}

#endif
