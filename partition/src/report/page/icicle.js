// The icicle chart's controls: zooming, the trail of ancestors, the search and the legend.

class Icicle {
  constructor() {
    this.tree = new IcicleTree(figures.icicle);
    this.canvas = byId('icicle');
    this.picture = new IcicleView(this.canvas, this.tree);
    this.focus = 0;
    this.setMeasure(this.tree.totals.weight[0] > 0 ? 'weight' : 'count');
    keepDrawn(this.canvas, () => this.picture.draw());
    this.showNote();
    this.showTrail();
    this.showLegend();
    this.listenToPointer();
    this.listenToControls();
  }

  setMeasure(measure) {
    byId('measure').value = measure;
    this.tree.layOut(measure);
  }

  /** Zooms to a cell. A leaf is shown among its siblings, with a good part of the width. */
  zoomTo(cell) {
    const {tree} = this;
    if (tree.width[cell] === 0) this.setMeasure('count');
    const isLeaf = cell > 0 && tree.isLeaf(cell);
    this.focus = isLeaf ? tree.parent[cell] : cell;
    this.picture.marked = isLeaf ? cell : -1;
    this.picture.glideTo(
      this.within(tree.left[cell] - 3.5 * tree.width[cell], 8 * tree.width[cell]),
    );
    this.showTrail();
  }

  reveal(cell) {
    this.zoomTo(cell);
    byId('hierarchy').scrollIntoView({block: 'nearest'});
  }

  /** Returns the view nearest to the given span that stays inside the cell in focus. */
  within(left, width) {
    const [start, whole] = [this.tree.left[this.focus], this.tree.width[this.focus] || 1];
    width = Math.min(whole, Math.max(width, 1e-13));
    return {
      left: Math.max(start, Math.min(left, start + whole - width)),
      width,
      depth: this.tree.depth[this.focus],
    };
  }

  isMagnified() {
    return this.picture.goal.width < this.tree.width[this.focus];
  }

  /** Returns a view `factor` times as wide, which keeps the point `at` (0 to 1) in place. */
  scaled(factor, at) {
    const {left, width} = this.picture.goal;
    return this.within(left + at * width * (1 - factor), width * factor);
  }

  zoomOut() {
    this.zoomTo(this.isMagnified() ? this.focus : this.tree.parent[this.focus]);
  }

  listenToPointer() {
    const {canvas, picture} = this;
    let press = null;
    addTips(
      canvas,
      (x, y) => picture.cellAt(x, y) >= 0 && this.tree.describe(picture.cellAt(x, y)),
    );
    canvas.addEventListener('pointerdown', (event) => {
      press = {x: event.clientX, view: picture.goal, isDrag: false};
    });
    canvas.addEventListener('pointermove', (event) => {
      if (!press || !event.buttons) return;
      const moved = event.clientX - press.x;
      press.isDrag ||= Math.abs(moved) > 4;
      const {left, width} = press.view;
      if (press.isDrag)
        picture.show(this.within(left - (width * moved) / canvas.clientWidth, width));
    });
    canvas.addEventListener('click', (event) => {
      const cell = press?.isDrag ? -1 : picture.cellAt(event.offsetX, event.offsetY);
      press = null;
      byId('tip').hidden = true;
      if (cell === this.focus) this.zoomOut();
      else if (cell >= 0) this.zoomTo(cell);
    });
    canvas.addEventListener(
      'wheel',
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        const turn = Math.max(-50, Math.min(50, event.deltaY));
        picture.show(this.scaled(2 ** (turn / 70), event.offsetX / canvas.clientWidth));
      },
      {passive: false},
    );
  }

  listenToControls() {
    const {picture} = this;
    const pan = (part) =>
      this.within(picture.goal.left + part * picture.goal.width, picture.goal.width);
    const keys = {
      '+': () => picture.glideTo(this.scaled(1 / 2, 0.5)),
      '-': () => (this.isMagnified() ? picture.glideTo(this.scaled(2, 0.5)) : this.zoomOut()),
      ArrowLeft: () => picture.glideTo(pan(-0.25)),
      ArrowRight: () => picture.glideTo(pan(0.25)),
      Escape: () => this.zoomOut(),
    };
    this.canvas.addEventListener('keydown', (event) => keys[event.key]?.());
    byId('zoom-in').addEventListener('click', keys['+']);
    byId('zoom-out').addEventListener('click', keys['-']);
    byId('zoom-reset').addEventListener('click', () => this.zoomTo(0));
    byId('search').addEventListener('input', (event) =>
      this.showMatches(event.target.value.trim()),
    );
    byId('search').addEventListener('keydown', (event) => {
      if (event.key === 'Enter') byId('matches').querySelector('button')?.click();
    });
    byId('measure').addEventListener('change', (event) => {
      this.setMeasure(event.target.value);
      this.zoomTo(this.tree.width[this.focus] > 0 ? this.focus : 0);
    });
    picking.listeners.push(() => {
      picture.draw();
      this.showLegend();
    });
  }

  link(cell) {
    return button('link', [named(this.tree.title(cell))], () => this.zoomTo(cell));
  }

  showTrail() {
    const path = this.tree.pathTo(this.focus);
    const steps = path.map((cell) => this.link(cell));
    if (steps.length > 5) steps.splice(1, steps.length - 4, '…');
    byId('trail').replaceChildren(...steps.flatMap((step) => [' › ', step]).slice(1));
  }

  showMatches(text) {
    const links = text ? this.tree.search(text, 12).map((cell) => this.link(cell)) : [];
    const none =
      text && !links.length ? [element('span.note', 'No entity on this page has that name.')] : [];
    byId('matches').replaceChildren(...links, ...none);
  }

  showLegend() {
    const all = figures.nodes.length <= 24 ? figures.nodes.map((node) => node.rank) : null;
    byId('legend').replaceChildren(
      ...(all ?? (picking.rank === null ? [] : [picking.rank])).map(nodeButton),
    );
  }

  showNote() {
    const {counts} = figures;
    const shown = this.tree.kind.split('e').length - 1;
    const notes = [
      counts.parents > 0
        ? 'Children stand below their parent, which is as wide as all of them and itself.'
        : 'No entity has a parent, so they stand side by side, sorted by node.',
    ];
    if (hasSeveralWeights)
      notes.push(`Only the first weight, ${figures.weights[0].name}, is drawn.`);
    if (counts.has_shared_children)
      notes.push('A child of several parents stands once, below the one nearest to a root.');
    if (this.tree.kind.includes('c')) notes.push('The members of a long chain stand side by side.');
    if (shown < counts.entities) {
      notes.push(
        shown > 0 ? `The largest ${grouped(shown)} entities are named.` : 'Too many to name.',
        'Paler boxes sum up the rest by node, and grey ones what is spread too thinly for that.',
      );
    }
    byId('icicle-note').append(notes.join(' '));
  }
}
