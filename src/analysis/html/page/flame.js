// The tree of ranges as a flame graph: each box is as wide as its time, above what it holds.
'use strict';

const FLAME = { row: 20, narrowest: 0.002 };

/**
 * @typedef {{label: string, kind: string, count: number, total_ns: ?number, steady_ns: ?number}} Command
 * @typedef {{self_ns: number, estimated: boolean}} Figures
 * @typedef {Figures & {path?: string[], steady: Figures, commands: Command[]}} TreeRow
 * @typedef {{name: string, ns: number, ownNs: number, isCommand: boolean, estimated: boolean,
 *            parent: ?Frame, children: Frame[]}} Frame
 */

/**
 * @param {?Frame} parent
 * @param {string} name
 * @param {number} ownNs
 * @param {{isCommand?: boolean, estimated?: boolean}} traits
 * @returns {Frame}
 */
function addFrame(parent, name, ownNs, { isCommand = false, estimated = false }) {
  const frame = { name, ns: ownNs, ownNs, isCommand, estimated, parent, children: [] };
  parent?.children.push(frame);
  for (let outer = parent; outer; outer = outer.parent) {
    outer.ns += ownNs;
    outer.estimated ||= estimated;
  }
  return frame;
}

/**
 * A frame's time is the sum of the own times below it, so the threads of a pool add up.
 * @param {TreeRow[]} tree each row comes after its parent, and before its parent's next child
 * @param {TreeRow} outside
 * @param {{onDevice: boolean, isSteady: boolean}} choice
 * @returns {Frame}
 */
function readFrames(tree, outside, { onDevice, isSteady }) {
  const open = [addFrame(null, 'all', 0, {})];
  for (const row of [...tree, outside]) {
    const depth = row.path?.length ?? 0;
    const figures = isSteady ? row.steady : row;
    if (depth > 0) {
      open[depth] = addFrame(open[depth - 1], row.path[depth - 1], onDevice ? 0 : figures.self_ns, {});
    }
    for (const command of onDevice ? row.commands : []) {
      const ns = (isSteady ? command.steady_ns : command.total_ns) ?? 0;
      addFrame(open[depth], command.label, ns, { isCommand: true, estimated: figures.estimated });
    }
  }
  return open[0];
}

/**
 * @param {Frame} frame
 * @returns {Frame[]} from the root down to it
 */
function lineage(frame) {
  return frame.parent ? [...lineage(frame.parent), frame] : [frame];
}

/**
 * @param {Frame} frame
 * @returns {string[]}
 */
function describeFlame(frame) {
  const [root, ...path] = lineage(frame);
  return [
    frame.name,
    `${frame.estimated ? '~' : ''}${show.time(frame.ns)}, ${show.share(frame.ns / root.ns)} of all`,
    frame.ownNs > 0 && frame.ownNs < frame.ns ? `its own: ${show.time(frame.ownNs)}` : '',
    path.length > 1 ? `in ${path.slice(0, -1).map((each) => each.name).join('/')}` : '',
  ];
}

/**
 * Fills the sheet with the focus at full width, below its ancestors.
 * @param {HTMLElement} sheet
 * @param {Frame} focus
 */
function drawFlames(sheet, focus) {
  /** @type {HTMLElement[]} */
  const boxes = [];
  let rows = 0;

  /** @type {(frame: Frame, row: number, left: number, width: number) => void} */
  const box = (frame, row, left, width) => {
    const fill = frame.parent && !frame.isCommand ? sliceColour({}, frame.name) : '';
    const around = frame.parent?.name ?? '';
    rows = Math.max(rows, row + 1);
    boxes.push(element('button', {
      className: frame.isCommand ? 'command' : '',
      style: `left: ${100 * left}%; width: ${100 * width}%; top: ${row * FLAME.row}px; background: ${fill}`,
      onclick: () => drawFlames(sheet, frame),
      onmousemove: (/** @type {MouseEvent} */ event) => showTip(event, describeFlame(frame)),
    }, visible(extendsName(frame.name, around) ? frame.name.slice(around.length) : frame.name)));
  };

  /** @type {(frame: Frame, row: number, left: number) => void} */
  const boxChildren = (frame, row, left) => {
    for (const child of frame.children) {
      const width = child.ns / focus.ns;
      if (width >= FLAME.narrowest) {
        box(child, row, left, width);
        boxChildren(child, row + 1, left);
      }
      left += width;
    }
  };

  const outer = lineage(focus);
  outer.forEach((frame, row) => box(frame, row, 0, 1));
  boxChildren(focus, outer.length, 0);
  sheet.style.height = `${rows * FLAME.row}px`;
  sheet.replaceChildren(...boxes);
}

/**
 * @param {TreeRow[]} tree
 * @param {TreeRow} outside
 * @returns {?HTMLElement[]} null if the ranges have no time to show
 */
function flameGraph(tree, outside) {
  const views = [true, false].flatMap((onDevice) => {
    const [steady, whole] = [true, false].map((isSteady) => readFrames(tree, outside, { onDevice, isSteady }));
    const title = onDevice ? 'Device time' : 'Host time';
    return steady.ns > 0 && steady.ns < whole.ns ?
      [{ title, root: steady }, { title: `${title}, with start-up`, root: whole }] : [{ title, root: whole }];
  }).filter((view) => view.root.ns > 0);
  if (!tree.length || !views.length) {
    return null;
  }
  const sheet = element('div', { className: 'flames' });
  sheet.addEventListener('mouseleave', (event) => showTip(event, null));
  const buttons = views.map((view, index) => element('button', { onclick: () => choose(index) }, view.title));

  /** @param {number} chosen */
  function choose(chosen) {
    buttons.forEach((button, index) => button.setAttribute('aria-pressed', String(index === chosen)));
    drawFlames(sheet, views[chosen].root);
  }

  choose(0);
  const hint = element('span', { className: 'hint' }, 'Click a box to widen it, and one above it to go back');
  return [element('div', { className: 'controls' }, buttons, hint), sheet];
}
