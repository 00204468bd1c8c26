// The name and colour of each node, and which node the reader has selected, for all sections.

const nodeByRank = new Map(figures.nodes.map((node) => [node.rank, node]));
const palette = [
  '#6ea4e8',
  '#f5a954',
  '#6cc496',
  '#ee8791',
  '#b497e0',
  '#e6cf5c',
  '#62c5d4',
  '#e79ccf',
  '#a9c763',
  '#c7a283',
  '#b3d1f7',
  '#fbd3a2',
  '#b2e3c6',
  '#f8c2c6',
  '#d9c9f2',
  '#f4eaa6',
];
const picking = {rank: null, listeners: []};

/** Returns a colour light enough for dark labels. Golden-angle hues tell adjacent ranks apart. */
function nodeColour(rank) {
  return (
    palette[rank] ??
    `hsl(${Math.round(rank * 137.508) % 360} ${40 + (rank % 4) * 6}% ${62 + (rank % 3) * 6}%)`
  );
}

function nodeName(rank) {
  const name = nodeByRank.get(rank)?.name;
  if (name === undefined) return `rank ${rank}`;
  return /^\d+$/.test(name) ? `node ${name}` : name;
}

const nodeLabel = (rank) => [painted('span.swatch', nodeColour(rank)), named(nodeName(rank))];

function pickNode(rank) {
  picking.rank = picking.rank === rank ? null : rank;
  picking.listeners.forEach((listener) => listener());
  for (const chip of document.querySelectorAll('button.node')) {
    chip.setAttribute('aria-pressed', Number(chip.dataset.rank) === picking.rank);
  }
  if (picking.rank !== null) byId('icicle').scrollIntoView({block: 'nearest'});
}

function nodeButton(rank) {
  const chip = button('node', nodeLabel(rank), () => pickNode(rank));
  chip.dataset.rank = rank;
  chip.setAttribute('aria-pressed', rank === picking.rank);
  return chip;
}
