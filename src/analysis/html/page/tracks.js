// The timeline's data, laid out in rows, and how each sort of row is drawn.
'use strict';

const ROW = { lane: 17, load: 10, values: 34, gap: 5, heading: 22, lanesMax: 24 };

// The index of the first item for which `isPast` holds, given that it then holds for the rest.
function firstWhere(items, isPast) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = isPast(items[middle]) ? [low, middle] : [middle + 1, high];
  }
  return low;
}

function valueAtTime(points, time) {
  return points[firstWhere(points, (point) => point.start > time) - 1]?.amount;
}

// A range goes in the lane of its depth, and anything else in the first lane that is free.
function intoLanes(track) {
  const lanes = [];
  for (const slice of track.slices) {
    const free = lanes.findIndex((lane) => !lane || lane.at(-1).end <= slice.start);
    const wanted = track.sort === 'thread' ? slice.amount : free < 0 ? lanes.length : free;
    if (wanted < ROW.lanesMax) {
      (lanes[wanted] ??= []).push(slice);
    } else {
      track.crowdedOut++;
    }
  }
  return lanes.filter(Boolean);
}

function readTrack(raw, names) {
  const buckets = raw.buckets.map(([index, count, amount, most, name]) => {
    const start = raw.zero + index * raw.width;
    return { start, end: start + raw.width, count, amount, most, name: names[name] };
  });
  const hasValues = raw.sort === 'memory' || raw.sort === 'counter';
  return { ...raw, process: names[raw.process], buckets, hasValues, slices: [], crowdedOut: 0 };
}

function layOutValues(track) {
  const edges = (bucket) => [
    { start: bucket.start, amount: bucket.most },
    { start: bucket.end, amount: bucket.amount },
  ];
  track.outline = track.buckets.length ? track.buckets.flatMap(edges) : track.slices;
  track.peak = largest(track.outline, (point) => point.amount);
  track.trough = -largest(track.outline, (point) => -point.amount);
  track.height = ROW.values;
}

// Takes what overview.c wrote.
function readTimeline(raw) {
  const all = raw.tracks.map((track) => readTrack(track, raw.names));
  for (const [index, start, duration, name, op, step, amount] of raw.slices) {
    const track = all[index];
    const title = track.sort === 'steps' ? `step ${step}` : raw.names[name];
    track.slices.push({ start, end: start + duration, name: title, op: raw.names[op], step, amount });
  }
  const tracks = all.filter((track) => track.slices.length || track.buckets.length);
  tracks.sort((a, b) => a.trace - b.trace || a.order - b.order);
  const traceCount = new Set(tracks.map((track) => track.trace)).size;
  let height = 0;
  tracks.forEach((track, index) => {
    track.slices.sort((a, b) => a.start - b.start);
    if (track.hasValues) {
      layOutValues(track);
    } else {
      track.lanes = intoLanes(track);
      track.loadHeight = track.buckets.length ? ROW.load : 0;
      track.height = Math.max(track.loadHeight + track.lanes.length * ROW.lane, ROW.lane);
    }
    track.opensTrace = traceCount > 1 && track.trace !== tracks[index - 1]?.trace;
    track.top = height + (track.opensTrace ? ROW.heading : 0);
    height = track.top + track.height + ROW.gap;
  });
  return { ...raw, tracks, traceCount, height, isSummary: raw.long_ns > 0 };
}

// The stretches of a summarised timeline in which every slice was kept.
function detailedWindows(model) {
  const windows = [];
  if (model.isSummary && model.window_ns > 0) {
    const period = model.period_ns;
    for (let start = Math.floor(model.first / period) * period; start <= model.last; start += period) {
      windows.push({ start, end: start + model.window_ns });
    }
  }
  const holdsWork = ({ start, end }) => model.tracks.some(({ slices }) =>
    slices[firstWhere(slices, (slice) => slice.start >= start)]?.start < end);
  return windows.slice(0, 1000).filter(holdsWork);
}

const sliceColours = new Map();

function sliceColour(track, name) {
  const key = { steps: 'other', stalls: 'stall' }[track.sort] ?? name;
  if (!sliceColours.has(key)) {
    const hash = [...key].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 7);
    const fixed = { other: '#c3cad6', stall: '#f0a39b', data: '#f0c987', forward: '#9dbdf3',
      backward: '#c1aef0', update: '#8fd6c1' };
    sliceColours.set(key, Object.hasOwn(fixed, key) ? fixed[key] : `hsl(${(hash * 137.5) % 360} 58% 74%)`);
  }
  return sliceColours.get(key);
}

function fitText(context, text, room) {
  const width = context.measureText(text).width;
  if (width <= room) {
    return text;
  }
  const kept = Math.floor((text.length * room) / width) - 2;
  return kept > 1 ? `${text.slice(0, kept)}…` : '';
}

