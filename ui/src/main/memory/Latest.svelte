<!-- @component How the last run went, and what it and the person changed in the notes. -->
<script lang="ts">
  import BookOpen from '@lucide/svelte/icons/book-open';

  import Badge, { type Tone } from '../../components/Badge.svelte';
  import Empty from '../../components/Empty.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Problem from '../../components/Problem.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { dateAndTime } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import type { NoteList, RuleChangeKind } from '../../lib/types';
  import Page from '../Page.svelte';
  import Section from '../Section.svelte';
  import Learning from './Learning.svelte';
  import Suggestions from './Suggestions.svelte';

  const REVISIONS = 10;
  const CHANGES: Record<RuleChangeKind, { text: string; tone?: Tone }> = {
    added: { text: t('change-added'), tone: 'good' },
    confirmed: { text: t('change-confirmed') },
    refined: { text: t('change-refined'), tone: 'watch' },
    retired: { text: t('change-retired') },
    deleted: { text: t('change-deleted') },
    muted: { text: t('muted') },
    unmuted: { text: t('change-unmuted') },
  };

  const { list, onopen }: { list: NoteList; onopen: (note?: string) => void } = $props();
  const status = new Query(['settings'], () => call('model_status')).polled();
  const version = $derived(list.notes.map((note) => note.revision).join() + status.value?.last_run?.commit);
  const history = new Query([], () => {
    void version;
    return call('note_history', { limit: REVISIONS });
  });
</script>

<Page title={t('latest-changes')} narrow>
  {#each list.problems as { path, problem } (path)}
    <Problem
      error={{ message: t('note-unreadable', { path: tilde(path) }), cause: problem, hint: t('note-unreadable-hint') }}
    />
  {/each}
  <Suggestions onaccepted={() => onopen()} />
  <Loaded query={status}>
    {#snippet children(current)}<Learning status={current} onchanged={() => status.refresh()} />{/snippet}
  </Loaded>
  <Loaded query={history}>
    {#snippet children(revisions)}
      {#each revisions as { commit, message, committed_at, changes } (commit)}
        <Section title={message} note={dateAndTime(committed_at)}>
          <div class="card divided">
            {#each changes as { change, note_id, title, text, before }, at (at)}
              <button class="row pressable" disabled={change === 'deleted'} onclick={() => onopen(note_id)}>
                <span class="grow wrap">
                  <span class="line">{text}</span>
                  {#if before}<del class="line muted">{before}</del>{/if}
                  <span class="detail clip">{title}</span>
                </span>
                <Badge {...CHANGES[change]} />
              </button>
            {/each}
          </div>
        </Section>
      {/each}
      {#if revisions.length === 0 && list.notes.length === 0}
        <Empty icon={BookOpen} title={t('no-notes')} text={t('no-notes-text')} />
      {/if}
    {/snippet}
  </Loaded>
</Page>

<style>
  button {
    align-items: flex-start;
    gap: 16px;
    opacity: 1;
  }

  .line {
    display: block;
  }
</style>
