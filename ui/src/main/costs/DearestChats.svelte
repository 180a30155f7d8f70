<script lang="ts">
  import Loaded from '../../components/Loaded.svelte';
  import { call } from '../../lib/backend';
  import { spent } from '../../lib/cost';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { agentOf } from '../../lib/status';
  import { go } from '../navigation.svelte';
  import Section from '../Section.svelte';

  const SHOWN = 8;

  const { since }: { since: string } = $props();
  const chats = new Query(['chats'], () => call('cost', { query: { by: 'chat', chats: { since, limit: SHOWN } } }));
</script>

<Section title={t('dearest-chats')}>
  <Loaded query={chats}>
    {#snippet children({ rows })}
      <div class="card divided">
        {#each rows.filter((row) => row.key !== 'recall') as row (row.key)}
          {const { key, label } = $derived(row)}
          <button class="row pressable" onclick={() => go({ view: 'chats', chat: key })}>
            <span class="clip grow" title={label}>{label}</span>
            <span class="detail figure">{agentOf(key)}</span>
            <span class="usd figure">{spent(row)}</span>
          </button>
        {/each}
      </div>
    {/snippet}
  </Loaded>
</Section>

<style>
  .card > button {
    padding-block: 7px;
  }

  .usd {
    min-width: 56px;
  }
</style>
