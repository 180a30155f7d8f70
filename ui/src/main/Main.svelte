<!-- @component The main window: a sidebar, and the view that it leads to. -->
<script lang="ts">
  import Activity from '@lucide/svelte/icons/activity';
  import BookOpen from '@lucide/svelte/icons/book-open';
  import ChartColumn from '@lucide/svelte/icons/chart-column';
  import Folder from '@lucide/svelte/icons/folder';
  import GitMerge from '@lucide/svelte/icons/git-merge';
  import MessagesSquare from '@lucide/svelte/icons/messages-square';
  import Plug from '@lucide/svelte/icons/plug';
  import SettingsIcon from '@lucide/svelte/icons/settings';

  import Badge from '../components/Badge.svelte';
  import IndexProgress from '../components/IndexProgress.svelte';
  import Notices from '../components/Notices.svelte';
  import PauseBanner from '../components/PauseBanner.svelte';
  import { call, on } from '../lib/backend';
  import { isAsking } from '../lib/dialogs';
  import { t } from '../lib/messages';
  import { glanceQuery, progressQuery } from '../lib/queries';
  import Chats from './chats/Chats.svelte';
  import Land from './land/Land.svelte';
  import Memory from './memory/Memory.svelte';
  import { go, place } from './navigation.svelte';
  import Now from './now/Now.svelte';
  import Projects from './Projects.svelte';
  import Roots from './Roots.svelte';
  import Settings from './settings/Settings.svelte';

  const VIEWS = [
    { view: 'now', name: t('view-now'), icon: Activity, key: '1' },
    { view: 'land', name: t('view-land'), icon: GitMerge, key: 'l' },
    { view: 'chats', name: t('view-chats'), icon: MessagesSquare, key: '2' },
    { view: 'memory', name: t('view-memory'), icon: BookOpen, key: '3' },
    { view: 'costs', name: t('view-costs'), icon: ChartColumn, key: '4' },
    { view: 'projects', name: t('view-projects'), icon: Folder, key: '5' },
    { view: 'roots', name: t('view-roots'), icon: Plug, key: '6' },
    { view: 'settings', name: t('view-settings'), icon: SettingsIcon, key: '7' },
  ] as const;
  const MODIFIER = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl+';

  const glance = glanceQuery();
  const progress = progressQuery();
  const here = $derived(place.current);
  const needs = $derived.by(() => {
    const { sessions = [], overlaps = [], lost = [], breaks = [] } = glance.value?.status ?? {};
    return sessions.filter((chat) => chat.state === 'waiting').length + overlaps.length + lost.length + breaks.length;
  });

  async function followDestination(): Promise<void> {
    const destination = await call('take_destination');
    if (destination) go(destination);
  }

  $effect(() => {
    void followDestination();
    return on('navigate', followDestination);
  });

  function shortcut(event: KeyboardEvent): void {
    if (!(event.metaKey || event.ctrlKey) || event.altKey || isAsking()) return;
    const searched = here.view === 'memory' ? 'memory' : 'chats';
    const named = ({ k: 'chats', f: searched, ',': 'settings' } as const)[event.key];
    const view = named ?? VIEWS.find(({ key }) => key === event.key)?.view;
    if (view) go({ view });
    else if (event.key === 'w') void call('close_window');
    else return;
    event.preventDefault();
  }
</script>

<svelte:window onkeydown={shortcut} />

<div class="window">
  <nav class="stack" aria-label={t('views')}>
    {#each VIEWS as { view, name, icon: Icon, key } (view)}
      <button
        class="row pressable"
        aria-current={here.view === view ? 'page' : undefined}
        title={t('view-with-keys', { name, keys: MODIFIER + key.toUpperCase() })}
        onclick={() => go({ view })}
      >
        <Icon />
        <span class="grow">{name}</span>
        {#if view === 'now' && needs > 0}
          <span class="row" aria-hidden="true">
            <Badge tone={glance.value?.status.level === 'act' ? 'act' : 'watch'} text={String(needs)} />
          </span>
          <span class="spoken">{t('needs-spoken', { count: needs })}</span>
        {/if}
      </button>
    {/each}
    <div class="foot stack">
      {#if progress.value}<IndexProgress progress={progress.value} />{/if}
      <PauseBanner {glance} />
    </div>
  </nav>
  <main>
    {#if here.view === 'now'}
      <Now {glance} />
    {:else if here.view === 'land'}
      <Land />
    {:else if here.view === 'chats'}
      <Chats destination={here} />
    {:else if here.view === 'memory'}
      <Memory destination={here} />
    {:else if here.view === 'costs'}
      <!-- The chart library is loaded only when it is needed. -->
      {#await import('./costs/Costs.svelte') then { default: Costs }}<Costs />{/await}
    {:else if here.view === 'projects'}
      <Projects />
    {:else if here.view === 'roots'}
      <Roots />
    {:else}
      <Settings />
    {/if}
  </main>
</div>
<Notices />

<style>
  .window {
    display: grid;
    grid-template: 100% / 176px minmax(0, 1fr);
    height: 100%;
  }

  nav {
    gap: 2px;
    padding: 12px 10px;
    border-right: 1px solid var(--line);
    background: var(--sunken);
  }

  nav > button {
    gap: 10px;
    height: 32px;
    padding: 0 10px;
    border-radius: 7px;
    font-weight: 500;
  }

  nav > button > :global(svg) {
    color: var(--muted);
  }

  nav > button[aria-current],
  nav > button[aria-current] > :global(svg) {
    background: var(--selected);
    color: var(--accent);
  }

  .foot {
    gap: 12px;
    margin-top: auto;
  }

  main {
    display: flex;
    flex-direction: column;
  }
</style>
