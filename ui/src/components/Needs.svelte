<!-- @component What a chat needs of the person, under its row: an answer, or another agent. -->
<script lang="ts">
  import { call } from '../lib/backend';
  import { now } from '../lib/clock.svelte';
  import { length, sentence } from '../lib/format';
  import { t } from '../lib/messages';
  import { announce, attempt } from '../lib/notices.svelte';
  import { isStopped, titleOf } from '../lib/status';
  import { AGENT_TITLES, type Agent, type Approval, type Session } from '../lib/types';
  import Asked from './Asked.svelte';

  const MOST_AGENTS = 2;

  const { chat, approvals, onsettled }: { chat: Session; approvals: Approval[]; onsettled: () => void } = $props();
  const approval = $derived(approvals.findLast((approval) => approval.chat_id === chat.id));
  const text = $derived(chat.state === 'waiting' ? (approval?.text ?? chat.waiting_for) : null);

  async function continueIn(agent: Agent): Promise<void> {
    const started = call('continue_chat', { chat: chat.id, agent });
    await attempt(started.then(() => announce(t('continued-in', { agent: AGENT_TITLES[agent] }))));
  }
</script>

{#if text}
  <div class="needs stack">
    {#key approval?.id ?? text}<Asked {text} {approval} title={titleOf(chat)} onanswered={onsettled} />{/key}
  </div>
{:else if chat.limited && isStopped(chat)}
  <div class="needs onward row">
    <span class="detail grow">{sentence(t('resets-in', { length: length(chat.limited.until - now()) }))}</span>
    {#each chat.limited.continue_in.slice(0, MOST_AGENTS) as agent (agent)}
      <button class="link" data-stop onclick={() => continueIn(agent)}>
        {t('continue-in', { agent: AGENT_TITLES[agent] })}
      </button>
    {/each}
  </div>
{/if}

<style>
  .needs {
    gap: 6px;
    padding: var(--needs-inset, 6px 0 0);
  }

  .onward {
    flex-wrap: wrap;
    gap: 0 10px;
  }

  .onward > * {
    font-size: var(--small);
    white-space: nowrap;
  }
</style>
