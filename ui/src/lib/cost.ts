// Costs by day, as the popover and the Costs view draw them.
import { call } from './backend';
import { reworded } from './engine';
import { dollars } from './format';
import { t } from './messages';
import type { CostBy, CostReport, CostRow } from './types';

export interface Daily {
  report: CostReport;
  /** Every day that was asked for, also one on which nothing was spent. */
  days: { day: string; usd: number; parts: { key: string; label: string; usd: number }[] }[];
}

/** Local dates such as `2026-12-25`, ending with today. */
export function lastDays(count: number, today = new Date()): string[] {
  return Array.from({ length: count }, (_, at) => {
    const day = Date.UTC(today.getFullYear(), today.getMonth(), today.getDate() - count + 1 + at);
    return new Date(day).toISOString().slice(0, 10);
  });
}

export async function dailyCost(days: string[], split?: CostBy): Promise<Daily> {
  const report = await call('cost', { query: { by: 'day', chats: { since: days[0] }, split } });
  const rows = new Map(report.rows.map((row) => [row.key, row]));
  const partsOf = (day: string): Daily['days'][number]['parts'] =>
    (rows.get(day)?.parts ?? []).map(({ key, label, usd }) => ({
      key,
      label: label === key ? label : reworded(label),
      usd: usd ?? 0,
    }));
  return { report, days: days.map((day) => ({ day, usd: rows.get(day)?.usd ?? 0, parts: partsOf(day) })) };
}

/** A model without a price is never shown as free, and nor is usage that nobody recorded. */
export function spent({ usd, unpriced_tokens }: CostRow): string {
  if (unpriced_tokens === 0) return usd === null ? t('unknown') : dollars(usd);
  return usd ? `${dollars(usd)}+` : t('unpriced');
}

/** The same for a whole report, which also knows of the chats that have no usage. */
export function spentInAll({ rows, total, chats_without_usage }: CostReport): string {
  if (chats_without_usage === 0) return rows.length > 0 ? spent(total) : dollars(0);
  return total.usd ? `${dollars(total.usd)}+` : t('unknown');
}
