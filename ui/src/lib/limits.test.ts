import { expect, test } from 'vitest';

import { used, warning, windowName } from './limits';
import type { Limit } from './types';

const limit = (fields: Partial<Limit>): Limit => ({ pressure: 'room', runs_out_at: null, ...fields }) as Limit;

test('a pace is told only while its end lies ahead', () => {
  expect(warning(limit({ runs_out_at: 7500 }), 0)).toBe('On pace to run out in 2 h 5 min');
  expect(warning(limit({ runs_out_at: 90_000 }), 0)).toBe('On pace to run out in 1 d 1 h');
  expect(warning(limit({ runs_out_at: 7500 }), 8000)).toBeUndefined();
  expect(warning(limit({ pressure: 'reached' }), 0)).toBe('Used up');
});

test('a window is named by its length, though that is stated a minute short', () => {
  const names = [20, 60, 299, 10_079, 43_200].map((window_minutes) => windowName(limit({ window_minutes })));
  expect(names).toEqual(['20 minutes', '1 hour', '5 hours', 'Week', '30 days']);
});

test('a window with anything left is not shown as full', () => {
  expect(used(limit({ used_percent: 99.6 }))).toBe('99%');
});
