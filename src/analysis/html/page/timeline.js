// The zoomable timeline: its view, ruler and controls.
'use strict';

const GUTTER = 200;
const RULER = 22;
const NARROWEST_NS = 200;

class Timeline {
  constructor(model) {
    this.model = model;
    this.windows = detailedWindows(model);
    this.start = model.first;
    this.end = Math.max(model.last, model.first + NARROWEST_NS);
    this.canvas = surface('Timeline', this.paint.bind(this), this.describe.bind(this));
    this.canvas.tabIndex = 0;
    this.canvas.style.height = `min(${RULER + model.height}px, 70vh)`;
    // The canvas stays in sight and draws what is scrolled to, so any number of rows will do.
    const sheet = element('div', { style: `height: ${RULER + model.height}px` }, this.canvas);
    this.scroller = element('div', { className: 'tracks', onscroll: this.canvas.repaint }, sheet);
    this.search = element('input', {
      type: 'search', placeholder: 'Highlight', ariaLabel: 'Highlight by name', oninput: this.canvas.repaint,
    });
    this.status = element('p', { className: 'hint', role: 'status' });
    this.listen();
  }

  parts() {
    const button = (label, onclick, ariaLabel = label) => element('button', { onclick, ariaLabel }, label);
    const controls = element('div', { className: 'controls' },
      button('+', () => this.zoom(0.5), 'Zoom in'),
      button('−', () => this.zoom(2), 'Zoom out'),
      button('Whole run', () => this.look(-Infinity, Infinity)),
      this.windows.length > 0 && button('Next stretch in full detail', () => this.nextWindow()),
      this.search,
      element('span', { className: 'hint' },
        'Drag to pan · Ctrl+wheel or W, S to zoom · A, D to move · double-click a slice to fit it'));
    return [controls, this.scroller, this.status];
  }

  view() {
    const { start, end } = this;
    const right = Math.max(this.canvas.clientWidth, GUTTER + 1);
    const perPixel = (end - start) / (right - GUTTER);
    return {
      start, end, right, perPixel,
      left: GUTTER,
      slack: 2 * perPixel,
      window: this.windows.find((each) => each.start <= start + perPixel && end - perPixel <= each.end),
      x: (time) => GUTTER + (time - start) / perPixel,
      time: (x) => start + (x - GUTTER) * perPixel,
    };
  }

  look(start, end) {
    const { first, last } = this.model;
    const span = Math.max(Math.min(end - start, last - first), NARROWEST_NS);
    this.start = Math.max(Math.min(start, last - span), first);
    this.end = this.start + span;
    this.canvas.repaint();
  }

  fit(start, end) {
    const margin = (end - start) * 0.03;
    this.look(start - margin, end + margin);
  }

  // Takes times as the report gives them.
  reveal(startNs, endNs) {
    this.fit(startNs - this.model.origin_ns, endNs - this.model.origin_ns);
    this.scroller.closest('section').scrollIntoView({ block: 'nearest' });
  }

  zoom(factor, centre = (this.start + this.end) / 2) {
    const bounded = Math.max(factor, NARROWEST_NS / (this.end - this.start));
    this.look(centre - (centre - this.start) * bounded, centre + (this.end - centre) * bounded);
  }

  pan(time) {
    this.look(this.start + time, this.end + time);
  }

  nextWindow() {
    const next = this.windows.find((each) => each.start > this.start) ?? this.windows[0];
    this.look(Math.max(next.start, this.model.first), Math.min(next.end, this.model.last));
  }

