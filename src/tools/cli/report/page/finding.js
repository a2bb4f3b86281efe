// Draws one finding. Whatever comes from the report enters the page as a text node, never as markup.
/* exported detail, foldedNames, functionOf */
'use strict';

// The names of functions as the terminal has them.
const foldedNames = new Map();

const functionOf = (place) => foldedNames.get(place.function) ?? place.function ?? '';
const baseName = (path) => (path ?? '').replace(/^.*\//s, '');
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

// `tag` may end in ".CLASS". Children that are false or missing are left out.
function element(tag, ...children) {
  const [name, className] = tag.split('.');
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children.flat().filter(Boolean));
  return node;
}

function withoutDots(path) {
  const shorter = path.replace(/(^|\/)(?!\.\.?\/)[^/]+\/\.\.\//, '$1');
  return shorter === path ? path : withoutDots(shorter);
}

function placeText(place, shorten = withoutDots) {
  if (place.runtime) return '(omnisan)';
  if (place.line) return `${shorten(place.file ?? '')}:${place.line}`;
  return shorten(place.module ?? 'unknown module') + (place.offset ? `+${place.offset}` : '');
}

function excerpt(place) {
  const lines = (place.source ?? []).map(({line, text}) =>
    element(line === place.line ? 'span.here' : 'span', element('span.faint', `${line}`), text));
  return lines.length > 0 && element('pre', lines);
}

function frameItem(frame) {
  const item = element(frame.user ? 'li' : 'li.faint', `${functionOf(frame) || '??'} ${placeText(frame)}`);
  if (foldedNames.has(frame.function)) item.title = frame.function;
  return item;
}

function stack(frames = []) {
  const list = element('ol.frames', frames.map(frameItem));
  list.start = 0;
  return frames.length > 0 && element('details', element('summary', counted(frames.length, 'frame')), list);
}

function card(piece) {
  const place = piece.place;
  return element('div.card', element('p', piece.message),
    place && element('p.faint', element('code', `${placeText(place, baseName)} ${functionOf(place)}`)),
    place && excerpt(place), stack(piece.frames),
    piece.incomplete && element('p.faint', 'The callers and locks had left the trace. A larger history_size keeps them.'));
}

// These two show some of `pieces` in a form of their own, and remove them from the set.

function raceSides(pieces) {
  const take = (wanted) => [...pieces].filter((piece) => wanted(piece) && pieces.delete(piece));
  const sides = take((piece) => piece.role?.endsWith('access')).reverse().map((access) => {
    const own = (role) => take((piece) => piece.role === role && piece.thread === access.thread);
    const [locks, creation] = [own('lock-taken'), own('thread-created')];
    const name = creation[0]?.name ? ` '${creation[0].name}'` : '';
    const held = access.incomplete ? 'locks unknown' : `holding ${counted(access.locks?.length ?? 0, 'lock')}`;
    const title = `Thread T${access.thread ?? '?'}${name} ${access.writes ? 'writes' : 'reads'}, ${held}`;
    return element('section', element('h3', title), [access, ...locks, ...creation].map(card));
  });
  return [element('div.sides', sides)];
}

function originSteps(pieces) {
  const chain = [...pieces].filter((piece) => /^(use|store|.*-origin)$/.test(piece.role) && pieces.delete(piece));
  return [element('h3', 'From its origin to its use'),
    element('ol.steps', chain.reverse().map((piece) => element('li', card(piece))))];
}

function placeWithCaller(place) {
  return `${placeText(place, baseName)} ${functionOf(place)}` + (place.caller ? `, from ${placeWithCaller(place.caller)}` : '');
}

function detail(finding, meaning) {
  const pieces = new Set(finding.evidence);
  const special = {'data-race': raceSides, 'use-of-uninitialized-value': originSteps}[finding.kind]?.(pieces) ?? [];
  const entry = finding.suppressed_by;
  const list = (title, items) => items.length > 0 && [element('h3', title), ...items.map((item) => element('p', element('code', item)))];
  return [
    element('h2', finding.kind),
    element('p.faint', `${finding.state}, seen ${counted(finding.count, 'time')}, `,
      element('code', `fingerprint:${finding.fingerprint}`)),
    element('p', meaning),
    finding.unconfirmed_by && element('p', `The prebuilt ${finding.unconfirmed_by} may order these accesses.`),
    entry && element('p', `Suppressed by ${entry.type}:${entry.pattern} at ${entry.file}:${entry.line}`),
    special,
    pieces.size > 0 && element('h3', special.length > 0 ? 'Context' : 'What happened'),
    [...pieces].map(card),
    finding.places.length > 1 && list('Places', finding.places.map(placeWithCaller)),
    list('Processes', finding.processes.map((process) =>
      `${process.arguments?.join(' ') ?? process.program} (pid ${process.pid} on ${process.host})`)),
  ].flat().filter(Boolean);
}

