<!-- @component What a chat is, what it cost and led to, and what can be done with it. -->
<script lang="ts">
  import ArrowLeft from '@lucide/svelte/icons/arrow-left';
  import Bot from '@lucide/svelte/icons/bot';
  import Copy from '@lucide/svelte/icons/copy';
  import GitCommit from '@lucide/svelte/icons/git-commit-horizontal';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Trash from '@lucide/svelte/icons/trash-2';

  import Badge from '../../components/Badge.svelte';
  import { call } from '../../lib/backend';
  import { spent } from '../../lib/cost';
  import { ask } from '../../lib/dialogs';
  import { dateAndTime, dotted } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { attempt, copy } from '../../lib/notices.svelte';
  import { Query } from '../../lib/query.svelte';
  import { titleOf } from '../../lib/status';
  import { AGENT_TITLES, type ChatId, type ChatView, type SearchHit } from '../../lib/types';
  import ForgetDialog from './ForgetDialog.svelte';
  import RenameDialog from './RenameDialog.svelte';

  interface Props {
    chat: ChatView;
    hits: SearchHit[];
    onopen: (chat: ChatId) => void;
    onrenamed: () => void;
    onforgotten: () => void;
  }

  const { chat, hits, onopen, onrenamed, onforgotten }: Props = $props();
  const { chat_id: id, agent, parent, subagents } = $derived(chat);
  const cost = new Query([], () => call('cost', { query: { by: 'chat', chats: {}, chat: chat.chat_id } }));
  const commits = new Query([], () => call('chat_commits', { chat: id }));

  function asMarkdown(): string {
    const said = chat.messages.filter(({ role }) => role === 'user' || role === 'assistant');
    const turns = said.map(({ role, text, abandoned }) => {
      const author = role === 'user' ? t('you') : AGENT_TITLES[agent];
      return `## ${abandoned ? t('author-abandoned', { author }) : author}\n\n${text}\n`;
    });
    return [`# ${titleOf(chat)}\n`, ...turns].join('\n');
  }
</script>

<header class="stack">
  <div class="row">
    {#if parent}
      <button class="button quiet" aria-label={t('to-parent')} onclick={() => onopen(parent)}>
        <ArrowLeft />
      </button>
    {/if}
    <div class="grow">
      <h2 class="clip" title={titleOf(chat)}>{titleOf(chat)}</h2>
      <p class="detail clip" title={id}>
        {dotted(
          chat.machine
            ? t('agent-on-machine', { agent: AGENT_TITLES[agent], machine: chat.machine })
            : AGENT_TITLES[agent],
          cost.value?.rows[0] && spent(cost.value.total),
          dateAndTime(chat.updated_at),
          chat.project,
          chat.branch,
        )}
      </p>
    </div>
    <button
      class="button quiet"
      aria-label={t('rename-chat')}
      title={t('rename-ask')}
      onclick={() => ask(RenameDialog, { chat, onrenamed })}
    >
      <Pencil />
    </button>
    <button
      class="button quiet"
      aria-label={t('copy-markdown')}
      title={t('copy-markdown')}
      onclick={() => copy(asMarkdown(), t('copied-chat'))}
    >
      <Copy />
    </button>
    <button
      class="button quiet"
      aria-label={t('forget-chat')}
      title={t('forget-ask')}
      onclick={() => ask(ForgetDialog, { id, onforgotten })}
    >
      <Trash />
    </button>
    {#if chat.machine}
      <span title={t('other-machine-hint')}><Badge text={t('other-machine')} /></span>
    {:else if chat.restored}
      <span title={t('only-in-recall-hint')}><Badge text={t('only-in-recall')} /></span>
    {:else}
      <button class="button" title={t('resume-hint')} onclick={() => attempt(call('resume_chat', { chat: id }))}>
        {t('resume')}
      </button>
    {/if}
  </div>
  {#if subagents.length > 0 || commits.value?.length}
    <div class="chips">
      {#each commits.value ?? [] as { sha, subject } (sha)}
        <button
          class="chip row"
          title={t('copy-commit', { sha })}
          onclick={() => copy(sha, t('copied', { text: sha.slice(0, 7) }))}
        >
          <GitCommit /><code>{sha.slice(0, 7)}</code><span class="clip">{subject}</span>
        </button>
      {/each}
      {#each subagents as { chat_id, title } (chat_id)}
        <button
          class="chip row"
          aria-label={t('subagent', { title })}
          title={t('subagent', { title })}
          onclick={() => onopen(chat_id)}
        >
          <Bot /><span class="clip">{title}</span>
          {#if hits.some((hit) => hit.chat_id === chat_id)}<mark>{t('subagent-matches')}</mark>{/if}
        </button>
      {/each}
    </div>
  {/if}
</header>

<style>
  header {
    flex: none;
    padding: 12px 16px 8px 20px;
  }

  header > .row {
    gap: 4px;
  }

  h2 {
    font-size: 15px;
    letter-spacing: -0.01em;
  }

  .chips {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
    max-height: 64px;
    overflow-y: auto;
  }

  .chip {
    gap: 5px;
    max-width: 280px;
    height: 22px;
    padding: 0 8px 0 6px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    outline-offset: -2px;
    color: var(--muted);
    font-size: var(--small);
  }

  .chip:hover {
    background: var(--hover);
  }

  code {
    font-size: 11px;
  }
</style>
