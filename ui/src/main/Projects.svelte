<!-- @component Each project's chats by month, the most recently active first. A row leads to its chats. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Folder from '@lucide/svelte/icons/folder';

  import Badge from '../components/Badge.svelte';
  import Bars from '../components/Bars.svelte';
  import Loaded from '../components/Loaded.svelte';
  import NothingYet from '../components/NothingYet.svelte';
  import { tilde } from '../lib/about';
  import { call } from '../lib/backend';
  import { now } from '../lib/clock.svelte';
  import { ago, dotted, fromLocal, inList } from '../lib/format';
  import { language, t } from '../lib/messages';
  import { byId } from '../lib/projects';
  import { Query } from '../lib/query.svelte';
  import { AGENT_TITLES, type Agent, type ProjectActivity } from '../lib/types';
  import { go } from './navigation.svelte';
  import Page from './Page.svelte';

  const STATUSES = { paused: t('project-paused'), done: t('project-done'), dropped: t('project-dropped') };

  const projects = new Query(['chats'], () => call('projects'));

  function bars({ months }: ProjectActivity): { value: number; title: string }[] {
    return Object.keys(months)
      .sort()
      .map((month) => {
        const name = new Date(fromLocal(`${month}-01`) * 1000).toLocaleDateString(language, {
          month: 'long',
          year: 'numeric',
        });
        const count = months[month] ?? 0;
        return { value: count, title: t('chats-in-month', { month: name, count }) };
      });
  }

  function details({ by_agent, folders }: ProjectActivity): string {
    const agents = Object.keys(by_agent).map((agent) => AGENT_TITLES[agent as Agent]);
    return dotted(inList(agents), inList(folders.map(tilde)));
  }
</script>

<Page title={t('view-projects')} subtitle={t('projects-text')}>
  <Loaded query={projects}>
    {#snippet children(list)}
      {#if list.length === 0}
        <NothingYet icon={Folder} title={t('no-projects')} text={t('no-projects-text')} />
      {:else}
        <div class="card divided">
          {#each list as project (project.id)}
            <button class="row pressable" onclick={() => go({ view: 'chats', project: byId(project) })}>
              <span class="grow">
                <span class="row">
                  <strong class="clip" title={project.name}>{project.name}</strong>
                  {#if project.status && project.status !== 'active'}<Badge text={STATUSES[project.status]} />{/if}
                </span>
                <span class="detail clip" title={details(project)}>{details(project)}</span>
              </span>
              <Bars label={t('projects-chart')} bars={bars(project)} />
              <span class="totals figure">
                <span class="clip">{t('chat-count', { count: project.chats })}</span>
                {#if project.last_at !== null}<span class="detail">{ago(project.last_at, now())}</span>{/if}
              </span>
              <ChevronRight class="muted" />
            </button>
          {/each}
        </div>
      {/if}
    {/snippet}
  </Loaded>
</Page>

<style>
  button {
    gap: 16px;
  }

  .totals {
    width: 84px;
  }
</style>
