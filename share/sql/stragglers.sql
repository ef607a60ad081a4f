-- The straggler of each step. Ranks meet in a range if they enter it at different times and leave
-- it together, and the one that spends least time there came last. This goes by the one range that
-- draws them together most, and by their hosts' wall clocks. It gives no row if there is none.
WITH clocks AS (
    SELECT rank, max(wall_offset_ns) AS wall_offset_ns,
           min(max(wall_offset_ns)) OVER () AS origin_ns
    FROM processes
    GROUP BY rank
),
stays AS (
    SELECT rank, step, name, coalesce(op, '') AS parent,
           avg(start_ns + wall_offset_ns - origin_ns) AS entered_ns,
           avg(start_ns + wall_offset_ns - origin_ns + duration_ns) AS left_ns,
           count(*) AS times,
           sum(duration_ns) AS spent_ns
    FROM ranges
    JOIN clocks USING (rank)
    JOIN (SELECT DISTINCT rank, step FROM steps WHERE NOT cut AND NOT unfinished) AS whole
        USING (rank, step)
    GROUP BY rank, step, name, coalesce(op, '')
),
spreads AS (
    SELECT name, parent,
           (max(entered_ns) - min(entered_ns)) * min(times) AS entered_apart_ns,
           (max(left_ns) - min(left_ns)) * min(times) AS left_apart_ns
    FROM stays
    GROUP BY step, name, parent
),
meeting AS (
    SELECT name, parent
    FROM (SELECT name, parent, sum(entered_apart_ns) AS before_ns, sum(left_apart_ns) AS after_ns
          FROM spreads
          GROUP BY name, parent) AS totals
    WHERE 2 * after_ns < before_ns
    ORDER BY before_ns - after_ns DESC, name, parent
    LIMIT 1
),
ranked AS (
    SELECT step, rank, spent_ns,
           row_number() OVER (PARTITION BY step ORDER BY spent_ns, rank) AS place,
           count(*) OVER (PARTITION BY step) - 1 AS others,
           sum(spent_ns) OVER (PARTITION BY step) - spent_ns AS others_ns
    FROM stays JOIN meeting USING (name, parent)
)
SELECT step, rank, CAST(floor(others_ns / others) - spent_ns AS BIGINT) AS lost_ns
FROM ranked
WHERE place = 1 AND others > 0
ORDER BY step;