  listen() {
    const { canvas } = this;
    canvas.addEventListener('wheel', (event) => {
      if (event.ctrlKey || event.metaKey) {
        const notches = Math.max(-40, Math.min(event.deltaY, 40));
        this.zoom(Math.exp(notches / 100), this.view().time(Math.max(event.offsetX, GUTTER)));
      } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
        this.pan(event.deltaX * this.view().perPixel);
      } else {
        return;
      }
      event.preventDefault();
    }, { passive: false });
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) {
        this.pan(-event.movementX * this.view().perPixel);
      }
    };
    canvas.ondblclick = (event) => {
      const { track, y, time, view } = this.pointAt(event.offsetX, event.offsetY);
      const slice = track && sliceAt(track, y, time, view.slack);
      if (slice) {
        this.fit(slice.start, slice.end);
      } else {
        this.zoom(0.25, time);
      }
    };
    canvas.onkeydown = (event) => {
      const stride = (this.end - this.start) / 8;
      const actions = {
        KeyW: () => this.zoom(0.7),
        KeyS: () => this.zoom(1 / 0.7),
        KeyA: () => this.pan(-stride),
        KeyD: () => this.pan(stride),
      };
      if (!event.ctrlKey && !event.metaKey) {
        actions[event.code]?.();
      }
    };
  }

  pointAt(x, canvasY) {
    const view = this.view();
    const y = canvasY - RULER + this.scroller.scrollTop;
    const track = this.model.tracks.find((each) => y >= each.top && y < each.top + each.height);
    return { track: canvasY >= RULER && track, y, time: view.time(x), view };
  }

  describe(x, canvasY) {
    const { track, y, time, view } = this.pointAt(x, canvasY);
    return track && (x < GUTTER ? [track.title, track.process] : describeTrackAt(track, y, time, view));
  }

  paintRuler(context, view, height) {
    const step = roundStep(110 * view.perPixel);
    const size = Math.max(Math.abs(view.start), Math.abs(view.end));
    const [scale, unit] = size >= 1e9 ? [1e9, 's'] : size >= 1e6 ? [1e6, 'ms'] : [1e3, 'µs'];
    const decimals = Math.max(Math.ceil(Math.log10(scale / step)), 0);
    const ticks = Math.floor(view.end / step) - Math.ceil(view.start / step);
    for (let tick = 0; tick <= ticks; tick++) {
      const time = (Math.ceil(view.start / step) + tick) * step;
      context.fillStyle = colour('line');
      context.fillRect(Math.round(view.x(time)), 4, 1, height);
      context.fillStyle = colour('faint');
      context.fillText(`${(time / scale).toFixed(decimals)} ${unit}`, view.x(time) + 4, 9);
    }
    context.fillStyle = colour('warning');
    for (const { start, end } of this.windows.filter((each) => each.end > view.start)) {
      const left = Math.max(view.x(start), GUTTER);
      context.fillRect(left, RULER - 5, Math.max(Math.min(view.x(end), view.right) - left, 2), 3);
    }
  }

  paintLabels(context, track, width) {
    context.fillStyle = colour('line');
    context.fillRect(0, track.top + track.height + 2, width, 1);
    context.fillStyle = colour('text');
    context.fillText(fitText(context, visible(track.title), GUTTER - 8), 0, track.top + ROW.lane / 2);
    if (track.opensTrace) {
      context.fillStyle = colour('wash');
      context.fillRect(0, track.top - ROW.heading, width, ROW.heading - 3);
      context.fillStyle = colour('text');
      context.fillText(fitText(context, visible(track.process), width), 4, track.top - ROW.heading / 2 - 1);
    }
  }

  paint(context, width, height) {
    const view = this.view();
    const scrolled = this.scroller.scrollTop;
    const inSight = (track) => track.top + track.height > scrolled && track.top - ROW.heading < scrolled + height;
    const tracks = this.model.tracks.filter(inSight);
    const clipFrom = (left) => {
      context.beginPath();
      context.rect(left, scrolled, width, height);
      context.clip();
    };
    this.paintRuler(context, view, height);
    context.translate(0, RULER - scrolled);
    clipFrom(0);
    tracks.forEach((track) => this.paintLabels(context, track, width));
    clipFrom(GUTTER);
    const wanted = this.search.value.trim().toLowerCase();
    tracks.forEach((track) => drawTrack(context, track, view, wanted));
    this.status.textContent = this.explain(view);
  }

  explain(view) {
    const { model } = this;
    const crowdedOut = model.tracks.reduce((sum, track) => sum + track.crowdedOut, model.trackless);
    const isOutline = model.isSummary && !view.window;
    return [
      `Showing ${show.time(view.end - view.start)} from ${show.time(view.start)}.`,
      view.window && 'This stretch is in full detail.',
      isOutline && `${show.count(model.drawable)} records are summarised: blue bars show how busy a track was, ` +
        `and slices under ${show.time(model.long_ns)} are drawn only in the stretches marked on the ruler.`,
      model.tracks.some((track) => !track.detailed) && 'Later tracks show only how busy they were.',
      model.untimed && `${show.count(model.untimed)} untimed commands are not drawn.`,
      crowdedOut && `${show.count(crowdedOut)} records are on tracks or lanes that there is no room for.`,
      (isOutline || crowdedOut) && 'gprofctl export --format perfetto shows any steps or times in full.',
    ].filter(Boolean).join(' ');
  }
}
