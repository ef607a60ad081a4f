/* Counts 1234 tokens, says "ready", and ends when its stdin does. GPROF_CONFIG_JSON configures it.
 */
#include <gprof/counter.h>
#include <gprof/gprof.h>
#include <stdio.h>

int main(void)
{
    const gprof_counter_info info = {.size = sizeof info, .category = "model", .name = "tokens"};
    gprof_counter *tokens = NULL;
    if (gprof_counter_register(&info, &tokens) != GPROF_OK || gprof_init(NULL) < 0) {
        fprintf(stderr, "%s\n", gprof_last_error());
        return 1;
    }
    gprof_counter_add(tokens, 1000);
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF) {
    }
    gprof_counter_add(tokens, 234);
    return 0;
}
