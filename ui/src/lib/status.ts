// Words for what the status holds.
import type { Tone } from '../components/Badge.svelte';
import { baseName, dotted } from './format';
import {
  AGENT_TITLES,
  type Agent,
  type ChatState,
  type HeldReason,
  type RootState,
  type Session,
  type Situation,
} from './types';

export const STATES: Record<ChatState, { text: string; tone: Tone }> = {
  waiting: { text: 'Waiting', tone: 'act' },
  working: { text: 'Working', tone: 'good' },
  idle: { text: 'Idle', tone: 'plain' },
  ended: { text: 'Ended', tone: 'plain' },
};

export const SITUATIONS: Record<Situation, { name: string; text: string }> = {
  same_copy: { name: 'Same lines', text: 'Two chats change the same or nearby lines of one working copy.' },
  apart: { name: 'Same file', text: 'Two chats change different parts of one file in one working copy.' },
  conflict: { name: 'Will conflict', text: 'Changes in two worktrees or clones would not merge.' },
  overlap: { name: 'Will merge', text: 'Two worktrees or clones change one file, and the changes merge.' },
  shell: { name: 'Risky command', text: 'A command would discard, stash or commit another chat’s lines.' },
};

export function titleOf(chat: { title: string | null } | undefined): string {
  return chat?.title || 'Untitled chat';
}

export function whereabouts(chat: Session): string {
  return dotted(AGENT_TITLES[chat.agent], baseName(chat.repo ?? chat.folder), chat.branch);
}

/** A short name for a chat: its agent's, with the end of its id if another of `among` has the same agent. */
export function speaker(id: string, among: string[] = []): string {
  if (id === 'person') return 'You';
  const agent = id.slice(0, id.indexOf(':')) as Agent;
  const hasNamesake = among.some((other) => other !== id && other.startsWith(`${agent}:`));
  return hasNamesake ? `${AGENT_TITLES[agent]} ${id.slice(-4)}` : AGENT_TITLES[agent];
}

export const HELD_REASONS: Record<HeldReason, string> = {
  hidden_unicode: 'hidden characters',
  instructions: 'instructions aimed at an agent',
  data_link: 'a link built to carry data out',
};

export const ROOT_TONES: Record<RootState, Tone> = {
  connected: 'good',
  healthy: 'good',
  'trust pending': 'watch',
  'approval pending': 'watch',
  'not connected': 'watch',
  'needs attention': 'act',
  skipped: 'plain',
  waiting: 'plain',
};

/** An agent's default root goes by the agent's name alone. */
export function rootTitle({ root, agent }: { root: string; agent: Agent | null }): string {
  if (agent === null) return 'Recall';
  return root === agent ? AGENT_TITLES[agent] : `${AGENT_TITLES[agent]} (${root})`;
}
