/* One dump's folder. It is written under a hidden name and renamed when whole, within the byte
 * budget. All of it is async-signal-safe. After a failure, writes do nothing until the end. */
#ifndef GPROF_DUMP_FOLDER_H
#define GPROF_DUMP_FOLDER_H

#include "subscribers/dump/format/layout.h"

#include <limits.h>

#define GPROF_MANIFEST_NAME "manifest.json"
#define GPROF_MANIFEST_FORMAT 1
#define GPROF_FILE_NAME_BYTES 128

/* Too big for a signal handler's stack. */
typedef struct gprof_folder {
    char path[PATH_MAX + GPROF_FILE_NAME_BYTES]; /* the directory; after the end, the dump */
    uint64_t number;                             /* rises through a process's dumps */
    uint64_t bytes;                              /* written */
    int error;                                   /* an errno. EDQUOT: past the budget */

    bool is_exempt;
    uint64_t charged;
    uint64_t file_left;
    int parent;
    int directory;
    int file;
    char hidden_name[GPROF_FILE_NAME_BYTES];
    size_t buffered;
    _Alignas(8) char buffer[16 * GPROF_KIB];
} gprof_folder;

/* Takes the next place in the process's order of dumps, for one that gets no folder. */
uint64_t gprof_folder_next_number(void);

/* Opens a directory for dumps, which it makes if need be. Returns -1 with errno set. */
int gprof_folder_open_parent(char *path);

/* An exempt dump may pass the budget: it is small, and there are few of its kind. No dump takes
 * from the disk's reserve. */
void gprof_folder_begin(gprof_folder *folder, bool is_exempt);

/* Gives the folder its name and returns true, or removes it and leaves the cause in `error`. */
bool gprof_folder_end(gprof_folder *folder, const char *reason, const char *kernel);

/* Starts the next file, and so ends the one before. The manifest comes last. */
void gprof_folder_open(gprof_folder *folder, const char *name);
void gprof_folder_open_manifest(gprof_folder *folder);
void gprof_folder_write(gprof_folder *folder, const void *bytes, size_t size);

/* Writes a whole .npy file of packed data. */
void gprof_folder_add_array(gprof_folder *folder, const char *name, const gprof_layout *layout,
                            const void *data);

/* The header that such a file has. Returns its size. */
#define GPROF_NPY_HEADER_MAX 320
size_t gprof_npy_header(const gprof_layout *layout, char header[GPROF_NPY_HEADER_MAX]);

/* Appends at most 48 bytes of a user's text, with all but letters, digits and '_' replaced. */
char *gprof_append_safe_name(char *to, const char *text);

/* Gives a new session, or a forked child, its whole budget. */
void gprof_folders_reset(void);

#endif
