// The columns of each of the report's lists, as table.js takes them.
'use strict';

const NAME = ['Name', 'name', 'text'];
const OP = ['Op', 'op', 'text'];
const STEP = ['Step', 'step', 'number'];
const RANK = ['Rank', 'rank', 'number'];
const COUNT = ['Count', 'count', 'count'];
const TOTAL = ['Total', 'total_ns', 'time'];
const SHARE = ['Share', 'share', 'share'];
const SIZE = ['Size', 'bytes', 'bytes'];
const CAUSE = ['Cause', 'cause', 'words'];
const DURATION = ['Duration', 'duration_ns', 'time'];
const LAUNCHES = ['Launches', 'launches', 'count'];
const ON_DEVICE = ['On the device', 'device_ns', 'time'];
const BANDWIDTH = ['Bandwidth', 'bytes_per_s', 'bandwidth'];
const RATES = [['Compute', 'flops_per_s', 'flops'], BANDWIDTH];
const TIMES = [
  COUNT, TOTAL, SHARE,
  ['Mean', 'mean_ns', 'time'], ['p50', 'p50_ns', 'time'], ['p99', 'p99_ns', 'time'], ['Max', 'max_ns', 'time'],
];
const LOAD = [
  LAUNCHES, ['In kernels', 'kernel_ns', 'time'], ['Transfers', 'copies', 'count'], ['In transfers', 'copy_ns', 'time'],
];

function describeFrame(frame) {
  const place = frame.file ? `${frame.file}:${frame.line}` : frame.module;
  return typeof frame === 'string' ? frame : [frame.function, place].filter(Boolean).join('  ');
}

const STACK = ['Call stack', (row) => (row.stack?.length ? row.stack.map(describeFrame) : null), 'lines'];

const COLUMNS = {
  kernels: [
    NAME,
    ['Id', (row) => row.kernel_id?.slice(0, 6), 'text'],
    OP, ...TIMES,
    ['Timed', (row) => (row.timed < row.count ? row.timed : null), 'count'],
    ['Total is an estimate, ±', (row) => (row.estimated ? row.error_ns : null), 'time'],
    ...RATES,
    ['Vector registers', (row) => row.shape?.vector_registers, 'count'],
    ['Scalar registers', (row) => row.shape?.scalar_registers, 'count'],
    ['Spills', (row) => row.shape?.vector_spills + row.shape?.scalar_spills || null, 'count'],
  ],
  slowest: [NAME, DURATION, OP, STEP, ['Queue', 'queue', 'number'], RANK],
  ops: [NAME, COUNT, ['On the host', 'total_ns', 'time'], ['Self', 'self_ns', 'time'], ...TIMES.slice(3),
    LAUNCHES, ON_DEVICE, ...RATES],
  spans: [NAME, ...TIMES],
  api: [NAME, ...TIMES, ['Failed', (row) => row.failed || null, 'count']],
  stalls: [CAUSE, ['Call', 'name', 'text'], OP, COUNT, TOTAL, ['Max', 'max_ns', 'time']],
  transfers: [NAME, ['Direction', 'direction', 'words'], ...TIMES, SIZE, BANDWIDTH],
  idleCauses: [CAUSE, TOTAL, SHARE],
  idlePlaces: [CAUSE, OP, COUNT, TOTAL, SHARE],
  phases: [['Phase', 'name', 'text'], ['On the host', 'host_ns', 'time'], ON_DEVICE],
  outliers: [STEP, DURATION, ['What was different', (row) => row.why && [row.why], 'lines']],
  steps: [
    STEP, DURATION, ['Gap before', 'gap_ns', 'time'], ON_DEVICE, ['Device idle', 'idle_ns', 'time'], LAUNCHES,
    ['Memory', 'live_bytes', 'bytes'],
    ['Straggler', (row) => row.straggler?.rank, 'number'],
    ['It lost', (row) => row.straggler?.lost_ns, 'time'],
    ['Where', (row) => row.straggler?.where, 'text'],
    ['Note', (row) => (row.warm_up ? 'warm-up' : row.outlier ? 'outlier' : null), 'text'],
  ],
  holders: [OP, NAME, COUNT, SIZE],
  pools: [['Pool', 'name', 'text'], ['Peak in use', 'peak_bytes', 'bytes'], ['Peak reserved', 'peak_reserved_bytes', 'bytes']],
  leaks: [SIZE, NAME, OP, STEP, RANK, STACK],
  objects: [['Type', 'type', 'text'], OP, COUNT, STACK],
  devices: [['Device', 'name', 'text'], RANK, ...LOAD],
  contexts: [['Context', 'id', 'number'], ['Device', 'device', 'text'], RANK, ...LOAD],
  queues: [['Queue', 'id', 'number'], ['Device', 'device', 'text'], RANK, ...LOAD],
  traces: [
    RANK, ['Trace', 'path', 'text'], ['Host', 'host', 'text'], ['Pid', 'pid', 'number'], ['Steps', 'steps', 'count'],
    ['Step p50', 'step_p50_ns', 'time'], ['Peak memory', 'peak_bytes', 'bytes'],
    ['Steps as straggler', 'straggled', 'count'], ['It lost', 'lost_ns', 'time'],
    ['Note', (row) => (row.complete ? null : 'incomplete'), 'text'],
  ],
  inFlight: [NAME, OP, STEP, ['Queue', 'queue', 'number'], RANK],
  faults: [
    ['Kind', 'kind', 'words'], NAME, ['Verdict', 'verdict', 'words'],
    ['Detail', (row) => row.detail && [row.detail], 'lines'], OP, STEP,
  ],
  unchecked: [['Not checked, because', (row) => [row.reason], 'lines'], ['Such as', 'kernel', 'text'], COUNT],
  triggers: [
    ['Reason', 'reason', 'text'], STEP, DURATION, ['Usual', 'usual_ns', 'time'],
    ['What was different', (row) => row.why && [row.why], 'lines'],
  ],
};
