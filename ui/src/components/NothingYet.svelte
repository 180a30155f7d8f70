<!-- @component An empty view. It may be empty because indexing is under way or no agent is connected, and says so. -->
<script lang="ts">
  import Hourglass from '@lucide/svelte/icons/hourglass';
  import Plug from '@lucide/svelte/icons/plug';
  import type { ComponentProps } from 'svelte';

  import { call } from '../lib/backend';
  import { t } from '../lib/messages';
  import { progressQuery, rootsQuery } from '../lib/queries';
  import Empty from './Empty.svelte';
  import IndexProgress from './IndexProgress.svelte';
  import Loaded from './Loaded.svelte';

  const otherwise: ComponentProps<typeof Empty> = $props();
  const progress = progressQuery();
  const roots = rootsQuery();
</script>

{#if progress.value}
  <Empty icon={Hourglass} title={t('reading-chats')} text={t('reading-chats-text')}>
    <IndexProgress progress={progress.value} />
  </Empty>
{:else}
  <Loaded query={roots}>
    {#snippet children(rows)}
      {#if rows.some((root) => root.connected)}
        <Empty {...otherwise} />
      {:else}
        <Empty icon={Plug} title={t('unconnected')} text={t('unconnected-text')}>
          <button class="button primary" data-stop onclick={() => call('open_setup')}>{t('set-up-recall')}</button>
        </Empty>
      {/if}
    {/snippet}
  </Loaded>
{/if}
