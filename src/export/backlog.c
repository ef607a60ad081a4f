#include "export/backlog.h"

static uint8_t *newest(gprof_backlog *backlog)
{
    return backlog->block.bytes + GPROF_BACKLOG_BLOCK - backlog->block.used;
}

uint8_t *gprof_backlog_add(gprof_backlog *backlog, size_t size)
{
    if (backlog->block.used + size > GPROF_BACKLOG_BLOCK) {
        if (!backlog->spool) {
            backlog->spool = gprof_temporary_open();
        }
        gprof_temporary_grow(backlog->spool, sizeof backlog->block);
        gprof_temporary_check(fwrite(&backlog->block, sizeof backlog->block, 1, backlog->spool));
        backlog->spooled++;
        backlog->block.used = 0;
    }
    backlog->block.used += size;
    return newest(backlog);
}

void gprof_backlog_finish(gprof_backlog *backlog, FILE *out)
{
    fwrite(newest(backlog), 1, backlog->block.used, out);
    while (backlog->spooled > 0) {
        const off_t offset = (off_t)(--backlog->spooled * sizeof backlog->block);
        gprof_temporary_check(fseeko(backlog->spool, offset, SEEK_SET) == 0 &&
                              fread(&backlog->block, sizeof backlog->block, 1, backlog->spool));
        fwrite(newest(backlog), 1, backlog->block.used, out);
    }
    if (backlog->spool) {
        fclose(backlog->spool);
    }
}
