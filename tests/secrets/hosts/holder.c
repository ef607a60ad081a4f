/* Records one range, whatever its arguments are. Before that it writes $TITLE over its arguments,
 * as servers do, and in between it moves to the folder $MOVE_TO. */
#include <gprof/gprof.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *title = getenv("TITLE");
    const char *folder = getenv("MOVE_TO");
    const size_t room = (size_t)(strchr(argv[argc - 1], '\0') - argv[0]);
    if (title && strlen(title) <= room) {
        memcpy(argv[0], title, strlen(title) + 1);
    }
    if (gprof_init(NULL) != GPROF_OK || (folder && chdir(folder) != 0)) {
        return 1;
    }
    GPROF_SCOPE("work");
    return 0;
}
