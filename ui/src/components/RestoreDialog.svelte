<!-- @component Shows what restoring a snapshot or a version would do to each file, and asks. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  import { tilde } from '../lib/about';
  import { call } from '../lib/backend';
  import { strong } from '../lib/marks';
  import { t } from '../lib/messages';
  import { Query } from '../lib/query.svelte';
  import { isWritten, outcomeOf, restoredSentence } from '../lib/recovery';
  import type { KeptId, SnapshotDiff } from '../lib/types';
  import Badge from './Badge.svelte';
  import Capped from './Capped.svelte';
  import Dialog from './Dialog.svelte';
  import FileDiff from './FileDiff.svelte';
  import Loaded from './Loaded.svelte';
  import Marked from './Marked.svelte';

  interface Props {
    title?: string;
    /** Absent while the person has yet to choose among `children`. */
    id?: KeptId;
    onrestored?: () => void;
    children?: Snippet;
  }

  const { title = t('restore-question'), id, onrestored, children }: Props = $props();
  const query = new Query(['live'], async () => (id === undefined ? null : planOf(id)));
  const plan = $derived(query.value?.id === id ? query.value : null);
  const replaces = $derived(Boolean(plan?.files.some((file) => file.outcome === 'replaces')));

  /** What would take something away comes first. */
  async function planOf(id: KeptId): Promise<{ id: KeptId; files: SnapshotDiff[]; taken_on: string | null }> {
    const { taken_on } = await call('restore_snapshot', { id, options: { dry_run: true, force: false } });
    const files = await call('snapshot_diff', { id, file: null });
    const risk = (file: SnapshotDiff): number => ['plain', 'good', 'watch', 'act'].indexOf(outcomeOf(file).tone);
    return { id, taken_on, files: files.sort((one, other) => risk(other) - risk(one)) };
  }

  async function restore(): Promise<string> {
    if (!plan) throw new Error(t('restore-nothing-chosen'));
    const restored = await call('restore_snapshot', { id: plan.id, options: { dry_run: false, force: replaces } });
    onrestored?.();
    return restoredSentence(restored);
  }
</script>

<Dialog
  {title}
  verb={replaces ? t('replace-newer') : t('restore')}
  destroys={replaces || plan?.files.some((file) => file.deletes)}
  ready={Boolean(plan?.files.some(isWritten))}
  prepare={() => query.confirm()}
  act={restore}
>
  {@render children?.()}
  <Loaded {query}>
    {#if plan}
      {#if plan.taken_on}
        <p class="caution wrap">
          <Marked text={t('restore-other-branch', { branch: strong(plan.taken_on) })} />
        </p>
      {/if}
      {#if replaces}<p class="muted">{t('replace-newer-text')}</p>{/if}
      <Capped items={plan.files} first={20} rest={(count) => t('more-files', { count })}>
        {#snippet children(files)}
          {#each files as file (file.path)}
            <FileDiff path={tilde(file.path)} diff={file.diff}><Badge {...outcomeOf(file)} /></FileDiff>
          {/each}
        {/snippet}
      </Capped>
    {/if}
  </Loaded>
</Dialog>
