// Words for plans' limits.
import { length } from './format';
import { t } from './messages';
import type { Limit } from './types';

/** What the person should know about a window, beyond its meter. */
export function warning(limit: Limit, now: number): string | undefined {
  if (limit.pressure === 'reached') return t('limit-reached');
  if (limit.runs_out_at !== null && limit.runs_out_at > now)
    return t('limit-pace', { length: length(limit.runs_out_at - now) });
  return limit.pressure === 'near' ? t('limit-near') : undefined;
}

/** Some servers state a window a minute short. */
export function windowName({ window_minutes: minutes }: Limit): string {
  const hours = Math.round(minutes / 60);
  if (hours === 0) return t('minutes', { count: minutes });
  if (hours === 7 * 24) return t('week');
  return hours < 48 ? t('hours', { count: hours }) : t('days', { count: Math.floor(hours / 24) });
}

/** Rounded down, so that 100% means that nothing is left. */
export function used(limit: Limit): string {
  return `${Math.floor(limit.used_percent)}%`;
}
