// Builds the page's sections from the report. A section with nothing to say is left out.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const { report } = data;
const model = readTimeline(data.timeline);
const timeline = model.tracks.length ? new Timeline(model) : null;

function section(id, title, ...parts) {
  const content = parts.flat(Infinity).filter(Boolean);
  return content.length ? element('section', { id }, element('h2', {}, title), content) : null;
}

function titled(title, content) {
  return content && [element('h3', {}, title), content];
}

function pair(...sections) {
  return element('div', { className: 'pair' }, sections);
}

function sentences(...some) {
  const text = some.filter(Boolean).join(' ');
  return text && element('p', { className: 'faint' }, visible(text));
}

function reveal(row) {
  timeline?.reveal(row.start_ns, row.end_ns ?? row.start_ns + row.duration_ns);
}

function heading() {
  const { traces, devices } = report;
  const hosts = [...new Set(traces.map((trace) => trace.host))];
  const title = visible(traces[0].command || traces[0].path);
  document.title = `gprof: ${title}`;
  const facts = [
    traces.length > 1 ? `${traces.length} traces` : traces[0].path,
    hosts.length > 1 ? `${hosts.length} hosts` : hosts[0],
    ...[...new Set(devices.map((device) => device.name))].slice(0, 4),
  ];
  return [element('h1', {}, title.length > 200 ? `${title.slice(0, 200)}…` : title),
    sentences(facts.filter(Boolean).join(' · '))];
}

function coverage() {
  const { checks } = report;
  return checks && [
    sentences(isKnown(checks.checked) ? `Checked ${show.count(checks.checked)} of ${show.count(checks.launches)} launches.` :
      'This trace does not say how many launches were checked.'),
    table(checks.unchecked, COLUMNS.unchecked),
  ];
}

function doubts() {
  const line = (doubt) => element('p', {}, visible(doubt.message));
  return section('doubts', 'Before you trust these numbers',
    report.quality.doubts.map(line),
    titled('The check for NaN and Inf', coverage()),
    titled('Faults', table(report.faults, COLUMNS.faults)),
    titled('In flight at the end, oldest first', table(report.in_flight, COLUMNS.inFlight)));
}

function tiles() {
  const { totals, idle, memory, step_summary: steps } = report;
  const tile = (label, value, unit) => Boolean(value) &&
    element('div', { className: 'tile' }, element('span', { className: 'hint' }, label), element('b', {}, unit(value)));
  return element('div', { className: 'tiles' },
    tile('Recorded', totals.wall_ns, show.time),
    steps?.runs_ahead ? tile('Steady step, mean', steps.pace_ns, show.time) :
      tile('Steady step, p50', steps?.steady?.p50_ns, show.time),
    tile('Launches', totals.launches, show.count),
    tile(report.quality.estimated ? 'In kernels, estimated' : 'In kernels', totals.kernel_ns, show.time),
    tile('Device idle', idle?.span_ns && idle.idle_ns / idle.span_ns, show.share),
    tile(memory?.partial ? 'Peak memory, partial' : 'Peak memory', memory?.peak_bytes, show.bytes));
}

function describeEvidence([key, value]) {
  const unit = key.endsWith('_ns') ? show.time : key.endsWith('bytes') ? show.bytes : show.count;
  const text = typeof value === 'number' ? unit(value) : typeof value === 'string' ? value : JSON.stringify(value);
  return visible(`${show.words(key.replace(/_ns$/, ''))}: ${text}`);
}

function finding(advice) {
  const evidence = Object.entries(advice.evidence ?? {}).filter(([, value]) => isKnown(value));
  return element('div', { className: `finding ${advice.severity}` },
    advice.saves_ns > 0 && element('span', { className: 'saves' }, `could save ${show.time(advice.saves_ns)}`),
    element('p', {}, element('span', { className: 'rule' }, show.words(advice.rule)), '  ', visible(advice.message)),
    sentences(advice.action),
    evidence.length > 0 && element('details', {}, element('summary', {}, 'Evidence'),
      element('p', { className: 'hint' }, evidence.map(describeEvidence).join(' · '))));
}

function findings() {
  const clean = element('p', { className: 'good' }, 'No rule found anything to change.');
  return section('findings', 'Findings', report.advice.length ? report.advice.map(finding) : clean);
}

