// The list, the overview and the address. The address alone decides what is drawn:
// #ANCHOR?search=WORDS&kind=KIND&state=STATE, where every part may be missing, and no anchor means the overview.
/* global baseName, counted, detail, element, foldedNames, functionOf, placeText */
'use strict';

const STATES = ['new', 'known', 'suppressed', 'unconfirmed'];
const FILTERS = ['search', 'kind', 'state'];

const byId = (id) => document.getElementById(id);
const distinct = (values) => [...new Set(values)];
const capitalized = (word) => word.replace(/^./, (letter) => letter.toUpperCase());

let report;
let findings;
let drawnAnchor;

function readAddress() {
  const [anchor, ...query] = location.hash.slice(1).split('?');
  const filters = new URLSearchParams(query.join('?'));
  return {anchor, ...Object.fromEntries(FILTERS.map((name) => [name, filters.get(name) ?? '']))};
}

function addressOf(view) {
  const query = `${new URLSearchParams(FILTERS.filter((name) => view[name]).map((name) => [name, view[name]]))}`;
  return `#${view.anchor ?? ''}${query && '?'}${query}`;
}

function linkTo(view, ...children) {
  return Object.assign(element('a', ...children), {href: addressOf(view)});
}

// Without a step in the history, which is for clicks.
function replaceView(changes) {
  history.replaceState(null, '', addressOf({...readAddress(), ...changes}));
  draw();
}

// An anchor may also be the start of a fingerprint, that of a further place, or an older one that several bugs share.
function findingsNamed(anchor) {
  const exact = findings.filter((finding) => finding.anchor === anchor);
  const [start] = anchor.split('-');
  if (exact.length > 0 || start.length < 6) return exact;
  return findings.filter((finding) => finding.allFingerprints.some((one) => one.startsWith(start)));
}

function passes(finding, view) {
  return ['', finding.kind].includes(view.kind) && ['', finding.state].includes(view.state) &&
    view.search.toLowerCase().split(/\s+/).every((word) => hasWord(finding, word));
}

// file.cpp:23 is not file.cpp:230.
function hasWord(finding, word) {
  return /\.\w+:\d+$/.test(word) ? ['\n', ':'].some((end) => finding.text.includes(word + end)) : finding.text.includes(word);
}

function findingLink(finding, view) {
  const place = finding.places[0] ?? {};
  const node = linkTo({...view, anchor: finding.anchor}, element('strong', placeText(place, baseName)),
    element('code.faint', functionOf(place)), place.caller && element('code.faint', `from ${functionOf(place.caller)}`));
  if (finding.anchor === view.anchor) node.setAttribute('aria-current', 'true');
  return node;
}

function groupedLinks(shown, view) {
  const titleOf = (finding) => finding.state === 'new' ? finding.kind : `${finding.kind}, ${finding.state}`;
  return distinct(shown.map(titleOf)).map((title) => {
    const group = shown.filter((finding) => titleOf(finding) === title);
    return element('section', element(group[0].state === 'new' ? 'h2' : 'h2.faint', `${title} (${group.length})`),
      group.map((finding) => findingLink(finding, view)));
  });
}

function verdict() {
  const count = findings.filter((finding) => finding.state === 'new').length;
  const noun = report.has_baseline ? 'new finding' : 'finding';
  if (count > 0) return element('h2', counted(count, noun));
  if (report.notices.some((notice) => notice.level === 'error')) return element('h2', 'Findings were lost');
  if (report.nothing_checked) return element('h2', 'Nothing was checked');
  return element('h2.calm', `No ${noun}s`);
}

function overview() {
  if (findings.length === 0) return [verdict()];
  const states = STATES.filter((state) => state === 'new' || findings.some((finding) => finding.state === state));
  const cell = (kind, state) => {
    const filters = {search: '', kind, state};
    const group = findings.filter((finding) => passes(finding, filters));
    const target = group.length === 1 ? {anchor: group[0].anchor} : filters;
    return element('td', group.length > 0 ? linkTo(target, `${group.length}`) : element('span.faint', '0'));
  };
  const row = (kind) => element('tr', element('th', kind || 'All kinds', kind && element('p.faint', report.meanings[kind])),
    states.map((state) => cell(kind, state)));
  return [verdict(), element('table',
    element('tr', element('th', 'Kind'), states.map((state) => element('td', capitalized(state)))),
    distinct(findings.map((finding) => finding.kind)).map(row), row(''))];
}

