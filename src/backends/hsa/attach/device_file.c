#include "backends/hsa/attach/device_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

bool gprof_hsa_has_driver(void)
{
    return access(GPROF_HSA_DEVICE_FILE, F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
}

/* With O_PATH the driver does not learn of it. */
bool gprof_hsa_identify_driver(struct stat *device)
{
    const int fd = open(GPROF_HSA_DEVICE_FILE, O_PATH | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    const bool is_known = fstat(fd, device) == 0;
    close(fd);
    return is_known;
}

bool gprof_hsa_has_file_open(const char *process, const struct stat *device)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/fd", process);
    DIR *descriptors = opendir(path);
    if (!descriptors) {
        return false;
    }
    bool is_open = false;
    for (const struct dirent *entry; !is_open && (entry = readdir(descriptors));) {
        struct stat file;
        is_open = fstatat(dirfd(descriptors), entry->d_name, &file, 0) == 0 &&
                  file.st_dev == device->st_dev && file.st_ino == device->st_ino;
    }
    closedir(descriptors);
    return is_open;
}
