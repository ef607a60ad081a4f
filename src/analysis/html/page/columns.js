// The columns of each of the report's lists, as table.js takes them.
'use strict';

const NAME = ['Name', 'name', 'text'];
const OP = ['Op', 'op', 'text'];
const PATH = ['In', (row) => row.path ?? (row.op && [row.op]), 'path'];
const KERNEL = ['Name', 'label', 'text'];
const STEP = ['Step', 'step', 'number'];
const RANK = ['Rank', 'rank', 'number'];
const COUNT = ['Count', 'count', 'count'];
const TOTAL = ['Total', 'total_ns', 'time', 'estimated'];
const SHARE = ['Share', 'share', 'share'];
const SIZE = ['Size', 'bytes', 'bytes'];
const CAUSE = ['Cause', 'cause', 'words'];
const DURATION = ['Duration', 'duration_ns', 'time'];
const LAUNCHES = ['Launches', 'launches', 'count'];
const ON_DEVICE = ['On the device', 'device_ns', 'time'];
const BANDWIDTH = ['Bandwidth', 'bytes_per_s', 'bandwidth', 'rates_estimated'];
const RATES = [['Compute', 'flops_per_s', 'flops', 'rates_estimated'], BANDWIDTH];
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
    KERNEL, OP, ...TIMES,
    ['Timed', (row) => (row.timed < row.count ? row.timed : null), 'count'],
    ['±', (row) => (row.estimated ? row.error_ns : null), 'time'],
    ...RATES,
    ['Vector registers', (row) => row.shape?.vector_registers, 'count'],
    ['Scalar registers', (row) => row.shape?.scalar_registers, 'count'],
    ['Spills', (row) => row.shape?.vector_spills + row.shape?.scalar_spills || null, 'count'],
  ],
  slowest: [KERNEL, DURATION, PATH, STEP, ['Queue', 'queue', 'number'], RANK],
  ops: [NAME, COUNT, ['Host', 'total_ns', 'time'], ['Own host', 'self_ns', 'time'], ...TIMES.slice(4, 6),
    ['Launches', (row) => row.total_launches || null, 'count'], ['Kernels', 'total_device_ns', 'time', 'total_estimated'],
    ['Own kernels', 'device_ns', 'time', 'estimated'], ...RATES, ['Note', (row) => (row.rate_of === 'host' ? 'rated by host time' : null), 'text']],
  tree: [
    ['Path', 'path', 'path'], COUNT, ['Host', 'total_ns', 'time'], ['Own host', 'self_ns', 'time'],
    ['Launches', (row) => row.launches || null, 'count'],
    ['Kernels', (row) => (row.launches ? row.device_ns : null), 'time', 'estimated'],
    ['Own kernels', (row) => (row.self_launches ? row.self_device_ns : null), 'time', 'estimated'],
    ['Share', 'device_share', 'share'],
    ['Transfers', (row) => (row.copies ? row.copy_ns : null), 'time', 'estimated'],
  ],
  stepKinds: [
    ['Kind', (row) => row.kind.name, 'text'], ['Steady', 'count', 'count'], ['Share', (row) => row.kind.share, 'share'],
    ['A step', 'mean_ns', 'time'], ['A second', (row) => row.kind.steps_per_s, 'rate'], ...TIMES.slice(4, 6),
  ],
  startUp: [['What', 'name', 'text'], COUNT, TOTAL, ['Size', (row) => row.bytes || null, 'bytes']],
  failedBuilds: [['Call', 'name', 'text'], ['Status', 'status', 'number'], OP, COUNT, ['Log', (row) => row.log?.split('\n'), 'lines']],
  stragglers: [
    RANK, ['Host', 'host', 'text'], ['Last in', 'steps', 'count'], ['Of', 'of_steps', 'count'], ['It lost', 'lost_ns', 'time'],
    ['Where', (row) => row.where && [row.where], 'lines'],
    ['Verdict', (row) => (row.is_cause ? 'holds the others up' : 'within chance'), 'text'],
  ],
  spans: [NAME, ...TIMES],
  api: [NAME, ...TIMES, ['Failed', (row) => row.failed || null, 'count']],
  stalls: [CAUSE, ['Call', 'name', 'text'], OP, COUNT, TOTAL, ['Max', 'max_ns', 'time']],
  transfers: [NAME, ['Direction', 'direction', 'words'], ...TIMES, SIZE, BANDWIDTH],
  idleCauses: [['Cause', 'label', 'text'], TOTAL, SHARE],
  idlePlaces: [['Cause', 'label', 'text'], PATH, COUNT, TOTAL, SHARE],
  phases: [['Phase', 'name', 'text'], ['On the host', 'host_ns', 'time'], ['Between steps', 'before_ns', 'time'], ON_DEVICE],
  outliers: [STEP, ['Kind', 'kind', 'text'], ['Time', 'time_ns', 'time'], ['What was different', (row) => row.why && [row.why], 'lines']],
  steps: [
    STEP, ['Kind', 'kind', 'text'], ['Period', 'period_ns', 'time'], ['On the host', 'duration_ns', 'time'],
    ['Gap before', 'gap_ns', 'time'], ON_DEVICE, ['Device idle', 'idle_ns', 'time'], LAUNCHES,
    ['Memory', 'live_bytes', 'bytes'],
    ['Straggler', (row) => row.straggler?.rank, 'number'],
    ['It lost', (row) => row.straggler?.lost_ns, 'time'],
    ['Where', (row) => row.straggler?.where, 'text'],
    ['Note', (row) => (row.warm_up ? 'warm-up' : row.outlier ? 'outlier' : null), 'text'],
  ],
  holders: [OP, NAME, COUNT, SIZE],
  pools: [['Pool', 'name', 'text'], ['Peak in use', 'peak_bytes', 'bytes'], ['Peak reserved', 'peak_reserved_bytes', 'bytes']],
  leaks: [SIZE, NAME, PATH, STEP, RANK, STACK],
  objects: [['Type', 'type', 'text'], OP, COUNT, STACK],
  devices: [
    ['Id', 'id', 'number'], ['Device', 'name', 'text'], RANK, ...LOAD, ['Idle', 'idle_ns', 'time'],
    ['Idle, steady', (row) => row.steady?.share, 'share'], ['Peak memory', 'peak_bytes', 'bytes'],
  ],
  contexts: [['Context', 'id', 'number'], ['Device', 'device', 'text'], RANK, ...LOAD],
  queues: [['Queue', 'id', 'number'], ['Device', 'device', 'text'], RANK, ...LOAD],
  traces: [
    RANK, ['Trace', 'path', 'text'], ['Host', 'host', 'text'], ['Pid', 'pid', 'number'], ['Steps', 'steps', 'count'],
    ['Period', 'pace_ns', 'time'], ['On the host', 'step_mean_ns', 'time'],
    ['Peak memory', 'peak_bytes', 'bytes'],
    ['Steps as straggler', 'straggled', 'count'], ['It lost', 'lost_ns', 'time'],
    ['Note', (row) => (row.complete ? null : 'incomplete'), 'text'],
  ],
  inFlight: [KERNEL, OP, STEP, ['Queue', 'queue', 'number'], RANK],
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
