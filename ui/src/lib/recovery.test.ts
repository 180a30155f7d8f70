import { expect, test } from 'vitest';

import { isClean, outcomeOf, spelledCause, whoseWork } from './recovery';
import type { Restored, RestoredFile } from './types';

const file = (changes: Partial<RestoredFile>): RestoredFile => ({
  path: 'a',
  outcome: 'restored',
  deletes: false,
  ...changes,
});
const plan = (files: RestoredFile[], taken_on: string | null = null): Restored => ({
  id: 1,
  files,
  replaced_in: null,
  taken_on,
});

test('a restore goes ahead unasked only if it takes nothing away and leaves nothing behind', () => {
  expect(isClean(plan([file({}), file({ outcome: 'merged' }), file({ outcome: 'unchanged' })]))).toBe(true);
  for (const risk of [{ outcome: 'replaces' }, { outcome: 'not_kept' }, { deletes: true }] as const) {
    expect(isClean(plan([file({}), file(risk)]))).toBe(false);
  }
  expect(isClean(plan([file({})], 'main'))).toBe(false);
});

test('a file that a restore deletes is not said to come back', () => {
  expect(outcomeOf(file({ deletes: true })).text).toBe('Will be deleted');
});

test('names every owner', () => {
  expect(whoseWork({ persons: true, chats: [] })).toBe('your work');
  expect(whoseWork({ persons: true, chats: ['codex:1'] })).toBe('your and Codex’s work');
  expect(whoseWork({ persons: false, chats: ['codex:1', 'claude:2'] })).toBe('2 chats’ work');
});

test('sets only a command as code', () => {
  const causes = ['rm', 'an edit', 'recall changes undo of turn 2', 'recall changes undo of turns 2 to 4'];
  expect(causes.map(spelledCause)).toEqual(['`rm`', 'an edit', 'an undo of turn 2', 'an undo of turns 2 to 4']);
});
