<!-- @component What `recall doctor` finds, with a button for each remedy that Recall can apply itself. -->
<script lang="ts">
  import Plug from '@lucide/svelte/icons/plug';

  import Empty from '../components/Empty.svelte';
  import Loaded from '../components/Loaded.svelte';
  import { call } from '../lib/backend';
  import { ask } from '../lib/dialogs';
  import { t } from '../lib/messages';
  import { rootsQuery } from '../lib/queries';
  import ConnectDialog from './ConnectDialog.svelte';
  import Page from './Page.svelte';
  import RootCard from './RootCard.svelte';

  const roots = rootsQuery().polled();
</script>

<Page title={t('view-roots')} subtitle={t('roots-text')} narrow>
  {#snippet controls()}<button class="button" onclick={() => call('open_setup')}>{t('set-up')}</button>{/snippet}
  <Loaded query={roots}>
    {#snippet children(rows)}
      {#if rows.every((row) => row.agent === null)}
        <Empty icon={Plug} title={t('no-agent-found')} text={t('no-agent-found-text')} />
      {/if}
      <div class="cards stack">
        {#each rows as row (row.root)}
          <RootCard {row} onaction={(action) => ask(ConnectDialog, { row, action, ondone: () => roots.refresh() })} />
        {/each}
      </div>
    {/snippet}
  </Loaded>
</Page>

<style>
  .cards {
    gap: 12px;
  }
</style>
