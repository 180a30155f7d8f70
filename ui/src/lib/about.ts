// Facts about this machine that never change while the app runs.
import { call } from './backend';

export const about = await call('about');

/** The path as people write it, with `~` for the home folder. */
export function tilde(path: string): string {
  const rest = path.slice(about.home.length);
  return path.startsWith(about.home) && /^([/\\]|$)/.test(rest) ? `~${rest}` : path;
}
