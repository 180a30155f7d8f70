// What stands between two branches, as the Land view draws and words it.
import { reworded } from '../../lib/engine';
import { groupBy } from '../../lib/group';
import { t } from '../../lib/messages';
import type { Landing } from '../../lib/types';

export interface Clash {
  kind: 'conflict' | 'break';
  /** The rows of the two branches, the upper first. The target is row 0. */
  rows: [number, number];
  heading: string;
  details: string[];
}

/** One for each pair and kind, the nearest pairs first. */
export function clashes(landing: Pick<Landing, 'into' | 'conflicts' | 'breaks'>, branches: string[]): Clash[] {
  const names = [landing.into, ...branches];
  const all = [
    ...landing.conflicts.map(({ file, branches: [one = '', other = ''] }) => ({
      kind: 'conflict' as const,
      pair: [one, other],
      heading: t('clash-conflict', { one, other }),
      detail: file,
    })),
    ...landing.breaks.map(({ file, line, name, what, branches: [user = '', changer = ''] }) => ({
      kind: 'break' as const,
      pair: [user, changer],
      heading: t('clash-break', { changer, user }),
      detail: t('clash-use', { place: `${file}:${line}`, name, what: reworded(what) }),
    })),
  ];
  return groupBy(all, (each) => each.heading)
    .flatMap(([heading, group]): Clash[] => {
      const rows = group[0]?.pair.map((name) => names.indexOf(name)) ?? [];
      const details = group.map((each) => each.detail);
      return group[0] ? [{ kind: group[0].kind, rows: [Math.min(...rows), Math.max(...rows)], heading, details }] : [];
    })
    .sort((one, other) => one.rows[1] - one.rows[0] - (other.rows[1] - other.rows[0]));
}
