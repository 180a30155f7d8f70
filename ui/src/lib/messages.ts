// The messages of ui/locales, in the language that the app has chosen for its tray too.
import { FluentBundle, FluentResource } from '@fluent/bundle';

const FILES = import.meta.glob<string>(['../../locales/*/*.ftl', '!**/tray.ftl'], {
  query: '?raw',
  import: 'default',
  eager: true,
});

/** A folder of ui/locales. It comes in the page's address, so that it is known before any module words something. */
export const language = new URLSearchParams(globalThis.location?.search).get('language') ?? 'en';

// No language here runs right to left, and isolation marks would end up in what is copied.
const bundle = new FluentBundle(language, { useIsolating: false });
for (const [path, text] of Object.entries(FILES)) {
  if (path.includes(`/${language}/`)) bundle.addResource(new FluentResource(text));
}

/** Spell out the id and the variables' names, so that messages.test.ts can check them. */
export function t(id: string, variables?: Record<string, string | number>): string {
  return bundle.formatPattern(bundle.getMessage(id)?.value ?? id, variables);
}
