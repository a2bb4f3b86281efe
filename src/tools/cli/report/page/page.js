// Draws the report. Whatever comes from it enters the page as a text node, never as markup.
'use strict';

const byId = (id) => document.getElementById(id);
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

function placeText(place, shorten = (path) => path) {
  if (place.runtime) return '(omnisan)';
  if (place.line) return `${shorten(place.file)}:${place.line}`;
  return shorten(place.module ?? 'unknown module') + (place.offset ? `+${place.offset}` : '');
}

function excerpt(place) {
  const lines = (place.source ?? []).map(({line, text}) =>
    element(line === place.line ? 'span.here' : 'span', element('span.faint', `${line}`), text));
  return lines.length > 0 && element('pre', lines);
}

function stack(frames = []) {
  const list = element('ol.frames', frames.map((frame) =>
    element(frame.user ? 'li' : 'li.faint', `${frame.function ?? '??'} ${placeText(frame)}`)));
  list.start = 0;
  return frames.length > 0 && element('details', element('summary', counted(frames.length, 'frame')), list);
}

function card(piece) {
  const place = piece.place;
  return element('div.card', element('p', piece.message),
    place && element('p.faint', element('code', `${placeText(place, baseName)} ${place.function ?? ''}`)),
    place && excerpt(place), stack(piece.frames),
    piece.incomplete && element('p.faint', 'The callers and locks had left the trace. A larger history_size keeps them.'));
}

// These two show some of `pieces` in a form of their own, and remove them from the set.

function raceSides(pieces) {
  const take = (wanted) => [...pieces].filter((piece) => wanted(piece) && pieces.delete(piece));
  const sides = take((piece) => piece.role.endsWith('access')).reverse().map((access) => {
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

function detail(finding) {
  const pieces = new Set(finding.evidence);
  const special = {'data-race': raceSides, 'use-of-uninitialized-value': originSteps}[finding.kind]?.(pieces) ?? [];
  const entry = finding.suppressed_by;
  const list = (title, items) => items.length > 0 && [element('h3', title), ...items.map((item) => element('p', element('code', item)))];
  return [
    element('h2', finding.kind),
    element('p.faint', `${finding.state}, seen ${counted(finding.count, 'time')}, `,
      element('code', `fingerprint:${finding.fingerprints.v1}`)),
    entry && element('p', `Suppressed by ${entry.type}:${entry.pattern} at ${entry.file}:${entry.line}`),
    special,
    pieces.size > 0 && element('h3', special.length > 0 ? 'Context' : 'What happened'),
    [...pieces].map(card),
    finding.places.length > 1 && list('Places', finding.places.map((place) => `${placeText(place)} ${place.function ?? ''}`)),
    list('Processes', finding.processes.map((process) =>
      `${process.arguments?.join(' ') ?? process.program} (pid ${process.pid} on ${process.host})`)),
  ].flat().filter(Boolean);
}

function link(finding, isChosen) {
  const place = finding.places[0] ?? {};
  const node = element('a', element('strong', placeText(place, baseName)), element('code.faint', place.function));
  node.href = `#${finding.anchor}`;
  if (isChosen) node.setAttribute('aria-current', 'true');
  return node;
}

function draw(findings) {
  const words = byId('search').value.toLowerCase().split(/\s+/);
  const shown = findings.filter((finding) => ['', finding.kind].includes(byId('kind').value) &&
    ['', finding.state].includes(byId('state').value) && words.every((word) => finding.text.includes(word)));
  const chosen = shown.find((finding) => `#${finding.anchor}` === location.hash) ?? shown[0];
  byId('totals').textContent = `${shown.length} of ${counted(findings.length, 'finding')}`;
  byId('list').replaceChildren(...[...new Set(shown.map((finding) => finding.kind))].map((kind) => {
    const group = shown.filter((finding) => finding.kind === kind);
    return element('section', element('h2', `${kind} (${group.length})`), group.map((one) => link(one, one === chosen)));
  }));
  const nothing = findings.length > 0 ? 'No finding passes the filters.' : 'No findings.';
  byId('detail').replaceChildren(...(chosen ? detail(chosen) : [element('p', nothing)]));
}

// Every text in a finding, without the names of the members.
const textsIn = (value) => typeof value === 'object' ? Object.values(value ?? {}).flatMap(textsIn) : [value];

addEventListener('DOMContentLoaded', () => {
  const {findings} = JSON.parse(byId('report').textContent);
  findings.forEach((finding, index) => {
    finding.text = textsIn(finding).join('\n').toLowerCase();
    finding.anchor = finding.fingerprints.v1 + (finding.suppressed_by ? `-${index}` : '');
  });
  for (const kind of new Set(findings.map((finding) => finding.kind))) byId('kind').append(new Option(kind, kind));
  const linked = findings.find((finding) => `#${finding.anchor}` === location.hash);
  byId('state').value = (linked ?? findings[0])?.state ?? 'new';
  for (const id of ['search', 'kind', 'state']) byId(id).addEventListener('input', () => draw(findings));
  addEventListener('hashchange', () => {
    draw(findings);
    byId('list').querySelector('[aria-current]')?.focus();
  });
  draw(findings);
});
