<!-- @component One shared file: each chat's diff side by side, and their conversation. -->
<script lang="ts">
  import Copy from '@lucide/svelte/icons/copy';

  import Conversation from '../../components/Conversation.svelte';
  import Diff from '../../components/Diff.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import OverlapHeader from '../../components/OverlapHeader.svelte';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';
  import { copy } from '../../lib/notices.svelte';
  import { Query } from '../../lib/query.svelte';
  import { agentOf, speaker } from '../../lib/status';
  import type { Overlap } from '../../lib/types';

  const { overlap, onresolved }: { overlap: Overlap; onresolved: () => void } = $props();
  const { repo, file } = $derived(overlap);
  const changes = new Query(['live'], () => call('overlap_changes', { repo, file }));
</script>

<article class="card">
  <header><OverlapHeader {overlap} {onresolved} /></header>
  <Loaded query={changes}>
    {#snippet children(files)}
      <div class="sides">
        {#each overlap.sessions as chat (chat)}
          {const name = $derived(speaker(chat))}
          {const note = $derived(overlap.notes[chat])}
          <div class="side">
            <div class="who row">
              <strong class="clip" title={name}>{name}</strong>
              <span class="agent muted">{agentOf(chat)}</span>
              {#if note}
                <button
                  class="button quiet"
                  aria-label={t('copy-note-for', { title: name })}
                  title={t('copy-note-hint')}
                  onclick={() => copy(note, t('copied-note-for', { title: name }))}
                >
                  <Copy />
                </button>
              {/if}
            </div>
            {#each files.filter((change) => change.chat_id === chat && change.diff) as change (change.checkout)}
              <Diff diff={change.diff} />
            {:else}
              <p class="none muted">{t('no-change-yet')}</p>
            {/each}
          </div>
        {/each}
      </div>
    {/snippet}
  </Loaded>
  {#if overlap.messages.length > 0}
    <footer><Conversation messages={overlap.messages} /></footer>
  {/if}
</article>

<style>
  article {
    --problem-inset: 0 14px 12px;
  }

  header,
  footer {
    padding: 12px 14px;
  }

  footer {
    border-top: 1px solid var(--line);
  }

  .sides {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(320px, 1fr));
  }

  .side {
    min-width: 0;
    padding-bottom: 6px;
    border-top: 1px solid var(--line);
    box-shadow: 1px 0 var(--line);
  }

  .who {
    height: 36px;
    padding: 0 6px 0 14px;
  }

  .agent {
    flex: 1 0 auto;
  }

  .none {
    padding: 0 14px 6px;
  }
</style>
