// The charts of steps and of memory.
'use strict';

const PHASES = ['data', 'forward', 'backward', 'update', 'other'];
const SERIES_COLOURS = ['forward', 'update', 'data', 'backward', 'stall', 'other'];
const CHART = { height: 190, left: 62, top: 12, bottom: 20 };

function legend(entries) {
  const swatch = (name) => element('i', { style: `background: var(--${name})` });
  return element('div', { className: 'legend' },
    entries.map(([label, name]) => element('span', {}, swatch(name), visible(label))));
}

// Draws the scale, and returns the function from a value to its height on the canvas.
function drawScale(context, width, top, step, unit) {
  const floor = CHART.height - CHART.bottom;
  const y = (value) => floor - (floor - CHART.top) * Math.min(value / top, 1);
  context.textAlign = 'right';
  for (let value = 0; value <= top; value += step) {
    context.fillStyle = colour('line');
    context.fillRect(CHART.left, Math.round(y(value)), width, 1);
    context.fillStyle = colour('faint');
    context.fillText(value ? unit(value) : '0', CHART.left - 6, y(value));
  }
  return y;
}

function drawAxisEnds(context, width, first, last) {
  context.fillStyle = colour('faint');
  context.textAlign = 'left';
  context.fillText(first, CHART.left, CHART.height - 8);
  context.textAlign = 'right';
  context.fillText(last, width, CHART.height - 8);
}

/**
 * Steps that overlap, or that wait for requests, have no pace. What tells is how long each takes.
 * @param {Record<string, any>} kind
 * @returns {Record<string, number>}
 */
function timesOfKind(kind) {
  return kind.counts_gaps && (kind.steps_per_s * kind.pace_ns) / 1e9 < 1.1 ? kind.period : kind.steady;
}

function describeStep(step) {
  const phases = PHASES.filter((phase) => step.phases?.[phase]);
  const { straggler } = step;
  return [
    `step ${step.step}: ${show.time(step.duration_ns)}`,
    step.kind !== 'step' && step.kind,
    step.warm_up && 'warm-up',
    step.outlier && 'outlier',
    step.gap_ns > 0 && `${show.time(step.gap_ns)} since the last step`,
    ...phases.map((phase) => `${phase} ${show.time(step.phases[phase])}`),
    step.launches && `${show.count(step.launches)} launches`,
    isKnown(step.device_ns) && `on the device ${show.time(step.device_ns)}`,
    straggler && `rank ${straggler.rank} lost ${show.time(straggler.lost_ns)}`,
  ];
}

// With `hasGaps`, a bar includes the gap before its step, as the pace of a loop does.
function stepChart(steps, hasGaps, pick) {
  const height = (step) => step.duration_ns + (hasGaps ? step.gap_ns ?? 0 : 0);
  // Warm-up can take a thousand times as long as a steady step, so it does not set the scale.
  const steady = steps.filter((step) => !step.warm_up);
  const longest = (some) => largest(some, height);
  const top = Math.max(Math.min(longest(steps), 1.3 * longest(steady) || Infinity), 1);
  let bars = [];
  let pitch = 1;

  function paint(context, width) {
    const y = drawScale(context, width, top, roundStep(top / 5), show.time);
    const each = Math.ceil(steps.length / Math.max((width - CHART.left) / 2, 1));
    bars = [];
    for (let i = 0; i < steps.length; i += each) {
      bars.push(steps.slice(i, i + each).reduce((a, b) => (height(b) > height(a) ? b : a)));
    }
    pitch = Math.min((width - CHART.left) / bars.length, 60);
    const colours = Object.fromEntries([...PHASES, 'stall', 'error', 'text'].map((name) => [name, colour(name)]));
    bars.forEach((step, index) => {
      const x = CHART.left + index * pitch;
      const wide = pitch > 4 ? pitch * 0.8 : pitch;
      let below = 0;
      for (const phase of PHASES) {
        const above = phase === 'other' ? step.duration_ns : below + (step.phases?.[phase] ?? 0);
        context.fillStyle = colours[phase];
        context.fillRect(x, y(above), wide, Math.max(y(below) - y(above), 0));
        below = above;
      }
      context.fillStyle = colours.stall;
      context.fillRect(x, y(height(step)), wide, y(below) - y(height(step)));
      if (step.outlier || height(step) > top) {
        context.fillStyle = colours[step.outlier ? 'error' : 'text'];
        context.textAlign = 'center';
        context.fillText(step.outlier ? '•' : '↑', x + wide / 2, y(height(step)) - 6);
      }
    });
    const right = CHART.left + bars.length * pitch;
    drawAxisEnds(context, right, `step ${steps[0].step}`, bars.length > 1 ? `${steps.at(-1).step}` : '');
  }

  const stepAt = (x) => bars[Math.floor((x - CHART.left) / pitch)];
  const canvas = surface('Time of each step, by phase', paint, (x) => stepAt(x) && describeStep(stepAt(x)));
  canvas.style.cssText = `height: ${CHART.height}px; cursor: pointer`;
  canvas.onclick = (event) => stepAt(event.offsetX) && pick(stepAt(event.offsetX));
  const used = PHASES.filter((phase) => steps.some((step) => step.phases?.[phase]));
  const gaps = steps.some((step) => height(step) > step.duration_ns) ? [['between steps', 'stall']] : [];
  const key = legend([...used.map((phase) => [phase, phase]), ...gaps]);
  if (longest(steps) > top) {
    key.append(element('span', {}, '↑ warm-up, off the scale'));
  }
  if (steps.some((step) => step.outlier)) {
    key.append(element('span', {}, element('b', { style: 'color: var(--error)' }, '• '), 'outlier'));
  }
  return [canvas, key];
}

function memoryChart(model) {
  const all = model.tracks.filter((track) => track.sort === 'memory' && track.peak > 0);
  const tracks = all.sort((a, b) => b.peak - a.peak).slice(0, SERIES_COLOURS.length);
  if (!tracks.length) {
    return null;
  }
  const span = Math.max(model.last - model.first, 1);
  const title = (track) => (model.traceCount > 1 ? `${track.title}, ${track.process}` : track.title);
  let plotWidth = 1;

  function paint(context, width) {
    const top = tracks[0].peak * 1.05;
    const y = drawScale(context, width, top, 2 ** Math.max(Math.ceil(Math.log2(top / 5)), 0), show.bytes);
    plotWidth = width - CHART.left;
    const x = (time) => CHART.left + ((time - model.first) / span) * plotWidth;
    tracks.forEach((track, index) => {
      drawValues(context, track.outline, x, y, width, colour(SERIES_COLOURS[index]));
    });
    drawAxisEnds(context, width, show.time(model.first), show.time(model.last));
  }

  function describe(x) {
    const time = model.first + ((x - CHART.left) / plotWidth) * span;
    const level = (track) => `${title(track)}: ${show.bytes(valueAtTime(track.outline, time) ?? 0)}`;
    return x >= CHART.left && [`at ${show.time(time)}`, ...tracks.map(level)];
  }

  const canvas = surface('Memory over time', paint, describe);
  canvas.style.height = `${CHART.height}px`;
  return [canvas, legend(tracks.map((track, index) => [title(track), SERIES_COLOURS[index]]))];
}
