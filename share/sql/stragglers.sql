-- The straggler of each step, as `gprofctl report` names it.
-- In synchronous training every rank's step is equally long, so the straggler is the rank that
-- worked longest outside the collectives, in which the others waited for it.
WITH collective AS (
    SELECT 'all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|barrier|nccl|rccl|mpi_' AS pattern
),
waits AS (
    SELECT rank, step, sum(duration_ns) AS waited_ns
    FROM ranges CROSS JOIN collective
    WHERE regexp_extract(lower(name), pattern, 0) <> ''
      AND regexp_extract(lower(coalesce(op, '')), pattern, 0) = ''
    GROUP BY rank, step
),
worked AS (
    SELECT rank, step,
           duration_ns + CASE WHEN waited_ns > 0 THEN gap_ns - waited_ns ELSE 0 END AS work_ns
    FROM steps LEFT JOIN waits USING (rank, step)
    WHERE NOT cut AND NOT unfinished
),
ranked AS (
    SELECT step, rank, work_ns,
           row_number() OVER (PARTITION BY step ORDER BY work_ns DESC, rank) AS place,
           count(*) OVER (PARTITION BY step) - 1 AS others,
           sum(work_ns) OVER (PARTITION BY step) - work_ns AS others_ns
    FROM worked
)
SELECT step, rank, CAST(work_ns - floor(others_ns / others) AS BIGINT) AS lost_ns
FROM ranked
WHERE place = 1 AND others > 0
ORDER BY step;
