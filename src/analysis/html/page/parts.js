// What the other scripts share: elements, units, the tooltip and canvases.
'use strict';

// A string child becomes a text node, so a user's name is never read as markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

function isKnown(value) {
  return value !== null && value !== undefined;
}

// Spells out the characters that would hide, or would reorder the text round them.
function visible(text) {
  const hidden = /[\p{Control}\u2028-\u202e\u2066-\u2069]/gu;
  const spell = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return String(text).replace(hidden, spell);
}

function scaled(value, base, units) {
  let unit = 0;
  while (Math.abs(value) >= 999.5 && unit < units.length - 1) {
    value /= base;
    unit++;
  }
  const size = Math.abs(value);
  const decimals = unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)} ${units[unit]}`;
}

// Whether a name goes on from the one around it, as `model.head` does from `model`.
function extendsName(name, outer) {
  return name?.startsWith(`${outer}.`) ?? false;
}

const show = {
  text: visible,
  words: (text) => visible(text).replaceAll('_', ' '),
  number: String,
  count: (count) => count.toLocaleString('en-US'),
  time: (ns) => scaled(ns, 1000, ['ns', 'µs', 'ms', 's']),
  bytes: (bytes) => scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']),
  bandwidth: (rate) => scaled(rate, 1000, ['B/s', 'kB/s', 'MB/s', 'GB/s', 'TB/s']),
  flops: (rate) => scaled(rate, 1000, ['FLOP/s', 'kFLOP/s', 'MFLOP/s', 'GFLOP/s', 'TFLOP/s']),
  share: (share) => `${(100 * share).toFixed(1)}%`,
  rate: (rate) => Number(rate.toPrecision(3)).toLocaleString('en-US'),
  path: (names) => names.filter((name, at) => !extendsName(names[at + 1], name)).map(visible).join('/'),
  lines: (lines) => lines.map(visible).join('\n'),
};

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

// Takes a title, then lines; the empty ones are left out. With none it hides the tooltip.
function showTip(event, lines) {
  const tip = document.getElementById('tip');
  tip.hidden = !lines;
  if (!lines) {
    return;
  }
  const [title, ...rest] = lines.filter(Boolean).map(visible);
  tip.replaceChildren(element('b', {}, title), ...rest.map((line) => element('div', {}, line)));
  const place = (at, size, room) => (at + size + 20 > room ? at - size - 12 : at + 14);
  tip.style.left = `${place(event.clientX, tip.offsetWidth, innerWidth)}px`;
  tip.style.top = `${place(event.clientY, tip.offsetHeight, innerHeight)}px`;
}

// A canvas that calls paint(context, width, height) in CSS pixels, whenever it needs to.
function surface(label, paint, describe) {
  const canvas = element('canvas', { role: 'img', ariaLabel: label });
  canvas.repaint = () => {
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const context = canvas.getContext('2d');
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = 'middle';
    paint(context, width, height);
  };
  canvas.addEventListener('mousemove', (event) => {
    showTip(event, event.buttons ? null : describe(event.offsetX, event.offsetY));
  });
  canvas.addEventListener('mouseleave', (event) => showTip(event, null));
  new ResizeObserver(canvas.repaint).observe(canvas);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', canvas.repaint);
  return canvas;
}

// The least of 1, 2 or 5 times a power of ten that is no less than `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least);
}

function largest(items, measure) {
  return items.reduce((most, item) => Math.max(most, measure(item)), 0);
}
