-- Kernels by their time on the devices of all ranks, as `gprofctl report` lists them.
-- A launch that an overhead budget left untimed counts as the mean of those that stand for it.
WITH totals AS (
    SELECT kernel_id,
           min(name) AS name,
           count(*) AS launches,
           count(duration_ns) AS timed,
           coalesce(sum(duration_ns), 0) AS timed_ns,
           count(CASE WHEN sampled_out THEN 1 END) AS sampled_out,
           coalesce(sum((weight - 1) * CAST(duration_ns AS DOUBLE))
                        / nullif(sum(CASE WHEN duration_ns IS NOT NULL THEN weight - 1 END), 0),
                    avg(duration_ns), 0) AS stand_in_ns
    FROM kernels
    GROUP BY kernel_id
)
SELECT name, kernel_id, launches, timed,
       CAST(timed_ns AS BIGINT) + CAST(round(sampled_out * stand_in_ns) AS BIGINT) AS total_ns
FROM totals
ORDER BY total_ns DESC, name;
