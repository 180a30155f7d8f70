<!-- @component The roots that were found, to tick or leave out. -->
<script lang="ts">
  import Plug from '@lucide/svelte/icons/plug';

  import Empty from '../components/Empty.svelte';
  import Path from '../components/Path.svelte';
  import { tilde } from '../lib/about';
  import { call } from '../lib/backend';
  import { t } from '../lib/messages';
  import { Query } from '../lib/query.svelte';
  import { hasEntries, rootTitle } from '../lib/status';
  import type { SetupChoices, SetupPlan } from '../lib/types';

  let { plan, choices = $bindable() }: { plan: SetupPlan; choices: SetupChoices } = $props();
  // The counts grow as the engine indexes.
  const indexed = new Query(['chats'], () => call('doctor'));
</script>

{#if plan.roots.length > 0}
  <div class="card divided">
    {#each plan.roots as report (report.root)}
      {const row = $derived(indexed.value?.find(({ root }) => root === report.root))}
      {const isTicked = $derived(choices.connect[report.root] ?? report.outcome !== 'skipped')}
      <label class="row pressable">
        <input
          type="checkbox"
          checked={isTicked}
          onchange={(event) => (choices.connect[report.root] = event.currentTarget.checked)}
        />
        <span class="grow">
          <strong class="clip">{rootTitle(report)}</strong>
          <span class="detail"><Path path={tilde(report.path)} /></span>
          {#if !isTicked && hasEntries(row)}
            <span class="detail" role="status">
              {t('stays-connected')}
            </span>
          {/if}
        </span>
        <span class="muted figure">
          {#if report.outcome === 'waiting'}{t('not-used-yet')}{:else if row}{t('chat-count', {
              count: row.chats,
            })}{/if}
        </span>
      </label>
    {/each}
  </div>
  <p class="detail">{t('indexed-anyway')}</p>
{:else}
  <Empty icon={Plug} title={t('no-agent-found')} text={t('setup-no-agent-text')} />
{/if}

<style>
  label {
    gap: 12px;
  }

  strong {
    font-weight: 500;
  }
</style>
