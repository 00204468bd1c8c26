// Shows the heading, the verdict, the gap to the lower bound, and the main figures.

function showHeading() {
  const {counts, title} = figures;
  const parts = [
    entities(counts.entities),
    counted(counts.families, 'family', 'families'),
    counted(counts.nodes, 'node') +
      (counts.hosts < counts.nodes ? ` on ${counted(counts.hosts, 'host')}` : ''),
    `objective ${figures.verdict.objective}`,
    `imbalance ${percent(figures.verdict.imbalance)}`,
  ];
  byId('title').append(named(title || 'Plan'));
  byId('counts').append(parts.join(' · '));
  if (title) document.title = `${title} · Kinplace report`;
}

function judge(verdict) {
  const faults = [];
  if (verdict.broken_constraint) faults.push(`Broken: ${verdict.broken_constraint}.`);
  if (!verdict.balanced) faults.push(`Missed: ${verdict.imbalance_cause}.`);
  if (verdict.disconnection) faults.push(`Missed: ${verdict.disconnection}.`);
  if (verdict.broken_constraint) {
    const also = verdict.balanced ? '' : ' and misses its limits';
    const title = `This plan breaks a hard constraint${also}`;
    return {tone: 'bad', mark: '✕', title, lines: faults};
  }
  if (!verdict.balanced) {
    const lines = [...faults, 'A plan that misses its limits has no lower bound to compare with.'];
    return {tone: 'warn', mark: '!', title: 'This plan misses its limits', lines};
  }
  if (verdict.disconnection)
    return {tone: 'warn', mark: '!', title: 'This plan is not connected', lines: faults};
  const held = verdict.has_constraints ? ', and every constraint holds' : '';
  const sound = `Every node is within its limit${held}.`;
  const less = verdict.objective === 'traffic' ? 'less traffic' : 'fewer splits';
  if (verdict.optimal) {
    const lines = [`${sound} No plan within the limits has ${less}.`];
    const bySplits = verdict.objective !== 'traffic';
    if (bySplits && Number(verdict.strays) > 0) lines.push('Another plan may have fewer strays.');
    const title = `This plan has the ${bySplits ? 'fewest splits' : 'least traffic'} possible`;
    return {tone: 'good', mark: '✓', title, lines};
  }
  if (verdict.gap === null) {
    const lines = [sound, 'To compare it with a lower bound, write the report with --effort best.'];
    return {tone: 'accent', mark: '✓', title: 'This plan is valid', lines};
  }
  const gap =
    verdict.objective === 'traffic'
      ? `${grouped(verdict.gap)} of its traffic`
      : counted(verdict.gap, 'split');
  const lines = [
    `${sound} A better plan could save at most ${gap}.`,
    verdict.has_constraints
      ? 'The lower bound takes no account of constraints, so there may be no better plan.'
      : 'The lower bound may be out of reach, so there may be no better plan.',
  ];
  return {tone: 'accent', mark: '✓', title: 'This plan is valid', lines};
}

function showGap({lower_bound: bound, gap, objective, splits, traffic}) {
  const cost = objective === 'traffic' ? traffic : splits;
  if (gap === null || Number(cost) === 0) return;
  const above =
    Number(gap) > 0 && Number(gap) <= Number(bound)
      ? ` (${percent(gap / bound)} above the bound)`
      : '';
  byId('gap').append(
    stack(
      [
        [Number(bound), 'var(--tone)'],
        [Number(gap), 'var(--plain)'],
      ],
      Number(cost),
    ),
    element(
      'p.note',
      element(
        'span',
        `Lower bound on ${objective === 'traffic' ? 'traffic' : 'splits'}: ${grouped(bound)}`,
      ),
      element('span', `Gap: ${grouped(gap)}${above}`),
    ),
  );
}

function showTiles(verdict) {
  const tiles = [
    ['Splits', grouped(verdict.splits), 'extra nodes that families reach'],
    ['Strays', grouped(verdict.strays), 'parents away from all their children'],
    ['Traffic', grouped(verdict.traffic), 'splits plus strays'],
    ...figures.weights.map(({name, max_load: load, limit}) => [
      hasSeveralWeights ? `Fullest node by ${name}` : 'Fullest node',
      percent(ratio(load, limit)),
      `of its limit: ${grouped(load)} of ${grouped(limit)}`,
    ]),
  ];
  if (verdict.host_splits !== null) {
    tiles.splice(3, 0, [
      'Splits between hosts',
      grouped(verdict.host_splits),
      `with traffic of ${grouped(verdict.host_traffic)}`,
    ]);
  }
  if (figures.moves) tiles.push(['Moved', percent(figures.moves.fraction), 'of the weight']);
  byId('tiles').append(
    ...tiles.map(([label, figure, note]) =>
      element('div', label, element('strong', figure), element('p.note', note)),
    ),
  );
}

function warnOfMemory() {
  const count = figures.counts.nearly_out_of_memory;
  if (count === 0) return;
  const names = figures.nodes.filter((node) => node.nearly_out).slice(0, 6);
  byId('verdict-text').append(
    element(
      'p.warn',
      `${counted(count, 'node is', 'nodes are')} nearly out of memory, with 90% or more in use`,
      ...names.flatMap(({rank}, at) => [at === 0 ? ': ' : ', ', named(nodeName(rank))]),
      names.length < count ? ', …' : '.',
    ),
  );
}

function showVerdict() {
  const {tone, mark, title, lines} = judge(figures.verdict);
  byId('verdict').style.setProperty('--tone', `var(--${tone})`);
  byId('verdict-mark').append(mark);
  byId('verdict-title').append(title);
  byId('verdict-text').append(...lines.map((line) => element('p', line)));
  warnOfMemory();
  showGap(figures.verdict);
  showTiles(figures.verdict);
}
