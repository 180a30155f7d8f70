<!-- @component Each repository in which chats have left unmerged branches. -->
<script lang="ts">
  import GitMerge from '@lucide/svelte/icons/git-merge';

  import Empty from '../../components/Empty.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import Page from '../Page.svelte';
  import Repository from './Repository.svelte';
  import { outcomes, running } from './runs.svelte';

  // The person also commits and merges outside any chat.
  const landable = new Query(['live'], () => call('landable')).polled();
</script>

<Page title={t('view-land')} subtitle={t('land-text')}>
  <Loaded query={landable}>
    {#snippet children(list)}
      {#each new Set([...list.map(({ repo }) => repo), ...running.keys(), ...outcomes.keys()].sort()) as repo (repo)}
        <Repository {repo} stamp={list.find((each) => each.repo === repo)?.stamp} />
      {:else}
        <Empty icon={GitMerge} title={t('nothing-to-land')} text={t('nothing-to-land-text')} />
      {/each}
    {/snippet}
  </Loaded>
</Page>