function mainContents(view, named) {
  if (view.anchor === '') return overview();
  if (named.length === 0) return [element('p.notice', `This report has no finding with the fingerprint ${view.anchor}.`)];
  if (named.length > 1) {
    return [element('p.notice', `${named.length} findings of this report have the fingerprint ${view.anchor}.`),
      element('div.choices', groupedLinks(named, view))];
  }
  return detail(named[0], report.meanings[named[0].kind]);
}

function draw() {
  const view = readAddress();
  const named = findingsNamed(view.anchor);
  const chosen = named.length === 1 ? named[0] : undefined;
  if (chosen && chosen.anchor !== view.anchor) return replaceView({anchor: chosen.anchor});
  for (const name of FILTERS) {
    if (byId(name).value !== view[name]) byId(name).value = view[name];
  }

  const shown = findings.filter((finding) => passes(finding, view));
  const hadFocus = byId('list').contains(document.activeElement);
  byId('totals').textContent = shown.length < findings.length ? `${shown.length} of ${findings.length} pass the filters` : '';
  byId('list').replaceChildren(...[
    chosen && !shown.includes(chosen) &&
      element('p.notice', 'The filters hide the open finding. ', linkTo({anchor: view.anchor}, 'Clear them')),
    !chosen && shown.length === 0 && findings.length > 0 && element('p.notice', 'No finding passes the filters.'),
    ...groupedLinks(shown, view)].filter(Boolean));
  const current = byId('list').querySelector('[aria-current]');
  if (hadFocus) current?.focus({preventScroll: true});

  if (view.anchor === drawnAnchor) return;
  drawnAnchor = view.anchor;
  document.title = chosen ? `${chosen.kind} at ${placeText(chosen.places[0] ?? {}, baseName)}` : 'omnisan findings';
  byId('detail').replaceChildren(...mainContents(view, named));
  byId('detail').scrollTop = 0;
  current?.scrollIntoView({block: 'nearest'});
}

// In the finding itself and in a menu, the arrows keep their own meaning.
function moveThroughList(event) {
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (!step || event.altKey || event.ctrlKey || event.metaKey || event.target.closest('main, select')) return;
  event.preventDefault();
  const view = readAddress();
  const shown = findings.filter((finding) => passes(finding, view));
  const next = shown[shown.findIndex((finding) => finding.anchor === view.anchor) + step];
  if (next) replaceView({anchor: next.anchor});
}

// Every text in a finding, without the names of the members, and each place as the page shows it.
function textsIn(value) {
  if (typeof value !== 'object' || value === null) return [value];
  const place = value.file || value.module ? [`${placeText(value)}${value.column ? `:${value.column}` : ''}`, functionOf(value)] : [];
  return [...place, ...Object.values(value).flatMap(textsIn)];
}

function prepare(finding, anchors) {
  finding.places ??= [];
  finding.processes ??= [];
  finding.fingerprint = finding.fingerprints.v2 ?? finding.fingerprints.v1;
  finding.allFingerprints = [finding, ...finding.places].flatMap((part) => Object.values(part.fingerprints));
  finding.text = [...textsIn(finding), ...finding.allFingerprints.map((one) => `fingerprint:${one}`)].join('\n').toLowerCase();
  // One bug may be suppressed in one process and not in another.
  const name = finding.fingerprint + (['new', 'known'].includes(finding.state) ? '' : `-${finding.state}`);
  anchors.set(name, (anchors.get(name) ?? 0) + 1);
  finding.anchor = anchors.get(name) === 1 ? name : `${name}-${anchors.get(name)}`;
}

addEventListener('DOMContentLoaded', () => {
  report = JSON.parse(byId('report').textContent);
  for (const [name, folded] of Object.entries(report.folded_names)) foldedNames.set(name, folded);
  findings = [...report.findings, ...report.unconfirmed ?? []];
  const anchors = new Map();
  for (const finding of findings) prepare(finding, anchors);

  document.body.classList.toggle('empty', findings.length === 0);
  byId('notices').append(...report.notices.map(({level, text}) => element('p.notice', `${capitalized(level)}: ${text}.`)));
  byId('kind').append(...distinct(findings.map((finding) => finding.kind)).map((kind) => new Option(kind, kind)));
  byId('state').append(...STATES.map((state) => new Option(capitalized(state), state)));
  for (const name of FILTERS)
    byId(name).addEventListener(name === 'search' ? 'input' : 'change', () => replaceView({[name]: byId(name).value}));
  addEventListener('hashchange', draw);
  addEventListener('keydown', moveThroughList);
  draw();
});
