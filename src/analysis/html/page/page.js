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

/**
 * A table of the rows' steady figures, with the whole run's folded away below it if they differ.
 * @param {Record<string, any>[]} rows
 * @param {any[][]} columns
 * @param {string} [order] the member by which the steady rows are sorted, largest first
 * @returns {any[]}
 */
function steadyTable(rows, columns, order) {
  const amount = (row) => row.count + (row.launches ?? 0) + (row.copies ?? 0);
  const steady = rows.map((row) => ({ ...row, ...row.steady }));
  if (steady.every((row, index) => amount(row) === amount(rows[index]))) {
    return [table(rows, columns)];
  }
  const kept = steady.filter(amount).sort((a, b) => (order ? b[order] - a[order] : 0));
  return kept.length ?
    [table(kept, columns), element('details', {}, element('summary', {}, 'Start-up is left out. With it:'), table(rows, columns))] :
    [sentences('All of these were in start-up.'), table(rows, columns)];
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

/** @returns {?Record<string, any>} the busiest device's idle time, in the steady state if there is one */
function idleOfInterest() {
  return [report.idle?.steady, report.idle?.start_up].find((time) => time?.span_ns > 0) ?? null;
}

/** @returns {number} what a step would take without gprof; 0 unless that is notably less */
function paceWithoutGprof() {
  const pace = report.profiling_cost.pace_without_ns ?? 0;
  return pace < 0.99 * report.step_summary.pace_ns ? pace : 0;
}

function tiles() {
  const clipped = (name) => (name.length > 32 ? `${name.slice(0, 20)}…${name.slice(-10)}` : name);
  const { totals, memory, step_kinds: kinds, start_up: startUp } = report;
  const tile = (label, value, unit) => Boolean(value) &&
    element('div', { className: 'tile' }, element('span', { className: 'hint' }, visible(label)), element('b', {}, unit(value)));
  const work = totals.steady.launches ? totals.steady : totals;
  const ofWork = work.launches < totals.launches ? ', steady' : '';
  const idle = idleOfInterest();
  const busiest = report.idle?.devices > 1 ? ', busiest device' : '';
  const fullest = memory?.device_peak_bytes ? ', fullest device' : '';
  return element('div', { className: 'tiles' },
    tile('Recorded', totals.wall_ns, show.time),
    tile('Start-up', startUp.total_ns, show.time),
    kinds.slice(0, 2).map((kind) =>
      tile(kinds.length > 1 ? `A step: ${clipped(kind.name)}` : 'A steady step', timesOfKind(kind).mean_ns, show.time)),
    kinds.length === 1 && tile('A step without gprof', paceWithoutGprof(), show.time),
    tile(`Launches${ofWork}`, work.launches, show.count),
    tile(`In kernels${ofWork}${report.quality.estimated ? ', estimated' : ''}`, work.kernel_ns, show.time),
    tile(`Device idle${idle === report.idle?.steady ? '' : ' in start-up'}${busiest}`, idle?.share, show.share),
    tile(`Peak memory${fullest}${memory?.partial ? ', partial' : ''}`,
      memory?.device_peak_bytes ?? memory?.peak_bytes, show.bytes));
}

function describeEvidence([key, value]) {
  const unit = key.endsWith('_ns') ? show.time : key.endsWith('bytes') ? show.bytes : show.count;
  const text = typeof value === 'number' ? unit(value) : typeof value === 'string' ? value : JSON.stringify(value);
  return visible(`${show.words(key.replace(/_ns$/, ''))}: ${text}`);
}

function finding(advice) {
  const evidence = Object.entries(advice.evidence ?? {}).filter(([, value]) => isKnown(value));
  return element('div', { className: `finding ${advice.severity}` },
    advice.saves_ns > 0 && element('span', { className: 'saves' }, `could save up to ${show.time(advice.saves_ns)}`),
    element('p', {}, element('span', { className: 'rule' }, show.words(advice.rule)), '  ', visible(advice.message)),
    sentences(advice.action),
    evidence.length > 0 && element('details', {}, element('summary', {}, 'Evidence'),
      element('p', { className: 'hint' }, evidence.map(describeEvidence).join(' · '))));
}

function findings() {
  const { totals, idle } = report;
  const advice = report.advice.filter((each) => !each.part_of);
  const time = idleOfInterest();
  const isBlind = totals.launches + totals.copies > 0 && !(idle.known && time?.unknown_ns < time?.span_ns / 2);
  const none = isBlind ? sentences('No rule found anything, but too little is known of the device\'s time to tell.') :
    element('p', { className: 'good' }, 'No rule found anything to change.');
  return section('findings', 'Findings', advice.length ? advice.map(finding) : none);
}

function stepOverview() {
  const { steps, step_summary: summary } = report;
  return steps.length > 0 && section('steps', 'Steps',
    sentences(
      summary.inferred && 'The program marks no steps, so these are inferred from what repeats.',
      summary.runs_ahead && 'The host runs ahead of the device: the bars are the host\'s time, and the table has the pace.',
      summary.count > steps.length && `${show.count(steps.length)} of ${show.count(summary.count)} are drawn.`),
    stepChart(steps, report.step_kinds.every((kind) => kind.counts_gaps), reveal),
    table(report.step_kinds.map((kind) => ({ ...timesOfKind(kind), kind })), COLUMNS.stepKinds));
}

function startUpCosts() {
  const { start_up: startUp, step_summary: summary } = report;
  const parts = [['builds', 'Builds'], ['first_launches', 'First launches'], ['loading', 'Uploads'], ['allocations', 'Allocations']]
    .map(([key, name]) => ({ ...startUp[key], name })).filter((part) => part.count);
  return section('start-up', 'Start-up',
    sentences(
      startUp.total_ns > 0 && `It took ${show.time(startUp.total_ns)}, which the steady figures leave out.`,
      startUp.steps > 0 && `Of that, ${show.time(summary.warm_up.total_ns)} went to warm-up steps.`,
      !startUp.total_ns && parts.length > 0 && 'The other figures include these.'),
    table(parts, COLUMNS.startUp),
    titled('Builds that failed', table(startUp.failed_builds, COLUMNS.failedBuilds)));
}

function ownCost() {
  const { profiling_cost: cost, step_summary: summary, totals } = report;
  return totals.launches > 0 && section('cost', 'gprof\'s own cost',
    cost.withheld ? sentences(`It is not known: ${cost.withheld}.`) : sentences(
      `gprof added about ${show.time(cost.total_ns)} to the ${show.time(totals.wall_ns)}.`,
      paceWithoutGprof() > 0 &&
        `Without it, a step would take about ${show.time(cost.pace_without_ns)}, not ${show.time(summary.pace_ns)}.`,
      `Timing a command cost the host ${show.time(cost.host_ns)} and the device ${show.time(cost.device_ns)}.`));
}

function ranges() {
  return section('tree', 'Ranges by path',
    flameGraph(report.tree, report.outside_tree),
    steadyTable(report.tree, COLUMNS.tree, report.totals.kernel_ns ? 'device_ns' : 'total_ns'));
}

function ranks() {
  return report.traces.length > 1 && section('ranks', 'Ranks',
    sentences(report.ranks?.why_not && `These traces are not the ranks of one job: ${report.ranks.why_not}.`),
    table(report.traces, COLUMNS.traces),
    titled('Stragglers', table(report.stragglers, COLUMNS.stragglers)));
}

/** @returns {string} what to call the allocations that were live at the end */
function leakVerdict() {
  const { memory, quality } = report;
  if (!quality.closed || memory?.partial) {
    return 'Live at the end';
  }
  return memory?.leak_sites?.some((site) => site.piles_up) ? 'Never freed' : 'Held until exit';
}

function memoryOverview() {
  const { memory } = report;
  const chart = memoryChart(model);
  const growth = memory?.growth_bytes_per_step;
  const peak = memory?.peak_bytes && [
    `Peak ${show.bytes(memory.peak_bytes)}${memory.device_peak_bytes ? ' on all devices together' : ''}`,
    memory.peak_path && `in ${show.path(memory.peak_path)}`,
    isKnown(memory.peak_step) && `step ${memory.peak_step}`,
  ].filter(Boolean).join(', ');
  return chart && section('memory', 'Memory',
    sentences(
      peak && `${peak}.`,
      growth > 0 && `It grows by ${show.bytes(growth)} a step.`,
      memory?.leaked_bytes && `${leakVerdict()}: ${show.bytes(memory.leaked_bytes)}.`,
      memory?.partial && 'Part of the run was not recorded.'),
    chart);
}

function idleTime() {
  const time = idleOfInterest();
  const causes = table(time?.causes.filter((cause) => cause.total_ns), COLUMNS.idleCauses);
  if (!causes) {
    return null;
  }
  const { steady, start_up: startUp, devices } = report.idle;
  const amount = (each) => `${each.estimated ? '~' : ''}${show.time(each.idle_ns)} of ${show.time(each.span_ns)}`;
  return section('idle', 'Device idle time',
    sentences(
      devices > 1 && `This is device ${time.device}, the busiest.`,
      steady.span_ns > 0 && `It was idle for ${amount(steady)}.`,
      startUp.span_ns > 0 && `In start-up it was idle for ${amount(startUp)}.`,
      time.unknown_ns && `Untimed work leaves ${show.time(time.unknown_ns)} unknown.`),
    causes,
    titled('Where', table(time.places, COLUMNS.idlePlaces)));
}

function details() {
  const { memory, step_summary: summary } = report;
  const revealStep = ({ step }) => report.steps.filter((each) => each.step === step).slice(0, 1).forEach(reveal);
  return [
    ranks(),
    section('triggers', 'Triggers', table(report.triggers, COLUMNS.triggers)),
    section('kernels', 'Kernels',
      steadyTable(report.kernels, COLUMNS.kernels, 'total_ns'),
      titled('Slowest launches', table(report.slowest, COLUMNS.slowest, reveal))),
    section('ops', 'Ops', steadyTable(report.ops, COLUMNS.ops, report.totals.kernel_ns ? 'device_ns' : 'self_ns'),
      titled('Spans', table(report.spans, COLUMNS.spans))),
    idleTime(),
    section('stalls', 'Host stalls', table(report.stalls, COLUMNS.stalls)),
    pair(startUpCosts(), ownCost()),
    section('transfers', 'Transfers', steadyTable(report.transfers, COLUMNS.transfers, 'total_ns')),
    section('calls', 'Driver calls', steadyTable(report.api, COLUMNS.api, 'total_ns')),
    section('each-step', 'Step by step',
      table(report.steps, COLUMNS.steps, reveal),
      titled('Outliers', table(summary?.outliers, COLUMNS.outliers, revealStep)),
      titled('Phases', table(summary?.phases, COLUMNS.phases))),
    section('allocations', 'Allocations',
      titled('Held at the peak', table(memory?.holders, COLUMNS.holders)),
      titled('Pools', table(memory?.pools, COLUMNS.pools)),
      titled(leakVerdict(), table(memory?.leaks, COLUMNS.leaks)),
      titled('Objects live at the end', table(memory?.objects, COLUMNS.objects))),
    section('devices', 'Devices',
      table(report.devices, COLUMNS.devices),
      titled('Contexts', table(report.contexts, COLUMNS.contexts)),
      titled('Queues', table(report.queues, COLUMNS.queues))),
    section('notes', 'Notes', report.quality.notes.map((note) => sentences(note.message))),
  ];
}

document.querySelector('main').append(element('div', {},
  heading(), doubts(), tiles(), findings(), ranges(),
  timeline && section('timeline', 'Timeline', timeline.parts()),
  pair(stepOverview(), memoryOverview()),
  details()));

document.querySelector('nav').append(...[...document.querySelectorAll('section:not(#doubts)')].map(
  (each) => element('a', { href: `#${each.id}` }, each.firstChild.textContent)));
