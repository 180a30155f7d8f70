// Turns each day's parts into the chart's series.
import type { Daily } from '../../lib/cost';
import { groupBy } from '../../lib/group';
import { t } from '../../lib/messages';

/** As many as there are `--series` colours. The last of those is grey, and stands for all the rest. */
const MOST_SERIES = 6;

export interface Series {
  name: string;
  /** The name of a token. */
  colour: string;
  usd: number[];
  total: number;
}

const sum = (amounts: { usd: number }[]): number => amounts.reduce((total, { usd }) => total + usd, 0);

/** The dearest first. */
export function toSeries(days: Daily['days']): Series[] {
  const priced = days.flatMap((day) => day.parts).filter((part) => part.usd > 0);
  const groups = groupBy(priced, (part) => part.key)
    .map(([key, parts]) => ({ keys: [key], name: parts[0]?.label ?? key, total: sum(parts) }))
    .sort((one, other) => other.total - one.total);
  if (groups.length > MOST_SERIES) {
    const rest = groups.splice(MOST_SERIES - 1);
    const keys = rest.flatMap((group) => group.keys);
    groups.push({
      keys,
      name: t('other-series', { count: rest.length }),
      total: sum(priced.filter(({ key }) => keys.includes(key))),
    });
  }
  return groups.map(({ keys, name, total }, at) => ({
    name,
    total,
    colour: `--series-${at + 1}`,
    usd: days.map((day) => sum(day.parts.filter(({ key }) => keys.includes(key)))),
  }));
}
