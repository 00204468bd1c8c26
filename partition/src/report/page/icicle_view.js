// Draws a part of the icicle. A view is {left, width, depth}: the span that fills the canvas, and
// the depth of its top row.

class IcicleView {
  constructor(canvas, tree) {
    this.canvas = canvas;
    this.tree = tree;
    this.view = {left: 0, width: 1, depth: 0};
    this.goal = this.view;
    this.marked = -1;
    // The first rows have room for labels. The others share what is left, and grow on zooming in.
    const rows = Math.min(tree.levels, 56);
    const tall = rows <= 16 ? rows : 10;
    this.rowTops = [0];
    for (let row = 0; row < rows; ++row) {
      const height =
        row < tall ? (rows <= 6 ? 40 : 26) : Math.min(26, Math.floor(240 / (rows - tall)));
      this.rowTops.push(this.rowTops[row] + height);
    }
  }

  /** Returns the top edge of a row, which may be fractional during a zoom animation. */
  yOf(row) {
    const whole = Math.max(0, Math.min(Math.floor(row), this.rowTops.length - 2));
    return this.rowTops[whole] + (row - whole) * (this.rowTops[whole + 1] - this.rowTops[whole]);
  }

  cellAt(x, y) {
    const row = this.rowTops.findIndex((top) => top > y) - 1;
    const {left, width, depth} = this.view;
    return row < 0
      ? -1
      : this.tree.find(Math.round(depth) + row, left + (width * x) / this.canvas.clientWidth);
  }

  show(view) {
    cancelAnimationFrame(this.frame);
    this.view = this.goal = view;
    this.draw();
  }

  glideTo(goal) {
    if (matchMedia('(prefers-reduced-motion: reduce)').matches) return this.show(goal);
    cancelAnimationFrame(this.frame);
    this.goal = goal;
    const [from, start] = [this.view, performance.now()];
    const step = () => {
      const part = 1 - (1 - Math.min(1, (performance.now() - start) / 260)) ** 3;
      if (part === 1) return this.show(goal);
      const mix = (key) => from[key] + part * (goal[key] - from[key]);
      this.view = {left: mix('left'), width: mix('width'), depth: mix('depth')};
      this.draw();
      this.frame = requestAnimationFrame(step);
    };
    step();
  }

  /** Draws the view. It paints at most one cell per pixel of a row, however many there are. */
  draw() {
    const {tree, view} = this;
    const pen = freshPen(this.canvas, this.rowTops.at(-1));
    const pixels = this.canvas.clientWidth;
    const edge = (x) =>
      Math.round(Math.max(0, Math.min(pixels, ((x - view.left) * pixels) / view.width)));
    this.colours = {plain: theme('plain'), ink: theme('ink')};
    for (let cell = 0; cell < tree.size; ) {
      const [from, to] = [edge(tree.left[cell]), edge(tree.left[cell] + tree.width[cell])];
      const row = tree.depth[cell] - view.depth;
      const isVisible = to > from && row < this.rowTops.length - 1;
      if (isVisible && row > -1) {
        const [top, height] = [this.yOf(row), this.yOf(row + 1) - this.yOf(row)];
        this.paint(pen, cell, [from, top, to - from - (to - from > 3 ? 1 : 0), height - 1]);
      }
      cell = isVisible ? cell + 1 : tree.end[cell];
    }
  }

  paint(pen, cell, [x, y, width, height]) {
    const node = this.tree.node[cell];
    const isDimmed = picking.rank !== null && node !== picking.rank;
    pen.globalAlpha = isDimmed ? 0.16 : this.tree.kind[cell] === 'r' ? 0.72 : 1;
    pen.fillStyle = node < 0 ? this.colours.plain : nodeColour(node);
    pen.fillRect(x, y, width, height);
    pen.globalAlpha = 1;
    if (cell === this.marked) {
      [pen.strokeStyle, pen.lineWidth] = [this.colours.ink, 2];
      pen.strokeRect(x + 1, y + 1, width - 2, height - 2);
    }
    if (width > 20 && height > 13) {
      pen.fillStyle = isDimmed ? this.colours.ink : '#141a22';
      pen.fillText(fitted(pen, this.tree.title(cell), width - 9), x + 5, y + height / 2 + 1);
    }
  }
}
