/* Records one range, whatever its arguments are. Before that it writes $TITLE over its arguments,
 * as servers do, and moves to the folder $MOVE_TO. It ends once the
 * file $WAIT_FOR has something in it. */
#include <gprof/gprof.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    const char *title = getenv("TITLE");
    const char *folder = getenv("MOVE_TO");
    const size_t room = (size_t)(strchr(argv[argc - 1], '\0') - argv[0]);
    if (title && strlen(title) <= room) {
        memcpy(argv[0], title, strlen(title) + 1);
    }
    if ((folder && chdir(folder) != 0) || gprof_init(NULL) != GPROF_OK) {
        return 1;
    }
    GPROF_SCOPE("work");
    const char *awaited = getenv("WAIT_FOR");
    for (struct stat file; awaited && (stat(awaited, &file) != 0 || file.st_size == 0);) {
        usleep(10000);
    }
    return 0;
}
