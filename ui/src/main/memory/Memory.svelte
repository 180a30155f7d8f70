<!-- @component The notes by project, beside the one that is open or else what changed lately. -->
<script lang="ts">
  import Library from '@lucide/svelte/icons/library';
  import Plus from '@lucide/svelte/icons/plus';
  import SearchX from '@lucide/svelte/icons/search-x';

  import Badge from '../../components/Badge.svelte';
  import Empty from '../../components/Empty.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import SearchField from '../../components/SearchField.svelte';
  import { call } from '../../lib/backend';
  import { ask } from '../../lib/dialogs';
  import { dotted, sentence } from '../../lib/format';
  import { groupBy } from '../../lib/group';
  import { NOTE_TYPES, notePlace, notesWith } from '../../lib/memory';
  import { t } from '../../lib/messages';
  import { projectLabel } from '../../lib/projects';
  import { Query } from '../../lib/query.svelte';
  import type { Destination, NoteView } from '../../lib/types';
  import Panes from '../Panes.svelte';
  import { inMemory as visit } from '../visit.svelte';
  import AddRule from './AddRule.svelte';
  import BankDialog from './BankDialog.svelte';
  import Latest from './Latest.svelte';
  import Note from './Note.svelte';

  const { destination }: { destination: Extract<Destination, { view: 'memory' }> } = $props();
  const { typed, open } = $derived(visit);
  let field = $state<SearchField>();

  // The notes are files that any editor may change.
  const found = new Query([], async () => {
    const [{ notes, problems }, banks] = await Promise.all([
      call('notes', { query: { archived: true } }),
      call('banks'),
    ]);
    return { notes: [...notes, ...banks.notes], problems };
  }).polled();

  $effect.pre(() => {
    if (destination.note) [visit.typed, visit.open] = ['', destination.note];
  });

  $effect(() => {
    void destination;
    field?.focus();
  });

  const projects = $derived(
    (found.value?.notes ?? []).map(({ project, place }) => ({ id: project ?? '', name: place })),
  );

  function heading(note: NoteView): string {
    const { status, scope, project, place } = note;
    if (status !== 'active') return t('not-in-force');
    if (scope === 'bank') return t('banks');
    return scope === 'project' ? projectLabel({ id: project ?? '', name: place }, projects) : sentence(notePlace(note));
  }

  function show(note?: string): void {
    visit.open = note;
    void found.refresh();
  }
</script>

<Panes title={t('view-memory')}>
  {#snippet controls()}
    <div class="row">
      <div class="grow">
        <SearchField
          bind:this={field}
          bind:value={visit.typed}
          aria-label={t('search-notes')}
          placeholder={t('search-notes')}
        />
      </div>
      <button
        class="button quiet"
        aria-label={t('add-rule')}
        title={t('add-rule-ask')}
        onclick={() => ask(AddRule, { onadded: show })}
      >
        <Plus />
      </button>
      <button
        class="button quiet"
        aria-label={t('new-bank')}
        title={t('new-bank-ask')}
        onclick={() => ask(BankDialog, { onsaved: show })}
      >
        <Library />
      </button>
    </div>
  {/snippet}
  {#snippet rows()}
    {#if !typed.trim()}
      <button class="pressable" data-stop aria-current={!open} onclick={() => show()}>
        <strong>{t('latest-changes')}</strong>
      </button>
    {/if}
    <Loaded query={found}>
      {#snippet children(list)}
        {const notes = $derived(notesWith(typed, list.notes))}
        {#each groupBy(notes, heading) as [place, group] (place)}
          <h2 class="detail clip" title={place}>{place}</h2>
          <ul aria-label={place}>
            {#each group as { id, title, type, muted, rules } (id)}
              <li>
                <button class="pressable" data-stop aria-current={id === open} onclick={() => (visit.open = id)}>
                  <span class="row">
                    <strong class="clip grow" {title}>{title}</strong>
                    {#if muted}<Badge text={t('muted')} />{/if}
                    {#if rules.some((rule) => rule.stale)}<Badge tone="watch" text={t('stale')} />{/if}
                  </span>
                  <span class="detail clip">{dotted(NOTE_TYPES[type], rules.find((rule) => rule.active)?.text)}</span>
                </button>
              </li>
            {/each}
          </ul>
        {/each}
        {#if notes.length === 0 && typed.trim()}
          <Empty icon={SearchX} title={t('no-note-matches')} text={t('no-note-matches-text')}>
            <button class="button" onclick={() => (visit.typed = '')}>{t('show-all-notes')}</button>
          </Empty>
        {/if}
      {/snippet}
    </Loaded>
  {/snippet}
  {#if open}
    {#key open}<Note id={open} onchanged={show} />{/key}
  {:else if found.value}
    <Latest list={found.value} onopen={show} />
  {/if}
</Panes>

<style>
  h2 {
    flex: none;
    padding: 12px 10px 3px;
    font-weight: 600;
  }
</style>
