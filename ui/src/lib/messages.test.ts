// Holds ui/locales, the windows' code and the tray's code to each other.
import { parse as parseFluent } from '@fluent/syntax';
import { parse as parseSvelte } from 'svelte/compiler';
import { describe, expect, test } from 'vitest';

type Files = Record<string, string>;
/** A node of Fluent's, Svelte's or a script's syntax tree. */
type Node = { type: string } & Record<string, unknown>;

const LOCALES: Files = import.meta.glob('../../locales/*/*.ftl', { query: '?raw', import: 'default', eager: true });
const WINDOWS: Files = import.meta.glob(['../**/*.{svelte,ts}', '!**/*.test.ts', '!**/types.ts'], {
  query: '?raw',
  import: 'default',
  eager: true,
});
const TRAY: Files = import.meta.glob('../../../src-tauri/src/**/*.rs', {
  query: '?raw',
  import: 'default',
  eager: true,
});

/** What looks like words, and is the same in every language or is never shown. */
const NO_MESSAGES = /^(Recall|Mac|Enter|Escape|Home|End|recall .*|a change outside any chat)$/;

/** Every node under `tree`, apart from those that `skips` and all under them. */
function nodes(tree: unknown, skips: (node: Node) => boolean = () => false): Node[] {
  if (typeof tree !== 'object' || tree === null) return [];
  const own = 'type' in tree ? [tree as Node] : [];
  return own.some(skips) ? [] : [...own, ...Object.values(tree).flatMap((child) => nodes(child, skips))];
}

const nameOf = (node: unknown): string => String((node as Node).name);
const sorted = (names: string[]): string[] => [...new Set(names)].sort();

function entries(language: string, files: string[]): Node[] {
  const texts = files.map((file) => LOCALES[`../../locales/${language}/${file}.ftl`] ?? '');
  return nodes(texts.map((text) => parseFluent(text, { withSpans: false })));
}

/** Each message's id, with the names of its variables. */
function messages(language: string, files: string[]): [string, string[]][] {
  const variables = (message: Node): Node[] => nodes(message).filter(({ type }) => type === 'VariableReference');
  return entries(language, files)
    .filter(({ type }) => type === 'Message')
    .map((message) => [nameOf(message.id), sorted(variables(message).map(({ id }) => nameOf(id)))]);
}

const trees = Object.entries(WINDOWS).map(([path, text]) => {
  const { module, instance, fragment } = parseSvelte(
    path.endsWith('.ts') ? `<script lang="ts">${text}</script>` : text,
    {
      modern: true,
    },
  );
  return { path, tree: [module?.content, instance?.content, fragment] };
});

/** Each call of `t`, as its id and the names of its variables. Only engine.ts works out an id. */
const inWindows = nodes(trees.filter(({ path }) => path !== './engine.ts'))
  .filter((node) => node.type === 'CallExpression' && nameOf(node.callee) === 't')
  .map((call): [string, string[]] => {
    const [id, variables] = call.arguments as Node[];
    return [String(id?.value), sorted(((variables?.properties ?? []) as Node[]).map(({ key }) => nameOf(key)))];
  });

/** The same for `t!`, whose arguments nest brackets two deep at most. */
const inTray = [
  ...Object.values(TRAY)
    .join('')
    .matchAll(/\bt!\(\s*"([^"]+)"((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)/g),
].map(([, id = '', rest = '']): [string, string[]] => [id, sorted(rest.match(/\w+(?= = )/g) ?? [])]);

describe.each(sorted(Object.keys(LOCALES).map((path) => path.split('/').at(-2) ?? '')))('%s', (language) => {
  const all = ['shared', 'tray', 'windows', 'engine'];

  test('has no broken entry, and no id twice', () => {
    expect(entries(language, all).filter(({ type }) => type === 'Junk')).toEqual([]);
    const ids = messages(language, all).map(([id]) => id);
    expect(ids.sort()).toEqual(sorted(ids));
  });

  test.each(all)('has the messages and variables of en/%s.ftl', (file) => {
    expect(Object.fromEntries(messages(language, [file]))).toEqual(Object.fromEntries(messages('en', [file])));
  });

  test.each([
    ['windows', inWindows],
    ['tray', inTray],
  ])('has each message that the %s code asks for, with the variables that it gives', (file, calls) => {
    const known = new Map(messages(language, ['shared', file]));
    expect(calls.filter(([id, given]) => known.get(id)?.join() !== given.join())).toEqual([]);
  });
});

test('every message is used', () => {
  const used = new Set([...inWindows, ...inTray].map(([id]) => id));
  expect(messages('en', ['shared', 'tray', 'windows']).filter(([id]) => !used.has(id))).toEqual([]);
});

test('the engine still has each clause of engine.ftl', () => {
  const files: Files = import.meta.glob(
    '../../../src-tauri/crates/{agents,coordination,core,engine,symbols}/src/**/*.rs',
    {
      query: '?raw',
      import: 'default',
      eager: true,
    },
  );
  const source = Object.values(files).join('');
  const texts = entries('en', ['engine']).filter(({ type }) => type === 'TextElement');
  const clauses = texts.flatMap(({ value }) => String(value).split(/[,.:]/)).map((clause) => clause.trim());
  expect(clauses.filter((clause) => !source.includes(clause))).toEqual([]);
});

test('no window has words that are not a message', () => {
  const SHOWN = /^(aria-label|alt|label|note|placeholder|subtitle|text|title|verb)$/;
  const isUnseen = (node: Node): boolean =>
    ['StyleDirective', 'TSLiteralType'].includes(node.type) ||
    (node.type === 'Attribute' && !SHOWN.test(nameOf(node)) && (node.name === 'class' || Array.isArray(node.value)));
  const wordsOf = ({ type, data, value }: Node): string[] => {
    // Text with no space and with a sign in it is an example of a path or an address.
    if (type === 'Text') return /\p{L}/u.test(String(data)) && !/^\S*[/@]\S*$/.test(String(data)) ? [String(data)] : [];
    const text = type === 'TemplateElement' ? (value as { raw: string }).raw : type === 'Literal' && value;
    return typeof text === 'string' && /^[A-Z][a-z]+([ .…?]|$)|[a-z] [a-z]+ [a-z]/.test(text) ? [text] : [];
  };
  const bare = trees.flatMap(({ path, tree }) =>
    nodes(tree, isUnseen)
      .flatMap(wordsOf)
      .filter((words) => !NO_MESSAGES.test(words))
      .map((words) => `${path}: ${words.trim()}`),
  );
  expect(bare).toEqual([]);
});

test('no window joins a list with an English comma', () => {
  expect(Object.keys(WINDOWS).filter((path) => WINDOWS[path]?.includes(".join(', ')"))).toEqual([]);
});

test('the windows’ English has one kind of apostrophe', () => {
  const texts = entries('en', ['shared', 'windows']).filter(({ type }) => type === 'TextElement');
  expect(texts.map(({ value }) => String(value)).filter((text) => text.includes("'"))).toEqual([]);
});
