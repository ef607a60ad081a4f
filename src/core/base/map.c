#include "core/base/map.h"

void gprof_map_remove(gprof_map *map, void *item)
{
    gprof_map_link *link = item;
    HASH_DEL(map->oldest, link);
}

void gprof_map_clear(gprof_map *map, void (*release)(void *item))
{
    gprof_map_link *link = map->oldest;
    HASH_CLEAR(hh, map->oldest);
    while (release && link) {
        gprof_map_link *next = link->hh.next;
        release(link);
        link = next;
    }
}
