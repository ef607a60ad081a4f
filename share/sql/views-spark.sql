-- Names the tables that the queries read, in Spark. Run it in the folder that
-- `gprofctl export --format tables` wrote, or put that folder before each path.
CREATE OR REPLACE TEMPORARY VIEW kernels
    (name STRING, kernel_id STRING, op STRING, step BIGINT, duration_ns BIGINT, weight BIGINT,
     sampled_out BOOLEAN, rank BIGINT)
USING json OPTIONS (path 'kernel', mode 'FAILFAST');

CREATE OR REPLACE TEMPORARY VIEW steps
    (step BIGINT, duration_ns BIGINT, gap_ns BIGINT, cut BOOLEAN, unfinished BOOLEAN, rank BIGINT)
USING json OPTIONS (path 'step', mode 'FAILFAST');

CREATE OR REPLACE TEMPORARY VIEW ranges
    (name STRING, op STRING, step BIGINT, start_ns BIGINT, duration_ns BIGINT, rank BIGINT)
USING json OPTIONS (path 'range', mode 'FAILFAST');

CREATE OR REPLACE TEMPORARY VIEW processes (wall_offset_ns BIGINT, rank BIGINT)
USING json OPTIONS (path 'process', mode 'FAILFAST');
