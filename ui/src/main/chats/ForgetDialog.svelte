<!-- @component Says what forgetting a chat removes and what it cannot reach, and asks. -->
<script lang="ts">
  import Dialog from '../../components/Dialog.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Marked from '../../components/Marked.svelte';
  import Path from '../../components/Path.svelte';
  import { call } from '../../lib/backend';
  import { sentences } from '../../lib/format';
  import { strong } from '../../lib/marks';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { titleOf } from '../../lib/status';
  import type { ChatId } from '../../lib/types';

  const { id, onforgotten }: { id: ChatId; onforgotten: () => void } = $props();
  const plan = new Query([], () => call('forget_preview', { chat: id }));
  const sync = new Query([], () => call('sync_status'));
  let withNotes = $state(false);

  async function forget(): Promise<string> {
    await call('forget', { chat: id, notes: withNotes });
    onforgotten();
    return t('forgotten');
  }
</script>

{#snippet staying(what: string, paths: string[])}
  {#if paths.length > 0}
    <li>
      {what}
      {#each paths as path (path)}<div class="detail"><Path {path} /></div>{/each}
    </li>
  {/if}
{/snippet}

<Dialog title={t('forget-question')} verb={t('forget')} destroys ready={plan.value !== undefined} act={forget}>
  <Loaded query={plan}>
    {#snippet children({ chats, subagents, files, notes, forks, only_copies })}
      <p class="wrap">
        <Marked
          text={sentences(
            t('forget-text', { title: strong(titleOf(chats[0])), count: subagents }),
            sync.value?.store && t('forget-elsewhere'),
            files.length === 0 && strong(t('forget-only-copy')),
          )}
        />
      </p>
      {#if only_copies.length > 0}
        <div class="caution">
          <p>
            <Marked text={sentences(t('forget-versions'), strong(t('forget-only-versions')))} />
          </p>
          {#each only_copies as path (path)}<Path {path} />{/each}
        </div>
      {/if}
      {#if notes.length > 0}
        <label class="row">
          <input type="checkbox" bind:checked={withNotes} />
          {t('forget-rules-too')}
        </label>
      {/if}
      <h3>{t('forget-stays')}</h3>
      <ul class="card divided">
        {@render staying(t('forget-stays-files'), files)}
        {@render staying(t('forget-stays-notes'), withNotes ? [] : notes)}
        {@render staying(t('forget-stays-forks'), forks)}
        <li>{t('forget-stays-exports')}</li>
      </ul>
    {/snippet}
  </Loaded>
</Dialog>
