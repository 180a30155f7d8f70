import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';

const [light = '', dark = ''] = readFileSync(new URL('tokens.css', import.meta.url), 'utf8').split('@media');
const colours = (css: string) => Object.fromEntries([...css.matchAll(/--([\w-]+): #(\w{6});/g)].map((m) => m.slice(1)));
const themes = { light: colours(light), dark: { ...colours(light), ...colours(dark) } };

const grounds = ['surface', 'sunken', 'raised', 'hover', 'selected', 'act-tint', 'watch-tint', 'good-tint'];
const inks = ['text', 'muted', 'accent', 'act', 'watch', 'good', 'code-keyword', 'code-name'];
const pairs = [
  ...inks.flatMap((ink) => grounds.map((ground) => [ink, ground] as const)),
  ['on-fill', 'accent-fill'],
  ['on-fill', 'danger-fill'],
  ['text', 'match'],
] as const;

function luminance(hex: string) {
  const channel = (at: number) => {
    const value = parseInt(hex.slice(at, at + 2), 16) / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  };
  return 0.2126 * channel(0) + 0.7152 * channel(2) + 0.0722 * channel(4);
}

describe.each(Object.entries(themes))('the %s theme', (_, theme) => {
  test.each(pairs)('shows %s on %s with AA contrast', (ink, ground) => {
    const ratio = (luminance(theme[ink]) + 0.05) / (luminance(theme[ground]) + 0.05);
    expect(Math.max(ratio, 1 / ratio)).toBeGreaterThanOrEqual(4.5);
  });
});
