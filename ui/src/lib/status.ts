// Words for what the status holds.
import { SvelteMap } from 'svelte/reactivity';

import type { Tone } from '../components/Badge.svelte';
import { baseName, dotted } from './format';
import { literal } from './matches';
import { t } from './messages';
import {
  AGENT_TITLES,
  type Agent,
  type Arrival,
  type ChatId,
  type ChatState,
  type DoctorRow,
  type HeldReason,
  type RootState,
  type Session,
  type Situation,
} from './types';

export const STATES: Record<ChatState, { text: string; tone: Tone }> = {
  waiting: { text: t('state-waiting'), tone: 'act' },
  working: { text: t('state-working'), tone: 'good' },
  idle: { text: t('state-idle'), tone: 'plain' },
  ended: { text: t('state-ended'), tone: 'plain' },
};

/** Its plan is used up, and it is doing nothing. */
export function isStopped(chat: Session): boolean {
  return chat.limited !== null && chat.state === 'idle';
}

export function stateOf(chat: Session): { text: string; tone: Tone } {
  return isStopped(chat) ? { text: t('state-limited'), tone: 'watch' } : STATES[chat.state];
}

/** The last word between the person and a chat. */
export function lastWord({ unread, arrival, said }: Session): string | null {
  if (unread === 0) return said;
  return arrival === 'now' || arrival === 'next_step' ? t('message-on-its-way') : t('message-waits');
}

export const ARRIVALS: Record<Arrival, string> = {
  now: t('arrives-now'),
  next_step: t('arrives-next-step'),
  after_answer: t('arrives-after-answer'),
  next_prompt: t('arrives-next-prompt'),
  if_resumed: t('arrives-if-resumed'),
};

export const SITUATIONS: Record<Situation, { name: string; text: string }> = {
  same_copy: { name: t('same-copy'), text: t('same-copy-text') },
  apart: { name: t('apart'), text: t('apart-text') },
  conflict: { name: t('will-conflict'), text: t('will-conflict-text') },
  overlap: { name: t('will-merge'), text: t('will-merge-text') },
  shell: { name: t('risky-command'), text: t('risky-command-text') },
};

/** The titles of the chats in the status, by id, so that every view calls a chat the same. */
const titles = new SvelteMap<ChatId, string>();

export function learnTitles(sessions: Session[]): void {
  for (const id of titles.keys()) if (!sessions.some((chat) => chat.id === id)) titles.delete(id);
  for (const { id, title } of sessions) {
    const hasNamesake = sessions.some((other) => other.id !== id && other.title === title);
    titles.set(id, title && hasNamesake ? `${title} (${id.slice(-4)})` : title);
  }
}

/** A chat with no title, as a private one, goes by its agent and the end of its id. */
export function titleOf(chat: { title?: string | null; id?: ChatId; chat_id?: ChatId } | undefined): string {
  const id = chat?.id ?? chat?.chat_id;
  if (!id) return chat?.title || t('untitled-chat');
  const listed = titles.get(id) ?? '';
  return (
    (chat?.id ? listed || chat.title : chat?.title || listed) ||
    t('chat-by-id', { agent: agentOf(id), id: id.slice(-4) })
  );
}

export function agentOf(id: ChatId): string {
  return AGENT_TITLES[id.slice(0, id.indexOf(':')) as Agent];
}

/** Who sent or got a message. */
export function speaker(id: string): string {
  return id === 'person' ? t('you') : titleOf({ id });
}

/** One of the engine's sentences, with titles in place of the ids of recent chats. */
export function withTitles(text: string): string {
  const task = / \(its task, not yours: "(?:[^"\\]|\\.)*"\)/.source;
  return [...titles.keys()].reduce((result, id) => {
    const named = new RegExp(`(?:${literal(agentOf(id))} chat )?${literal(id)}(?:${task})?`, 'g');
    return result.replace(named, () => t('quoted', { text: titleOf({ id }) }));
  }, text);
}

/** Its repository, or else its folder. */
export function placeOf(chat: Session): string {
  return chat.repo ?? chat.folder;
}

export function whereabouts(chat: Session): string {
  return dotted(AGENT_TITLES[chat.agent], baseName(placeOf(chat)), chat.branch);
}

export const HELD_REASONS: Record<HeldReason, string> = {
  hidden_unicode: t('held-hidden'),
  instructions: t('held-instructions'),
  data_link: t('held-link'),
};

export const ROOT_STATES: Record<RootState, { text: string; tone: Tone }> = {
  connected: { text: t('root-connected'), tone: 'good' },
  healthy: { text: t('root-healthy'), tone: 'good' },
  'trust pending': { text: t('root-trust-pending'), tone: 'watch' },
  'approval pending': { text: t('root-approval-pending'), tone: 'watch' },
  'not connected': { text: t('root-not-connected'), tone: 'watch' },
  'needs attention': { text: t('root-needs-attention'), tone: 'act' },
  skipped: { text: t('root-skipped'), tone: 'plain' },
  waiting: { text: t('root-waiting'), tone: 'plain' },
};

/** An agent's default root goes by the agent's name alone. */
export function rootTitle({ root, agent }: { root: string; agent: Agent | null }): string {
  if (agent === null) return 'Recall';
  return root === agent ? AGENT_TITLES[agent] : `${AGENT_TITLES[agent]} (${root})`;
}

/** Whether any of Recall's entries is in the agent's settings. */
export function hasEntries(row: DoctorRow | undefined): boolean {
  return Object.values(row?.parts ?? {}).includes(true);
}