function stepOverview() {
  const { steps, step_summary: summary } = report;
  if (!steps.length) {
    return null;
  }
  const { steady, warm_up: warmUp } = summary;
  return section('steps', 'Steps',
    sentences(
      steady?.count && `${show.count(steady.count)} steady: p50 ${show.time(steady.p50_ns)}, p99 ${show.time(steady.p99_ns)}.`,
      warmUp?.count && `${show.count(warmUp.count)} of warm-up: ${show.time(warmUp.total_ns)}.`,
      summary.count > steps.length && `${show.count(steps.length)} of ${show.count(summary.count)} are shown.`),
    stepChart(steps, reveal));
}

function memoryOverview() {
  const { memory } = report;
  const chart = memoryChart(model);
  const growth = memory?.growth_bytes_per_step;
  const peak = memory?.peak_bytes && [
    `Peak ${show.bytes(memory.peak_bytes)}`,
    memory.peak_op && `in ${memory.peak_op}`,
    isKnown(memory.peak_step) && `step ${memory.peak_step}`,
  ].filter(Boolean).join(', ');
  return chart && section('memory', 'Memory',
    sentences(
      peak && `${peak}.`,
      growth > 0 && `It grows by ${show.bytes(growth)} a step.`,
      memory?.leaked_bytes && `${show.bytes(memory.leaked_bytes)} was never freed.`,
      memory?.partial && 'Part of the run was not recorded.'),
    chart);
}

function idleTime() {
  const { idle } = report;
  const causes = table(idle?.causes?.filter((cause) => cause.total_ns), COLUMNS.idleCauses);
  return causes && section('idle', 'Device idle time',
    sentences(`Idle for ${show.time(idle.idle_ns)} of ${show.time(idle.span_ns)}.`,
      idle.unknown_ns && `Untimed work leaves ${show.time(idle.unknown_ns)} unknown.`),
    causes,
    titled('Where', table(idle.places, COLUMNS.idlePlaces)));
}

function details() {
  const { memory, step_summary: summary } = report;
  const revealStep = ({ step }) => report.steps.filter((each) => each.step === step).slice(0, 1).forEach(reveal);
  return [
    report.traces.length > 1 && section('ranks', 'Ranks', table(report.traces, COLUMNS.traces)),
    section('triggers', 'Triggers', table(report.triggers, COLUMNS.triggers)),
    section('kernels', 'Kernels',
      table(report.kernels, COLUMNS.kernels),
      titled('Slowest launches', table(report.slowest, COLUMNS.slowest, reveal))),
    section('ops', 'Ops', table(report.ops, COLUMNS.ops), titled('Spans', table(report.spans, COLUMNS.spans))),
    pair(idleTime(), section('stalls', 'Host stalls', table(report.stalls, COLUMNS.stalls))),
    section('transfers', 'Transfers', table(report.transfers, COLUMNS.transfers)),
    section('calls', 'Driver calls', table(report.api, COLUMNS.api)),
    section('each-step', 'Step by step',
      table(report.steps, COLUMNS.steps, reveal),
      titled('Outliers', table(summary?.outliers, COLUMNS.outliers, revealStep)),
      titled('Phases', table(summary?.phases, COLUMNS.phases))),
    section('allocations', 'Allocations',
      titled('Held at the peak', table(memory?.holders, COLUMNS.holders)),
      titled('Pools', table(memory?.pools, COLUMNS.pools)),
      titled('Never freed', table(memory?.leaks, COLUMNS.leaks)),
      titled('Objects never released', table(memory?.objects, COLUMNS.objects))),
    section('devices', 'Devices',
      table(report.devices, COLUMNS.devices),
      titled('Contexts', table(report.contexts, COLUMNS.contexts)),
      titled('Queues', table(report.queues, COLUMNS.queues))),
    section('notes', 'Notes', report.quality.notes.map((note) => sentences(note.message))),
  ];
}

document.querySelector('main').append(element('div', {},
  heading(), doubts(), tiles(), findings(),
  timeline && section('timeline', 'Timeline', timeline.parts()),
  pair(stepOverview(), memoryOverview()),
  details()));

document.querySelector('nav').append(...[...document.querySelectorAll('section:not(#doubts)')].map(
  (each) => element('a', { href: `#${each.id}` }, each.firstChild.textContent)));
