<!-- @component One repository's plan with the button that lands it, or what came of that. -->
<script lang="ts">
  import { untrack } from 'svelte';

  import Loaded from '../../components/Loaded.svelte';
  import Marked from '../../components/Marked.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { reworded } from '../../lib/engine';
  import { baseName, sentence, sentences } from '../../lib/format';
  import { code } from '../../lib/marks';
  import { t } from '../../lib/messages';
  import { announce, attempt } from '../../lib/notices.svelte';
  import { Query } from '../../lib/query.svelte';
  import type { Landing, LandProgress } from '../../lib/types';
  import Section from '../Section.svelte';
  import Branches from './Branches.svelte';
  import HeldBack from './HeldBack.svelte';
  import { land, outcomes, running } from './runs.svelte';

  const props: { repo: string; stamp?: string } = $props();
  const repo = $derived(props.repo);
  const stamp = $derived(props.stamp);
  const isRunning = $derived(running.has(repo));
  const progress = $derived(running.get(repo));
  const outcome = $derived(outcomes.get(repo));
  let removed = $state<string[]>([]);

  /** A plan is made again when a branch has moved, but not for each move of a landing. */
  const plan: Query<Landing> = new Query(['settings'], async () => {
    const shown = untrack(() => plan.value);
    void stamp;
    return isRunning && shown ? shown : call('plan_landing', { options: { repo, names: [] } });
  });

  function doing({ branch, is_checking }: LandProgress): string {
    return is_checking ? t('land-checking', { branch }) : t('land-merging', { branch });
  }

  function worktrees(landed: Landing): string[] {
    const folders = landed.branches.flatMap(
      ({ branch, worktree }) => (landed.order.includes(branch) && worktree) || [],
    );
    return folders.filter((folder) => !removed.includes(folder));
  }

  async function remove(folders: string[]): Promise<void> {
    const said = [];
    for (const folder of folders) {
      const result = await attempt(call('remove_worktree', { folder }));
      if (!result) return;
      if (!result.kept) removed.push(folder);
      const name = baseName(folder);
      said.push(
        result.kept
          ? t('worktree-kept', { folder: name, reason: reworded(result.kept) })
          : t('worktree-removed', { folder: name }),
      );
    }
    announce(sentences(...said));
  }
</script>

{#snippet body(landing: Landing)}
  {const left = $derived(worktrees(landing))}
  <div class="card divided">
    <Branches {landing} isDone={landing === outcome} {progress} />
    <HeldBack {landing} />
    <footer class="row">
      {#if isRunning}
        <span class="clip" role="status">
          {progress ? doing(progress) : t('land-planning')}
        </span>
        <progress class="grow" aria-label={t('landing')} value={progress?.done ?? 0} max={progress?.total ?? 1}
        ></progress>
        <button class="button" onclick={() => call('stop_landing', { repo })}>{t('stop')}</button>
      {:else if outcome}
        <span class="grow wrap" role="status">
          {sentences(
            t('landed', { count: outcome.order.length, branch: outcome.into }),
            outcome.stopped && t('land-stopped', { reason: sentence(outcome.stopped) }),
          )}
          {#if left.length > 0}
            <span class="detail">
              {t('remove-worktrees-text')}
            </span>
          {/if}
        </span>
        {#if left.length > 0}
          <button class="button" onclick={() => remove(left)}> {t('remove-worktrees')} </button>
        {/if}
        <button class="button primary" onclick={() => outcomes.delete(repo)}>{t('done')}</button>
      {:else}
        <span class="detail grow wrap">
          <Marked
            text={sentences(
              landing.check
                ? t('land-check', { check: code(landing.check) })
                : t('land-no-check', { key: code('check'), table: code('[land]') }),
              t('land-no-push'),
            )}
          />
        </span>
        <button class="button primary" disabled={landing.order.length === 0} onclick={() => land(landing)}>
          {t('land-branches', { count: landing.order.length })}
        </button>
      {/if}
    </footer>
  </div>
{/snippet}

<Section title={baseName(repo)} note={tilde(repo)}>
  {#if outcome}
    {@render body(outcome)}
  {:else if !plan.value && !plan.error}
    <p class="muted" role="status">{t('trying-merges')}</p>
  {:else}
    <Loaded query={plan}>
      {#snippet children(landing)}
        {#if landing.branches.length > 0}
          {@render body(landing)}
        {:else}
          <p class="muted">{t('all-landed', { branch: landing.into })}</p>
        {/if}
      {/snippet}
    </Loaded>
  {/if}
</Section>

<style>
  footer {
    gap: 10px;
    min-height: 52px;
    padding: 10px 14px;
  }
</style>
