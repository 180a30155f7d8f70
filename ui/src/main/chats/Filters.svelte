<script lang="ts">
  import { call } from '../../lib/backend';
  import type { Filters } from '../../lib/chats';
  import { t } from '../../lib/messages';
  import { byId, projectLabel } from '../../lib/projects';
  import { Query } from '../../lib/query.svelte';
  import { AGENT_TITLES } from '../../lib/types';

  const PERIODS = { today: t('today'), '1w': t('past-week'), '1mo': t('past-month'), '1y': t('past-year') };

  let { filters = $bindable() }: { filters: Filters } = $props();
  const projects = new Query([], () => call('projects'));
  const all = $derived(projects.value ?? []);
</script>

<div class="filters">
  <select class={{ muted: !filters.agent }} aria-label={t('agent')} bind:value={filters.agent}>
    <option value="">{t('all-agents')}</option>
    {#each Object.entries(AGENT_TITLES) as [agent, title] (agent)}<option value={agent}>{title}</option>{/each}
  </select>
  <select class={{ muted: !filters.project }} aria-label={t('project')} bind:value={filters.project}>
    <option value="">{t('all-projects')}</option>
    {#each all as project (project.id)}<option value={byId(project)}>{projectLabel(project, all)}</option>{/each}
  </select>
  <select class={{ muted: !filters.since }} aria-label={t('time')} bind:value={filters.since}>
    <option value="">{t('any-time')}</option>
    {#each Object.entries(PERIODS) as [since, text] (since)}<option value={since}>{text}</option>{/each}
  </select>
</div>

<style>
  .filters {
    display: grid;
    grid-template-columns: minmax(0, 8fr) minmax(0, 9fr) minmax(0, 8fr);
    gap: 4px;
  }

  /* In Chinese the agents' label is the longest. */
  .filters:lang(zh) {
    grid-template-columns: minmax(0, 6fr) minmax(0, 5fr) minmax(0, 5fr);
  }

  select {
    height: 26px;
    padding: 0 17px 0 5px;
    background-position: right 3px center;
    border-color: var(--line);
    font-size: 12px;
  }
</style>
