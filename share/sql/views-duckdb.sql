-- Names the tables that the queries read, in DuckDB. Run it in the folder that
-- `gprofctl export --format tables` wrote, or put that folder before each path.
CREATE OR REPLACE VIEW kernels AS
SELECT * FROM read_json('kernel/*/*.json.gz', format = 'newline_delimited', hive_partitioning = true,
    columns = {name: 'VARCHAR', kernel_id: 'VARCHAR', op: 'VARCHAR', step: 'BIGINT',
               duration_ns: 'BIGINT', weight: 'BIGINT', sampled_out: 'BOOLEAN'});

CREATE OR REPLACE VIEW steps AS
SELECT * FROM read_json('step/*/*.json.gz', format = 'newline_delimited', hive_partitioning = true,
    columns = {step: 'BIGINT', duration_ns: 'BIGINT', gap_ns: 'BIGINT', cut: 'BOOLEAN',
               unfinished: 'BOOLEAN'});

CREATE OR REPLACE VIEW ranges AS
SELECT * FROM read_json('range/*/*.json.gz', format = 'newline_delimited', hive_partitioning = true,
    columns = {name: 'VARCHAR', op: 'VARCHAR', step: 'BIGINT', start_ns: 'BIGINT',
               duration_ns: 'BIGINT'});

CREATE OR REPLACE VIEW processes AS
SELECT * FROM read_json('process/*/*.json.gz', format = 'newline_delimited',
    hive_partitioning = true, columns = {wall_offset_ns: 'BIGINT'});