// `view` has the times `start` and `end`, their places `left` and `right`, and `x(time)`.
function drawLane(context, track, lane, top, view, wanted) {
  let covered = -Infinity;
  for (let i = firstWhere(lane, (slice) => slice.end >= view.start); lane[i]?.start <= view.end; i++) {
    const slice = lane[i];
    const left = Math.max(view.x(slice.start), view.left);
    const right = Math.min(view.x(slice.end), view.right);
    const isFaded = wanted && !slice.name.toLowerCase().includes(wanted);
    if (right < covered && (!wanted || isFaded)) {
      continue;
    }
    const width = right - left > 3 ? right - left - 0.5 : Math.max(right - left, 0.7);
    covered = left + width;
    context.globalAlpha = isFaded ? 0.15 : 1;
    context.fillStyle = sliceColour(track, slice.name);
    context.fillRect(left, top, width, ROW.lane - 1);
    if (width > 24) {
      context.fillStyle = '#1b2230';
      context.fillText(fitText(context, visible(slice.name), width - 6), left + 3, top + ROW.lane / 2);
    }
  }
  context.globalAlpha = 1;
}

// Each pixel's bar is the share of its time that the track was busy.
function drawLoad(context, track, view) {
  const pixels = new Float32Array(Math.max(Math.ceil(view.right - view.left), 0));
  const { buckets } = track;
  for (let i = firstWhere(buckets, (bucket) => bucket.end > view.start); buckets[i]?.start < view.end; i++) {
    const [left, right] = [view.x(buckets[i].start) - view.left, view.x(buckets[i].end) - view.left];
    const load = Math.min(buckets[i].amount / track.width, 1);
    for (let pixel = Math.max(Math.floor(left), 0); pixel < Math.min(right, pixels.length); pixel++) {
      pixels[pixel] += load * (Math.min(right, pixel + 1) - Math.max(left, pixel));
    }
  }
  const room = track.lanes.length ? ROW.load - 1 : track.height;
  context.fillStyle = colour('accent');
  pixels.forEach((load, pixel) => {
    const height = load > 0 ? Math.max(load * room, 0.5) : 0;
    context.fillRect(view.left + pixel, track.top + room - height, 1, height);
  });
}

function drawValues(context, points, x, y, right, style) {
  context.beginPath();
  let level = y(0);
  for (const point of points) {
    const at = Math.min(Math.max(x(point.start), -10), right + 10);
    context.lineTo(at, level);
    level = y(point.amount);
    context.lineTo(at, level);
  }
  context.lineTo(right + 10, level);
  context.strokeStyle = style;
  context.lineWidth = 1.25;
  context.stroke();
  context.lineTo(right + 10, y(0));
  context.fillStyle = style;
  context.globalAlpha = 0.12;
  context.fill();
  context.globalAlpha = 1;
}

// In a detailed window, the exact values take the place of their outline.
function pointsIn(track, window) {
  if (!window || !track.detailed) {
    return track.outline;
  }
  const outside = (point) => point.start < window.start - track.width || point.start >= window.end;
  const inside = (point) => point.start >= window.start && point.start < window.end;
  return [...track.outline.filter(outside), ...track.slices.filter(inside)].sort((a, b) => a.start - b.start);
}

function drawTrack(context, track, view, wanted) {
  if (track.hasValues) {
    const range = Math.max(track.peak - track.trough, 1);
    const y = (value) => track.top + 1 + (track.height - 2) * ((track.peak - value) / range);
    drawValues(context, pointsIn(track, view.window), view.x, y, view.right, colour('update'));
    return;
  }
  if (track.loadHeight) {
    drawLoad(context, track, view);
  }
  track.lanes.forEach((lane, index) => {
    drawLane(context, track, lane, track.top + track.loadHeight + index * ROW.lane, view, wanted);
  });
}

// `slack` is how far off, in time, the pointer may be.
function sliceAt(track, y, time, slack) {
  const lane = track.lanes?.[Math.floor((y - track.top - track.loadHeight) / ROW.lane)] ?? [];
  const next = firstWhere(lane, (slice) => slice.end >= time);
  const distance = (slice) => Math.max(slice.start - time, time - slice.end);
  const near = [lane[next], lane[next - 1]].filter((slice) => slice && distance(slice) <= slack);
  return near.sort((a, b) => distance(a) - distance(b))[0];
}

function describeTrackAt(track, y, time, view) {
  if (track.hasValues) {
    const value = valueAtTime(pointsIn(track, view.window), time);
    return isKnown(value) && [track.sort === 'memory' ? show.bytes(value) : show.count(value), track.title];
  }
  const slice = sliceAt(track, y, time, view.slack);
  if (slice) {
    return [
      slice.name || '(no name)',
      `${show.time(slice.end - slice.start)}, at ${show.time(slice.start)}`,
      slice.op && `in ${slice.op}`,
      slice.step >= 0 && track.sort !== 'steps' && `step ${slice.step}`,
      track.sort === 'queue' && slice.amount && show.bytes(slice.amount),
    ];
  }
  const bucket = track.buckets[firstWhere(track.buckets, (each) => each.end > time)];
  return bucket?.start <= time && !(view.window && track.detailed) && [
    `${show.share(Math.min(bucket.amount / track.width, 1))} busy over ${show.time(track.width)}`,
    `${show.count(bucket.count)} began here`,
    bucket.count && track.sort !== 'steps' && `the longest: ${bucket.name}, ${show.time(bucket.most)}`,
  ];
}
