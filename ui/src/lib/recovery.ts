// Decisions and words for getting work back.
import type { Tone } from '../components/Badge.svelte';
import { t } from './messages';
import { agentOf, speaker } from './status';
import type { FileVersion, Lost, Restored, RestoredFile, RestoreOutcome, VersionKind } from './types';

const OUTCOMES: Record<RestoreOutcome, { text: string; tone: Tone }> = {
  unchanged: { text: t('outcome-unchanged'), tone: 'plain' },
  restored: { text: t('outcome-restored'), tone: 'good' },
  merged: { text: t('outcome-merged'), tone: 'good' },
  replaces: { text: t('outcome-replaces'), tone: 'act' },
  not_kept: { text: t('outcome-not-kept'), tone: 'watch' },
};

const VERSIONS: Record<VersionKind, string> = {
  found: t('version-found'),
  created: t('version-created'),
  changed: t('version-changed'),
  deleted: t('version-deleted'),
  staged: t('version-staged'),
  stashed: t('version-stashed'),
  rewritten: t('version-rewritten'),
};

/** By the words that are stored. */
const CAUSES = new Map([
  ['an edit', t('cause-edit')],
  ['a command', t('cause-command')],
  ['a commit', t('cause-commit')],
  ['a change outside any chat', t('cause-outside')],
]);

export function outcomeOf({ outcome, deletes }: RestoredFile): { text: string; tone: Tone } {
  if (!deletes) return OUTCOMES[outcome];
  return { text: outcome === 'replaces' ? t('outcome-deleted-with-newer') : t('outcome-deleted'), tone: 'act' };
}

export function isWritten({ outcome }: RestoredFile): boolean {
  return outcome !== 'unchanged' && outcome !== 'not_kept';
}

/** Whether a restore only adds what is missing, where it was, so that there is nothing to ask. */
export function isClean({ files, taken_on }: Restored): boolean {
  return (
    taken_on === null && files.every(({ outcome, deletes }) => !deletes && !['replaces', 'not_kept'].includes(outcome))
  );
}

export function restoredSentence({ files, replaced_in }: Restored): string {
  const written = files.filter(isWritten).length;
  if (written === 0) return t('restored-nothing');
  return replaced_in === null ? t('restored-files', { count: written }) : t('restored-over-newer', { count: written });
}

/** Such as `your and Codex’s work`. */
export function whoseWork({ persons, chats }: Pick<Lost, 'persons' | 'chats'>): string {
  const agent = chats[0] ? agentOf(chats[0]) : '';
  return persons ? t('your-work', { chats: chats.length, agent }) : t('their-work', { chats: chats.length, agent });
}

/** A cause is a command, which goes between backticks, or a phrase such as `an edit`. */
export function spelledCause(cause: string): string {
  const [, first, last] = /^recall changes undo of turns? (\d+)(?: to (\d+))?/.exec(cause) ?? [];
  if (first) return last ? t('cause-undo-turns', { first, last }) : t('cause-undo-turn', { turn: first });
  if (cause.startsWith('recall changes undo')) return t('cause-undo');
  if (cause.startsWith('recall snapshots restore')) return t('cause-restore');
  return CAUSES.get(cause) ?? (/^an? /.test(cause) ? cause : `\`${cause}\``);
}

export function versionName({ what, chat_id, turn }: FileVersion): string {
  const change = VERSIONS[what];
  if (chat_id && turn) return t('version-in-turn', { change, chat: speaker(chat_id), turn });
  if (chat_id) return t('version-by-chat', { change, chat: speaker(chat_id) });
  return ['created', 'changed', 'deleted'].includes(what) ? t('version-outside', { change }) : change;
}
