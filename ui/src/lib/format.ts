// Numbers, times and names as people read them. Times are Unix seconds.

import { language, t } from './messages';

const DOLLARS = new Intl.NumberFormat(language, {
  style: 'currency',
  currency: 'USD',
  currencyDisplay: 'narrowSymbol',
});
const LIST = new Intl.ListFormat(language, { style: 'narrow' });
const COMPACT = new Intl.NumberFormat(language, { notation: 'compact', maximumFractionDigits: 1 });

/** A cost too small to round to a cent is still not free. */
export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? `<${DOLLARS.format(0.01)}` : DOLLARS.format(usd);
}

export function compact(number: number): string {
  return COMPACT.format(number);
}

export function ago(at: number, now: number): string {
  const minutes = Math.floor((now - at) / 60);
  if (minutes < 1) return t('just-now');
  if (minutes < 60) return t('minutes-ago', { count: minutes });
  if (minutes < 24 * 60) return t('hours-ago', { count: Math.floor(minutes / 60) });
  if (minutes < 7 * 24 * 60) return t('days-ago', { count: Math.floor(minutes / (24 * 60)) });
  const date = new Date(at * 1000);
  const year = date.getFullYear() === new Date(now * 1000).getFullYear() ? undefined : 'numeric';
  return date.toLocaleDateString(language, { year, month: 'short', day: 'numeric' });
}

/** So many seconds in their two largest units. */
export function length(seconds: number): string {
  const all = Math.max(1, Math.floor(seconds / 60));
  const [days, hours, minutes] = [Math.floor(all / 1440), Math.floor(all / 60) % 24, all % 60];
  if (days > 0) return t('length-days', { days, hours });
  return hours > 0 ? t('length-hours', { hours, minutes }) : t('length-minutes', { minutes });
}

export function clockTime(at: number): string {
  return new Date(at * 1000).toLocaleTimeString(language, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
}

export function dateAndTime(at: number): string {
  const date = new Date(at * 1000).toLocaleDateString(language, { dateStyle: 'medium' });
  return t('date-and-time', { date, time: clockTime(at) });
}

export function monthAndDay(at: number): string {
  return new Date(at * 1000).toLocaleDateString(language, { month: 'short', day: 'numeric' });
}

/** The time alone, if it is today's. */
export function timeOrDate(at: number, now: number, date = dateAndTime): string {
  return new Date(at * 1000).toDateString() === new Date(now * 1000).toDateString() ? clockTime(at) : date(at);
}

/** The moment of a local `2026-12-25` or `2026-12-25 14:30`. */
export function fromLocal(text: string): number {
  const [day, time = '00:00'] = text.split(' ');
  return new Date(`${day}T${time}`).getTime() / 1000;
}

/** `2026-12-25` as `Dec 25`. */
export function shortDay(day: string): string {
  return monthAndDay(fromLocal(day));
}

/** A path as its folder, with the closing separator, and its last part. */
export function splitPath(path: string): [folder: string, name: string] {
  const at = path.search(/[^/\\]*[/\\]?$/);
  return [path.slice(0, at), path.slice(at)];
}

export function baseName(path: string): string {
  return splitPath(path)[1];
}

/** The engine words its errors for a terminal, where they follow `error:`. */
export function sentence(text: string): string {
  return /^[a-z]+( |$)/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}

/** The parts that are there, with dots between them. */
export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** The sentences that are there, one after the other. */
export function sentences(...parts: (string | false | null | undefined)[]): string {
  return chained(parts, (first, second) => t('two-sentences', { first, second }));
}

/** `a, b, c` */
export function inList(items: string[]): string {
  return LIST.format(items);
}

/** `a and b` */
export function together(names: string[]): string {
  return chained(names, (first, second) => t('both', { first, second }));
}

function chained(
  parts: (string | false | null | undefined)[],
  join: (first: string, second: string) => string,
): string {
  const [first = '', ...rest] = parts.flatMap((part) => part || []);
  return rest.reduce(join, first);
}

/** The engine's advice without what it says of flags, which a window has none of. A whole command to run stays. */
export function withoutFlags(advice: string): string {
  const hasFlag = (clause: string): boolean => /(^|[\s`])--[a-z]/.test(clause.replace(/\brun `[^`]*`/, ''));
  const shorten = (text: string, joints: RegExp, each = (part: string): string => part): string => {
    const parts = text.split(joints).map(each);
    // What follows a first part only makes sense with it.
    return !parts[0] || hasFlag(parts[0]) ? '' : parts.filter((part) => !hasFlag(part)).join('');
  };
  return shorten(advice, /(?=; |\. )/, (part) => shorten(part, /(?=, (?:or|as with) )/));
}
