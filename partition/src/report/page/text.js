// Helpers for numbers, elements and canvases. Names reach the page only as text, never as markup.

const byId = (id) => document.getElementById(id);
const figures = JSON.parse(byId('figures').textContent);
const hasSeveralWeights = figures.weights.length > 1;

/** Formats a number, or an exact figure in a string, with commas between thousands. */
function grouped(figure) {
  const text =
    typeof figure === 'string' || Number.isSafeInteger(figure)
      ? String(figure)
      : String(Number(figure.toPrecision(12)));
  return text.replace(/^\d{4,}/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

function counted(count, one, many = `${one}s`) {
  return `${grouped(count)} ${Number(count) === 1 ? one : many}`;
}

const entities = (count) => counted(count, 'entity', 'entities');

/** Formats a fraction as a percentage. It shows 0% or 100% only for exactly 0 or 1. */
function percent(fraction) {
  if (!Number.isFinite(fraction)) return '∞%';
  const text = (100 * fraction).toFixed(1).replace(/\.0$/, '');
  if (text === '0' && fraction > 0) return '<0.1%';
  if (text === '100' && fraction !== 1) return fraction > 1 ? '>100%' : '<100%';
  return `${grouped(text)}%`;
}

function bytes(count) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
  const power = Math.floor(Math.log2(Math.max(count, 1)) / 10);
  return `${Number((count / 1024 ** power).toPrecision(4))} ${units[power]}`;
}

const ratio = (part, whole) => (Number(part) === 0 ? 0 : part / whole);

/** Creates an element. For example, element('td.number', ...) makes a td of the class "number". */
function element(kind, ...content) {
  const [tag, ...classes] = kind.split('.');
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...content);
  return made;
}

/** Wraps a name from the input, so that its writing direction does not affect nearby text. */
const named = (name) => element('bdi', name);

function button(kind, content, act) {
  const made = element(`button.${kind}`, ...content);
  made.title = made.textContent;
  made.classList.toggle('path', made.title.includes('/'));
  made.addEventListener('click', act);
  return made;
}

function painted(kind, colour) {
  const made = element(kind);
  made.style.background = colour;
  return made;
}

/** Returns a stacked bar of [size, colour, title] parts, on a scale that ends at `whole`. */
function stack(parts, whole) {
  const spans = parts
    .filter(([size]) => size > 0)
    .map(([size, colour, title]) => {
      const span = painted('span', colour);
      span.style.width = `${(100 * size) / whole}%`;
      span.title = title ?? '';
      return span;
    });
  return element('div.stack', ...spans);
}

/** Returns a table of {head, kind, cell} columns. It shows `step` rows; a button adds more. */
function table(columns, rows, step) {
  const styled = (tag, kind) => (kind ? `${tag}.${kind}` : tag);
  const body = element('tbody');
  const more = button('more', ['Show more'], () => extend(Math.max(2 * body.rows.length, 40)));
  function extend(count) {
    for (const row of rows.slice(body.rows.length, count)) {
      const cells = columns.map(({kind, cell}) =>
        element(styled('td', kind), ...[cell(row)].flat()),
      );
      body.append(element('tr', ...cells));
    }
    more.hidden = body.rows.length === rows.length;
  }
  extend(step);
  const heads = columns.map(({kind, head}) => element(styled('th', kind), head));
  return element('div', element('table', element('thead', element('tr', ...heads)), body), more);
}

const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** Clears a canvas at the screen's resolution, and returns a context that draws in CSS pixels. */
function freshPen(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = 'middle';
  return pen;
}

/** Calls `draw` now, and again when the canvas's width or the theme changes. */
function keepDrawn(canvas, draw) {
  let width = canvas.clientWidth;
  draw();
  addEventListener('resize', () => {
    if (width !== canvas.clientWidth) draw();
    width = canvas.clientWidth;
  });
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
}

/** Shortens `text` to fit in `room` pixels. A path keeps its end, where paths differ. */
function fitted(pen, text, room) {
  const width = pen.measureText(text).width;
  if (width <= room) return text;
  const letters = Array.from(text);
  const kept = Math.floor((letters.length * (room - 14)) / width);
  if (kept < 2) return '';
  return /[/\\]|::/.test(text)
    ? `…${letters.slice(-kept).join('')}`
    : `${letters.slice(0, kept).join('')}…`;
}

/** Adds tooltips to a canvas. `describe(x, y)` returns the lines for a point, or nothing. */
function addTips(canvas, describe) {
  const tip = byId('tip');
  canvas.addEventListener('pointerleave', () => {
    tip.hidden = true;
  });
  canvas.addEventListener('pointermove', (event) => {
    const lines = event.buttons ? null : describe(event.offsetX, event.offsetY);
    tip.hidden = !lines;
    if (!lines) return;
    tip.replaceChildren(...lines.map((line) => element('div', ...[line].flat())));
    const beside = (at, size, end) =>
      `${Math.max(0, at + 24 + size < end ? at + 14 : at - 14 - size)}px`;
    tip.style.left = '0';
    tip.style.left = beside(event.clientX, tip.offsetWidth, innerWidth);
    tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
  });
}
