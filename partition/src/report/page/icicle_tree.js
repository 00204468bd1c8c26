// The icicle's cells as a tree. They come in depth-first order, so those below cell i are the ones
// from i + 1 up to end[i]. A cell's kind is t for the top, e for an entity, c for a chain, or r
// for a rest of entities that have no cells of their own.

class IcicleTree {
  constructor(columns) {
    Object.assign(this, columns);
    this.size = this.kind.length;
    this.parent = new Int32Array(this.size);
    this.end = new Int32Array(this.size).fill(1);
    this.totals = {weight: new Float64Array(this.weight), count: new Float64Array(this.size)};
    const path = [0];
    for (let cell = 1; cell < this.size; ++cell) {
      path[this.depth[cell]] = cell;
      this.parent[cell] = path[this.depth[cell] - 1];
      this.end[cell] = cell + 1;
      if (this.kind[cell] === 'e') this.totals.count[cell] = 1;
      if (this.kind[cell] === 'r') this.totals.count[cell] = this.label[cell];
    }
    for (let cell = this.size - 1; cell > 0; --cell) {
      const parent = this.parent[cell];
      this.totals.weight[parent] += this.totals.weight[cell];
      this.totals.count[parent] += this.totals.count[cell];
      this.end[parent] = Math.max(this.end[parent], this.end[cell]);
    }
    this.levels = path.length;
  }

  /** Sets each cell's left edge and width, where the whole is 1 wide. */
  layOut(measure) {
    const totals = this.totals[measure];
    this.width = totals.map((total) => ratio(total, totals[0]));
    this.left = new Float64Array(this.size);
    const free = new Float64Array(this.size);
    for (let cell = 1; cell < this.size; ++cell) {
      free[cell] = this.left[cell] = free[this.parent[cell]];
      free[this.parent[cell]] += this.width[cell];
    }
  }

  isLeaf(cell) {
    return this.end[cell] === cell + 1;
  }

  /** Returns the cell at this depth that covers the horizontal position `x`, or -1. */
  find(depth, x) {
    for (let cell = 0; cell < this.size; ) {
      const covers = this.left[cell] <= x && x < this.left[cell] + this.width[cell];
      if (covers && this.depth[cell] === depth) return cell;
      cell = covers ? cell + 1 : this.end[cell];
    }
    return -1;
  }

  /** Returns the cells from the root down to `cell`. */
  pathTo(cell) {
    const path = [cell];
    while (path[0] !== 0) path.unshift(this.parent[path[0]]);
    return path;
  }

  /** Returns up to `most` entity cells whose names contain `text`, exact matches first. */
  search(text, most) {
    this.lowered ??= this.label.map((label, cell) =>
      this.kind[cell] === 'e' ? label.toLowerCase() : '',
    );
    const wanted = text.toLowerCase();
    const [equal, others] = [[], []];
    this.lowered.forEach((name, cell) => {
      if (name.includes(wanted)) (name === wanted ? equal : others).push(cell);
    });
    return equal.concat(others).slice(0, most);
  }

  title(cell) {
    const label = this.label[cell];
    switch (this.kind[cell]) {
      case 't':
        return `All ${entities(this.totals.count[0])}`;
      case 'c':
        return `Chain of ${grouped(label)}`;
      case 'r':
        return entities(label);
      default:
        return label;
    }
  }

  /** Returns the lines of a cell's tooltip. */
  describe(cell) {
    const [kind, node, spread] = [this.kind[cell], this.node[cell], this.spread[cell]];
    const weight = (scaled) => grouped(scaled / 10 ** this.weight_places);
    const lines = [named(this.title(cell))];
    if (node >= 0) lines.push(nodeLabel(node));
    if (kind === 'c') lines.push('Each is the parent of the next. They stand side by side below.');
    if (kind === 'r')
      lines.push(`Too small to name${node < 0 ? `, and on ${counted(spread, 'node')}` : ''}`);
    if (kind === 'e' || kind === 'r') lines.push(`Weight ${weight(this.weight[cell])}`);
    if (!this.isLeaf(cell)) {
      lines.push(
        `In all: ${entities(this.totals.count[cell])} of weight ${weight(this.totals.weight[cell])}`,
      );
    }
    if (kind === 'e' && spread > 0) {
      lines.push(
        spread > 1
          ? `Its children are split over ${grouped(spread)} nodes`
          : 'Its children are on one node',
      );
    }
    return lines;
  }
}
