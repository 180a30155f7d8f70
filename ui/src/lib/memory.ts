// Words for notes, the model that writes them, and its runs.
import { reworded } from './engine';
import { dollars, dotted, inList, sentences } from './format';
import { t } from './messages';
import type { DreamReport, ModelStatus, ModelView, NoteScope, NoteType, NoteView, Spending } from './types';

export const NOTE_TYPES: Record<NoteType, string> = {
  preference: t('type-preference'),
  fact: t('type-fact'),
  decision: t('type-decision'),
  lesson: t('type-lesson'),
  open: t('type-open'),
};

const PLACES: Record<Exclude<NoteScope, 'project'>, string> = {
  global: t('place-general'),
  unfiled: t('place-unfiled'),
  bank: t('place-bank'),
};

/** A project's name, or else the scope with any context after it in brackets. */
export function notePlace({ scope, place }: NoteView): string {
  return scope === 'project' ? place : place.replace(/^[^(]+?(?= \(|$)/, PLACES[scope]);
}

/** The same for a rule that comes without its note. */
export function rulePlace(place: string): string {
  return place === 'general' ? PLACES.global : place;
}

/** The notes that hold every word, even one that is half typed. Those in force come first. */
export function notesWith(typed: string, notes: NoteView[]): NoteView[] {
  const words = typed.toLowerCase().split(/\s+/);
  const found = notes.filter((note) => {
    const { title, type, rules } = note;
    const text = [title, notePlace(note), NOTE_TYPES[type], ...rules.map((rule) => rule.text)].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
  return found.sort((one, other) => Number(one.status !== 'active') - Number(other.status !== 'active'));
}

export function modelTerms({ destination, billing, price }: ModelView): string {
  const goes = reworded(destination);
  if (billing !== 'tokens') return goes;
  return sentences(
    goes,
    price ? t('model-price', { input: dollars(price[0]), output: dollars(price[1]) }) : t('model-needs-price'),
  );
}

export function runLimit({ model, max_usd, max_calls }: ModelStatus): string {
  return model?.billing === 'tokens' ? dollars(max_usd) : t('call-count', { count: max_calls });
}

/** A run on a plan or a local model has no price, and is not shown as $0.00. */
export function runCost({ calls, unbilled_calls, usd }: Spending): string {
  return calls > 0 && calls === unbilled_calls ? t('call-count', { count: calls }) : dollars(usd);
}

export function runOutcome(run: DreamReport): string {
  const told = [
    run.rules_added > 0 && t('rules-added', { count: run.rules_added }),
    run.rules_refined > 0 && t('rules-refined', { count: run.rules_refined }),
    run.rules_retired > 0 && t('rules-retired', { count: run.rules_retired }),
  ].filter((change) => change !== false);
  return dotted(
    t('chats-read', { count: run.chats_read }),
    inList(told) || t('no-new-rule'),
    run.chats_unread > 0 && t('chats-left', { count: run.chats_unread }),
  );
}
