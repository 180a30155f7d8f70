// Finds chats, for the popover and the main window.
import { call } from './backend';
import { now } from './clock.svelte';
import { reworded } from './engine';
import { ago, dotted, inList, sentences, withoutFlags } from './format';
import { literal } from './matches';
import { t } from './messages';
import { AGENT_TITLES, type Agent, type FateKind, type FoundChat } from './types';

/** An empty string leaves that filter off. */
export interface Filters {
  agent: Agent | '';
  project: string;
  since: string;
}

/** As a message's number, the end of a chat, wherever that comes to be. */
export const END = 2 ** 32 - 1;

export const NO_FILTERS: Filters = { agent: '', project: '', since: '' };

/** What has become of a chat's changes. */
export const FATES: Record<FateKind, string> = {
  reverted: t('fate-reverted'),
  never_landed: t('fate-never-landed'),
  rewritten: t('fate-rewritten'),
};

/** With no query, the newest chats. An `exact` search reads all tool output too, and is slow. */
export async function findChats(
  query: string,
  { agent, project, since }: Filters,
  limit: number,
  exact = false,
): Promise<{ chats: FoundChat[]; notice?: string; advice: string }> {
  const filters = { agent: agent || undefined, project: project || undefined, since: since || undefined };
  const request = { query, mode: query ? 'words' : 'latest', as_you_type: true, limit, ...filters } as const;
  const asPattern = exact && query ? ({ query: `(?i)${literal(query)}`, mode: 'regex' } as const) : {};
  const { chats, corrections, notices } = await call('search', { query: { ...request, ...asPattern } });
  const corrected = inList(corrections.map(({ typed, used }) => t('correction', { used, typed })));
  const advice = notices.map((notice) => withoutFlags(notice.replace(/^No chat matches\. /, '')).replace(/\.?$/, '.'));
  return {
    chats: query ? chats : chats.map((chat) => ({ ...chat, snippet: '' })),
    notice: corrected ? t('searched-for', { corrections: corrected }) : undefined,
    advice: sentences(...advice.map(reworded)),
  };
}

export function origin(chat: FoundChat): string {
  return dotted(
    AGENT_TITLES[chat.agent],
    ago(chat.updated_at, now()),
    chat.project,
    chat.machine && t('on-machine', { machine: chat.machine }),
    chat.fate && FATES[chat.fate.kind].toLowerCase(),
  );
}
