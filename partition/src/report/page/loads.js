// Shows load and memory against their limits: a table of nodes, and a chart if there are many.

const resources = [
  ...figures.weights.map(({name}, which) => ({
    name: hasSeveralWeights ? name : 'Load',
    used: (node) => node.load[which],
    room: (node) => node.limit[which],
    show: grouped,
    isOver: (node) => node.over[which],
    isNearlyOut: () => false,
  })),
  {
    name: 'Memory',
    used: (node) => node.memory,
    room: (node) => node.memory_limit,
    show: bytes,
    isOver: (node) => node.memory > node.memory_limit,
    isNearlyOut: (node) => node.nearly_out,
  },
].filter(({room}) => figures.nodes.some((node) => room(node) !== undefined));

const isLimited = (resource, node) => resource.room(node) !== undefined;
const fullness = (resource, node) =>
  isLimited(resource, node) ? ratio(resource.used(node), resource.room(node)) : 0;

function describeUse(resource, node) {
  if (!isLimited(resource, node)) return element('span.note', 'no limit');
  const text = `${resource.show(resource.used(node))} of ${resource.show(resource.room(node))}`;
  if (resource.isNearlyOut(node)) return element('span.warn', `nearly out: ${text}`);
  return resource.isOver(node) ? element('span.bad', `over: ${text}`) : text;
}

/** Returns a resource's table columns. Its bars share one scale, so a higher limit is longer. */
function resourceColumns(resource) {
  const limited = figures.nodes.filter((node) => isLimited(resource, node));
  const scale =
    Math.max(...limited.map((node) => Math.max(resource.used(node), resource.room(node)))) || 1;
  function bar(node) {
    if (!isLimited(resource, node)) return '';
    const [used, room] = [Number(resource.used(node)), Number(resource.room(node))];
    const made = stack(
      [
        [Math.min(used, room), nodeColour(node.rank)],
        [room - used, 'var(--track)'],
        [used - room, 'var(--bad)'],
      ],
      scale,
    );
    made.appendChild(element('span.limit')).style.left = `${(100 * room) / scale}%`;
    return made;
  }
  return [
    {head: resource.name, kind: resources.length > 1 ? 'medium' : 'wide', cell: bar},
    {head: '', kind: 'number', cell: (node) => describeUse(resource, node)},
    {
      head: 'Full',
      kind: 'number',
      cell: (node) => (isLimited(resource, node) ? percent(fullness(resource, node)) : ''),
    },
  ];
}

function loadColumns() {
  const [first] = figures.nodes;
  return [
    {head: 'Node', cell: (node) => nodeButton(node.rank)},
    ...(first.host === undefined ? [] : [{head: 'Host', cell: (node) => named(node.host)}]),
    ...(first.speed === undefined
      ? []
      : [{head: 'Speed', kind: 'number', cell: (node) => grouped(node.speed)}]),
    {head: 'Entities', kind: 'number', cell: (node) => grouped(node.entities)},
    ...resources.flatMap(resourceColumns),
  ];
}

/** Draws a bar for each node. Where several nodes share a few pixels, it draws the fullest. */
function showLoadChart(resource) {
  const [left, above, height] = [44, 12, 110];
  const canvas = element('canvas');
  byId('load-charts').append(
    element('h3', `${resource.name} as a part of each node's limit, in rank order`),
    canvas,
  );
  const full = (node) => Math.min(fullness(resource, node), 1e3);
  const top = Math.max(1, ...figures.nodes.map(full));
  const yOf = (part) => above + height * (1 - part / top);
  let [columns, step] = [[], 0];
  keepDrawn(canvas, () => {
    const pen = freshPen(canvas, above + height + 8);
    const count = Math.max(
      1,
      Math.min(figures.nodes.length, Math.floor((canvas.clientWidth - left) / 2)),
    );
    [columns, step] = [[], (canvas.clientWidth - left) / count];
    figures.nodes.forEach((node, at) => {
      const column = Math.floor((at * count) / figures.nodes.length);
      if (!columns[column] || full(node) > full(columns[column])) columns[column] = node;
    });
    columns.forEach((node, at) => {
      const colour = resource.isNearlyOut(node) ? theme('warn') : palette[0];
      pen.fillStyle = resource.isOver(node) ? theme('bad') : colour;
      const [from, to] = [at, at + 1].map((edge) => Math.round(left + edge * step));
      pen.fillRect(from, yOf(full(node)), to - from - (step > 4 ? 1 : 0), yOf(0) - yOf(full(node)));
    });
    pen.fillStyle = theme('ink');
    pen.fillRect(left - 4, yOf(1) - 1, canvas.clientWidth, 1.5);
    pen.fillText('limit', 8, yOf(1));
  });
  const nodeAt = (x) => columns[Math.floor((x - left) / step)];
  addTips(
    canvas,
    (x) => nodeAt(x) && [nodeLabel(nodeAt(x).rank), describeUse(resource, nodeAt(x))],
  );
  canvas.addEventListener('click', ({offsetX: x}) => nodeAt(x) && pickNode(nodeAt(x).rank));
}

function showLoads() {
  const {nodes, counts, verdict} = figures;
  const isMany = nodes.length > 24;
  const notes = [
    'A node’s limit is its share of the weight, which follows its speed, plus the imbalance.',
  ];
  if (hasSeveralWeights) notes.push('Each weight has its own limit.');
  if (verdict.empty_nodes > 0)
    notes.push(`${counted(verdict.empty_nodes, 'node is', 'nodes are')} empty.`);
  if (nodes.length < counts.nodes)
    notes.push(
      `This page lists the fullest ${grouped(nodes.length)} of ${grouped(counts.nodes)} nodes.`,
    );
  if (isMany) notes.push('The table starts with the fullest.');
  byId('loads-note').append(notes.join(' '));

  const worst = (node) => Math.max(...resources.map((resource) => fullness(resource, node)));
  const rows = isMany ? [...nodes].sort((a, b) => worst(b) - worst(a) || 0) : nodes;
  if (isMany) resources.forEach(showLoadChart);
  byId('load-table').append(table(loadColumns(), rows, isMany ? 6 : rows.length));
}
