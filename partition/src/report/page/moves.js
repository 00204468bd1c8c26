// Shows what moved since an old plan: the sums between nodes, and the heaviest entities.

function describeMoves(moves) {
  const notes = [
    moves.entities === 0
      ? 'No entity changed node.'
      : `${entities(moves.entities)} of weight ${grouped(moves.weight)} changed node, which is ` +
        `${percent(moves.fraction)} of the total weight.`,
  ];
  if (moves.added > 0)
    notes.push(`${counted(moves.added, 'entity is', 'entities are')} not in the old plan.`);
  if (moves.routes.length < moves.route_count || moves.heaviest.length < moves.entities)
    notes.push('The tables list the heaviest.');
  return notes.join(' ');
}

function showMoves() {
  const {moves} = figures;
  if (!moves) return;
  byId('moves').hidden = false;
  byId('moves-note').append(describeMoves(moves));
  if (moves.entities === 0) return;
  const ends = [
    {
      head: 'From',
      cell: ({from}) => (from < 0 ? element('span.note', 'a removed node') : nodeButton(from)),
    },
    {head: 'To', cell: ({to}) => nodeButton(to)},
  ];
  const weight = {head: 'Weight', kind: 'number', cell: (row) => grouped(row.weight)};
  const count = {head: 'Entities', kind: 'number', cell: (route) => grouped(route.entities)};
  const name = {head: 'Entity', cell: (entity) => named(entity.name)};
  byId('route-table').append(table([...ends, count, weight], moves.routes, 6));
  byId('moved-table').append(table([name, ...ends, weight], moves.heaviest, 6));
}
