// Words for notes, the model that writes them, and its runs.
import { count, dollars, dotted } from './format';
import type { DreamReport, ModelStatus, ModelView, NoteType, NoteView, Spending } from './types';

export const NOTE_TYPES: Record<NoteType, string> = {
  preference: 'Preference',
  fact: 'Fact',
  decision: 'Decision',
  lesson: 'Lesson',
  open: 'Open thread',
};

/** The notes that hold every word, even one that is half typed. Those in force come first. */
export function notesWith(typed: string, notes: NoteView[]): NoteView[] {
  const words = typed.toLowerCase().split(/\s+/);
  const found = notes.filter(({ title, place, type, rules }) => {
    const text = [title, place, NOTE_TYPES[type], ...rules.map((rule) => rule.text)].join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  });
  return found.sort((one, other) => Number(one.status !== 'active') - Number(other.status !== 'active'));
}

export function modelTerms({ destination, billing, price }: ModelView): string {
  if (billing !== 'tokens') return destination;
  if (!price) return `${destination} Give its price, so that Recall can keep to a budget.`;
  return `${destination} A million tokens cost ${dollars(price[0])} in and ${dollars(price[1])} out.`;
}

export function runLimit({ model, max_usd, max_calls }: ModelStatus): string {
  return model?.billing === 'tokens' ? dollars(max_usd) : count(max_calls, 'call');
}

/** A run on a plan or a local model has no price, and is not shown as $0.00. */
export function runCost({ calls, unbilled_calls, usd }: Spending): string {
  return calls > 0 && calls === unbilled_calls ? count(calls, 'call') : dollars(usd);
}

export function runOutcome(run: DreamReport): string {
  const changes = { added: run.rules_added, refined: run.rules_refined, retired: run.rules_retired };
  const told = Object.entries(changes).flatMap(([verb, rules]) => (rules > 0 ? `${count(rules, 'rule')} ${verb}` : []));
  return dotted(
    `${count(run.chats_read, 'chat')} read`,
    told.join(', ') || 'no new rule',
    run.chats_unread > 0 && `${count(run.chats_unread, 'chat')} left`,
  );
}
