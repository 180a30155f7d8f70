<!-- @component How much of the spend reached a commit. It asks git, so it follows on a timer and not each message. -->
<script lang="ts">
  import Loaded from '../../components/Loaded.svelte';
  import Marked from '../../components/Marked.svelte';
  import { call } from '../../lib/backend';
  import { spent } from '../../lib/cost';
  import { reworded } from '../../lib/engine';
  import { dollars } from '../../lib/format';
  import { strong } from '../../lib/marks';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import type { CostRow } from '../../lib/types';
  import Section from '../Section.svelte';

  const EVERY_MS = 15_000;
  const isCommit = (row: CostRow): boolean => /^[0-9a-f]{40,}$/.test(row.key);

  const { since }: { since: string } = $props();
  const report = new Query([], () => call('cost', { query: { by: 'commit', chats: { since } } })).polled(EVERY_MS);
</script>

<Section title={t('shipped')}>
  <Loaded query={report}>
    {#snippet children({ rows, total })}
      {const commits = $derived(rows.filter(isCommit))}
      {const shipped = $derived(commits.reduce((sum, row) => sum + (row.usd ?? 0), 0))}
      {const share = $derived(total.usd ? Math.round((100 * shipped) / total.usd) : 0)}
      <div class="card stack">
        <p class="muted"><Marked text={t('shipped-share', { percent: strong(`${share}%`) })} /></p>
        <progress value={share} max="100" aria-label={t('shipped-meter')}></progress>
        <p class="row">
          <span class="grow">{t('shipped-commits', { count: commits.length })}</span><span class="figure">
            {dollars(shipped)}
          </span>
        </p>
        {#each rows.filter((row) => !isCommit(row)) as row (row.key)}
          <p class="row"><span class="grow">{reworded(row.label)}</span><span class="figure">{spent(row)}</span></p>
        {/each}
      </div>
    {/snippet}
  </Loaded>
</Section>

<style>
  .card {
    padding: 12px 14px;
  }
  p :global(strong) {
    color: var(--text);
    font-size: 18px;
  }

  progress {
    height: 8px;
    margin-bottom: 4px;
    border-radius: 4px;
  }
</style>
