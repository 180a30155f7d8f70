<!-- @component One note: its rules with their evidence, and what can be done to it. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import Trash from '@lucide/svelte/icons/trash-2';

  import Confirm from '../../components/Confirm.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Path from '../../components/Path.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { count, dotted } from '../../lib/format';
  import { NOTE_TYPES } from '../../lib/memory';
  import { Query } from '../../lib/query.svelte';
  import type { NoteView } from '../../lib/types';
  import Page from '../Page.svelte';
  import Rule from './Rule.svelte';

  /** `onchanged` gets the note that should be open afterwards. */
  const { id, onchanged }: { id: string; onchanged: (note?: string) => void } = $props();
  const note = new Query([], () => call('note', { id })).polled();
  let draft = $state<Pick<NoteView, 'body' | 'revision'>>();
  let deleting = $state(false);

  async function mute(target: string, muted: boolean): Promise<void> {
    await note.after(call('mute', { target, muted }).then(() => onchanged(id)));
  }

  async function save(edited: Pick<NoteView, 'body' | 'revision'>): Promise<string> {
    await call('edit_note', { id, ...edited });
    await note.refresh();
    onchanged(id);
    return 'The note is saved';
  }

  async function remove(): Promise<string> {
    await call('delete_note', { id });
    onchanged();
    return 'The note is deleted';
  }
</script>

<Loaded query={note}>
  {#snippet children({ title, type, place, status, muted, rules, path, body, revision })}
    {const retired = $derived(rules.filter((rule) => !rule.active))}
    <Page {title} subtitle={dotted(NOTE_TYPES[type], place, status !== 'active' && status)} narrow>
      {#snippet controls()}
        <button class="button quiet" aria-label="Delete this note" title="Delete…" onclick={() => (deleting = true)}>
          <Trash />
        </button>
        <button class="button" aria-label="{muted ? 'Unmute' : 'Mute'} this note" onclick={() => mute(id, !muted)}>
          {muted ? 'Unmute' : 'Mute'}
        </button>
        <button class="button" onclick={() => (draft = { body, revision })}>Edit…</button>
      {/snippet}
      {#if muted}<p class="banner" role="status"><strong>Muted.</strong> No agent is given this note.</p>{/if}
      {#if retired.length < rules.length}
        <ul class="card divided" aria-label="Rules">
          {#each rules.filter((rule) => rule.active) as rule (rule.id)}
            <Rule note={id} {rule} onmute={(on) => mute(`${id}:${rule.id}`, on)} />
          {/each}
        </ul>
      {/if}
      {#if retired.length > 0}
        <details open={retired.length === rules.length}>
          <summary class="row muted"><ChevronRight />{count(retired.length, 'retired rule')}</summary>
          <ul class="card divided">
            {#each retired as rule (rule.id)}<Rule note={id} {rule} />{/each}
          </ul>
        </details>
      {/if}
      <div class="detail"><Path path={tilde(path)} /></div>
    </Page>
  {/snippet}
</Loaded>

{#if draft}
  {const edited = $derived(draft)}
  <Confirm title="Edit the note" verb="Save" act={() => save(edited)} onclose={() => (draft = undefined)}>
    <textarea class="field" rows="12" aria-label="The note’s text" bind:value={draft.body}></textarea>
    <p class="detail">Sentences that you leave keep their history. One that you delete is not learned again.</p>
  </Confirm>
{:else if deleting}
  <Confirm title="Delete this note?" verb="Delete" destroys act={remove} onclose={() => (deleting = false)}>
    <p>Its rules are not learned again. The notes’ git history keeps a copy.</p>
  </Confirm>
{/if}

<style>
  .banner {
    margin-bottom: -12px;
    padding: 8px 14px;
    border-radius: var(--radius-large);
    background: var(--watch-tint);
  }

  summary {
    gap: 4px;
    border-radius: 4px;
  }

  details > ul {
    margin-top: 8px;
  }
</style>
