#include "backends/cuda/table/functions.h"

#include "backends/cuda/table/rows.h"

#define ROW(base, version, id, twin, twin_id, role, stream, amount, detail) \
    {{#base, 0}, GPROF_CU_##role, id, twin_id, stream, amount, detail, 0},
static gprof_cu_function rows[] = {GPROF_CU_ROWS(ROW)};

gprof_cu_function *gprof_cu_functions[GPROF_CU_FUNCTION_LIMIT];

void gprof_cu_functions_open(void)
{
    for (gprof_cu_function *row = rows; row < rows + GPROF_COUNT(rows); row++) {
        gprof_cu_functions[row->id] = row;
        gprof_cu_functions[row->twin_id ? row->twin_id : row->id] = row;
    }
}
