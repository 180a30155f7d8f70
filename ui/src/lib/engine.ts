// Translates the phrases that the engine gives only as English text. One that engine.ftl lacks stays as it is.
import { FluentResource } from '@fluent/bundle';
import english from '../../locales/en/engine.ftl?raw';
import { inList } from './format';
import { literal } from './matches';
import { t } from './messages';

const PHRASES = new FluentResource(english).body.map(({ id, value }) => {
  const parts = typeof value === 'string' ? [value] : (value ?? []);
  const source = parts.map((part) =>
    typeof part === 'string' ? literal(part) : part.type === 'var' ? `(?<${part.name}>.+?)` : '',
  );
  return { id, pattern: new RegExp(`^${source.join('')}$`) };
});

export function reworded(text: string): string {
  const known = PHRASES.find(({ pattern }) => pattern.test(text));
  if (!known) return text;
  const { phrase = '', phrases = '', files = '', ...others } = known.pattern.exec(text)?.groups ?? {};
  return t(known.id, {
    ...others,
    phrase: reworded(phrase),
    phrases: rewordedList(phrases),
    files: inList(files.split(', ')),
  });
}

/** The same for phrases with commas between them. */
export function rewordedList(text: string): string {
  return inList(text.split(', ').map(reworded));
}
