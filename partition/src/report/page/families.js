// Shows the table of the split families that cost most, and why each is split.

const quoted = (name) => ['‘', named(name), '’'];

/** Returns the pieces of a list such as "a is pinned to x, b is pinned to y". */
function listMarks({marks, mark_count: count}, verb) {
  const parts = marks.flatMap(([entity, label]) => [
    ', ',
    ...quoted(entity),
    ` ${verb} `,
    ...quoted(label),
  ]);
  return [...parts.slice(1), count > marks.length ? `, and ${count - marks.length} more` : ''];
}

const badges = {
  apart: 'kept apart',
  pins: 'pinned',
  tags: 'tags',
  memory: 'memory',
  weight: 'too heavy',
  component: 'heavy component',
};

const candidate = (reason) =>
  reason.is_restricted ? 'node that their pins and tags allow' : 'node';

function explainLabels(reason) {
  if (reason.kind === 'pins')
    return ['No node meets every pin: ', ...listMarks(reason, 'is pinned to')];
  if (reason.kind === 'tags')
    return [`No ${candidate(reason)} has every tag: `, ...listMarks(reason, 'needs')];
  const [[first, label], [second]] = reason.marks.map((mark) => mark.map(quoted));
  return [...first, ' and ', ...second, ' must be on different hosts, as group ', ...label];
}

function explainSize({reason, parent}) {
  const who = parent === null ? 'The members' : 'The children';
  const {kind, amount, room} = reason;
  if (kind === 'memory') {
    return `${who} need ${bytes(amount)}, and no ${candidate(reason)} has more than ${bytes(room)}`;
  }
  const start = kind === 'weight' ? `${who} weigh` : 'With the families linked to it, it weighs';
  const end = `no ${candidate(reason)} may take more than ${grouped(room)}`;
  const unit = hasSeveralWeights ? ` in ${figures.weights[reason.which].name}` : '';
  return `${start} ${grouped(amount)}${unit}, and ${end}`;
}

function reasonCell(family) {
  const {reason} = family;
  if (!reason) return element('span.note', 'None known: it would fit on one node by itself.');
  const sentence = reason.marks.length > 0 ? explainLabels(reason) : [explainSize(family)];
  const aside = reason.has_companions ? ' This counts what must stay together with them.' : '';
  return [element('span.badge', badges[reason.kind]), ...sentence, `.${aside}`];
}

function familyCell(family, icicle) {
  if (family.parent !== null)
    return button('link', [named(family.parent)], () => icicle.reveal(family.cell));
  const members = family.first_children.flatMap((name) => [', ', named(name)]).slice(1);
  return [...members, family.children > family.first_children.length ? ', …' : ''];
}

function spreadCell({holders, children, nodes}) {
  const parts = holders.map(([rank, count]) => [
    count,
    nodeColour(rank),
    `${nodeName(rank)}: ${grouped(count)}`,
  ]);
  const others = children - holders.reduce((sum, [, count]) => sum + count, 0);
  const title = `${counted(nodes - holders.length, 'other node')}: ${grouped(others)}`;
  return stack([...parts, [others, 'var(--plain)', title]], children);
}

function describeSplits({families, counts}) {
  const split = counts.split_families;
  if (split === 0) return 'Every family is whole.';
  const all = counted(counts.families, 'family', 'families');
  const choice = families.length > 0 && families.length < split ? ' These cost most.' : '';
  return `${grouped(split)} of ${all} ${split === 1 ? 'is' : 'are'} split.${choice}`;
}

function showFamilies(icicle) {
  byId('families-note').append(describeSplits(figures));
  if (figures.families.length === 0) return;
  const [name, size] = figures.counts.parents > 0 ? ['Parent', 'Children'] : ['Members', 'Size'];
  const columns = [
    {head: name, cell: (family) => familyCell(family, icicle)},
    {head: 'Splits', kind: 'number', cell: (family) => grouped(family.splits)},
    {head: size, kind: 'number', cell: (family) => grouped(family.children)},
    {head: 'Nodes', kind: 'number', cell: (family) => grouped(family.nodes)},
    {head: 'Spread', kind: 'medium', cell: spreadCell},
    {head: 'Reason', kind: 'prose', cell: reasonCell},
  ];
  byId('family-table').append(table(columns, figures.families, 10));
}
