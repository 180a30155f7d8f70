// Shows where a search matched.

const LONGEST_LEAD = 32;

export interface Piece {
  text: string;
  matched: boolean;
}

/** Splits a snippet, which has its matches inside `«»`. */
export function pieces(snippet: string): Piece[] {
  return snippet.split(/«([^«»]*)»/).map((text, at) => ({ text, matched: at % 2 === 1 }));
}

/** Drops the start of a snippet, so that its first match shows in a narrow row. */
export function nearMatch(snippet: string): string {
  const lead = [...snippet.slice(0, Math.max(0, snippet.indexOf('«')))];
  if (lead.length <= LONGEST_LEAD) return snippet;
  const kept = lead.slice(-LONGEST_LEAD).join('');
  return `…${kept.slice(kept.indexOf(' ') + 1)}${snippet.slice(snippet.indexOf('«'))}`;
}

/** Finds the words that the snippets matched, whatever stemming or spelling led the engine to them. */
export function matchedWords(snippets: string[]): RegExp | undefined {
  const matched = snippets.flatMap(pieces).filter((piece) => piece.matched && piece.text);
  const words = [...new Set(matched.map((piece) => piece.text))].sort((one, other) => other.length - one.length);
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return words.length > 0 ? new RegExp(`(${escaped.join('|')})`, 'i') : undefined;
}

/** The match after or before the row `current`, going round. From any other row, the first or the last. */
export function nextMatch(matches: number[], current: number, by: 1 | -1): number | undefined {
  const at = matches.indexOf(current);
  return matches.at(at < 0 ? Math.min(by, 0) : (at + by) % matches.length);
}

/** Wraps each match under `root` in a `mark`. Only for elements whose children Svelte does not manage. */
export function markMatches(root: HTMLElement, words: RegExp): void {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  for (const node of nodes.filter((node) => words.test(node.data))) {
    const mark = (textContent: string): Node => Object.assign(document.createElement('mark'), { textContent });
    node.replaceWith(...node.data.split(words).map((text, at) => (at % 2 === 1 ? mark(text) : text)));
  }
}
