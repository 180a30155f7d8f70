<!-- @component The branches that do not land, each with its reason, which can be sent to its chats. -->
<script lang="ts">
  import Code from '../../components/Code.svelte';
  import { call } from '../../lib/backend';
  import { reworded } from '../../lib/engine';
  import { together } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { announce, attempt, copy } from '../../lib/notices.svelte';
  import { speaker } from '../../lib/status';
  import type { HeldBranch, Landing } from '../../lib/types';

  const { landing }: { landing: Landing } = $props();

  async function send(held: HeldBranch): Promise<void> {
    const sent = await attempt(call('send_back', { repo: landing.repo, into: landing.into, held }));
    if (sent?.to.length) announce(t('sent-back', { chats: together(sent.to.map(speaker)) }));
    else if (sent) await copy(sent.note, t('copied-send-back'));
  }
</script>

{#if landing.held.length > 0}
  <ul class="stack" aria-label={t('held-back')}>
    {#each landing.held as held (held.branch)}
      <li class="stack">
        <div class="row">
          <p class="grow wrap">
            <strong>{held.branch}</strong>
            <Code text={t('full-stop', { text: reworded(held.reason) })} />
          </p>
          {#if !landing.stopped}
            <button
              class="button"
              aria-label={t('send-branch-back', { branch: held.branch })}
              onclick={() => send(held)}
            >
              {t('send-back')}
            </button>
          {/if}
        </div>
        {#if held.output}<pre class="wrap">{held.output}</pre>{/if}
      </li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    padding: 12px 14px;
  }

  pre {
    padding: 8px 10px;
    border-radius: var(--radius);
    background: var(--sunken);
    white-space: pre-wrap;
  }
</style>
