// Shows the traffic matrix between nodes, or groups of nodes, and a table of the heaviest pairs.

class TrafficMatrix {
  constructor(canvas, {groups, group_size: size}) {
    this.canvas = canvas;
    this.size = size;
    this.count = Math.ceil(figures.counts.nodes / size);
    this.hasNames = this.count <= 24;
    const longest = this.hasNames
      ? Math.max(...figures.nodes.map(({rank}) => nodeName(rank).length))
      : 4;
    this.margin = Math.min(110, 16 + 8 * longest);
    this.values = new Map();
    for (const [a, b, traffic] of groups) {
      this.values.set(a * this.count + b, traffic).set(b * this.count + a, traffic);
    }
    this.most = Math.max(...groups.map(([, , traffic]) => Number(traffic)));
    keepDrawn(canvas, () => this.draw());
    addTips(canvas, (x, y) => this.describe(x, y));
  }

  groupName(group) {
    const last = Math.min((group + 1) * this.size, figures.counts.nodes) - 1;
    return this.size === 1 ? nodeName(group) : `ranks ${group * this.size}–${last}`;
  }

  describe(x, y) {
    const [row, column] = [y, x].map((at) => Math.floor((at - this.margin) / this.step));
    if (Math.min(row, column) < 0 || Math.max(row, column) >= this.count) return null;
    return [
      [named(this.groupName(row)), ' and ', named(this.groupName(column))],
      `Traffic ${grouped(this.values.get(row * this.count + column) ?? 0)}`,
    ];
  }

  draw() {
    const {margin, count} = this;
    this.step = Math.min(80, (this.canvas.clientWidth - margin) / count);
    const edge = (group) => Math.round(margin + group * this.step);
    const pen = freshPen(this.canvas, edge(count) + 2);
    const colours = {
      track: theme('track'),
      accent: theme('accent'),
      ink: theme('ink'),
      card: theme('card'),
    };
    const seam = this.step > 8 ? 1 : 0;
    pen.textAlign = 'center';
    for (let at = 0; at < count * count; ++at) {
      const [row, column, traffic] = [Math.floor(at / count), at % count, this.values.get(at)];
      const box = [
        edge(column),
        edge(row),
        edge(column + 1) - edge(column) - seam,
        edge(row + 1) - edge(row) - seam,
      ];
      const strength = traffic ? 0.2 + 0.8 * Math.sqrt(traffic / this.most) : 0;
      for (const [colour, alpha] of [
        [colours.track, 1],
        [colours.accent, strength],
      ]) {
        [pen.fillStyle, pen.globalAlpha] = [colour, alpha];
        pen.fillRect(...box);
      }
      if (traffic && this.step > 18 && pen.measureText(grouped(traffic)).width < this.step - 4) {
        [pen.fillStyle, pen.globalAlpha] = [strength > 0.7 ? colours.card : colours.ink, 1];
        pen.fillText(grouped(traffic), edge(column + 0.5), edge(row + 0.5));
      }
    }
    pen.globalAlpha = 1;
    this.drawAxes(pen, edge);
  }

  drawAxes(pen, edge) {
    const stride = this.hasNames ? 1 : 2 ** Math.ceil(Math.log2(this.count / 8));
    pen.fillStyle = theme('faint');
    for (let group = 0; group < this.count; group += stride) {
      const text = this.hasNames
        ? fitted(pen, nodeName(group), this.margin - 10)
        : String(group * this.size);
      pen.textAlign = 'right';
      pen.fillText(text, this.margin - 6, edge(group + 0.5), this.margin - 6);
      pen.save();
      pen.rotate(-Math.PI / 2);
      pen.textAlign = 'left';
      pen.fillText(text, 6 - this.margin, edge(group + 0.5), this.margin - 6);
      pen.restore();
    }
  }
}

function linkColumns(most) {
  const hostOf = (rank) => nodeByRank.get(rank)?.host;
  const where = ([a, b]) =>
    hostOf(a) && hostOf(b) ? (hostOf(a) === hostOf(b) ? 'same' : 'different') : '';
  return [
    {head: 'Heaviest pairs', cell: ([a]) => nodeButton(a)},
    {head: '', cell: ([, b]) => nodeButton(b)},
    ...(figures.verdict.host_splits === null ? [] : [{head: 'Host', cell: where}]),
    {
      head: '',
      kind: 'wide',
      cell: ([, , traffic]) => stack([[Number(traffic), 'var(--accent)']], most),
    },
    {head: 'Traffic', kind: 'number', cell: ([, , traffic]) => grouped(traffic)},
  ];
}

function showTraffic() {
  const {traffic, counts} = figures;
  if (traffic.pairs === 0) {
    byId('traffic-note').append('Nothing crosses between nodes.');
    byId('traffic-body').hidden = true;
    return;
  }
  const targets = [];
  if (counts.parents > 0) targets.push('the parent’s node');
  if (counts.parents < counts.families) targets.push('the node that holds most of it');
  const target = targets.join(', or with no parent to ');
  const pairs = counted((counts.nodes * (counts.nodes - 1)) / 2, 'pair');
  const notes = [
    `Each node with a part of a family sends the family’s weight to ${target}.`,
    `There is traffic between ${grouped(traffic.pairs)} of ${pairs} of nodes.`,
  ];
  if (traffic.group_size > 1)
    notes.push(`Each row and column sums up ${traffic.group_size} ranks.`);
  byId('traffic-note').append(notes.join(' '));
  byId('link-table').append(
    table(linkColumns(Number(traffic.heaviest[0][2])), traffic.heaviest, 10),
  );
  new TrafficMatrix(byId('matrix'), traffic);
}
