<!-- @component The exact change to each of the agents' files. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';

  import { tilde } from '../lib/about';
  import { reworded, rewordedList } from '../lib/engine';
  import { sentence, withoutFlags } from '../lib/format';
  import { t } from '../lib/messages';
  import { rootTitle } from '../lib/status';
  import type { RootReport } from '../lib/types';
  import Diff from './Diff.svelte';
  import Path from './Path.svelte';
  import Problem from './Problem.svelte';
  import Prose from './Prose.svelte';

  const { roots }: { roots: RootReport[] } = $props();
</script>

{#each roots as report (report.root)}
  <section class="stack">
    <h3>{rootTitle(report)}</h3>
    {#each report.problems as error, at (at)}<Problem {error} />{/each}
    {#if report.files.length > 0}
      <div class="card">
        {#each report.files as { path, what, diff }, at (at)}
          <details>
            <summary class="row pressable">
              <ChevronRight />
              <span class="grow"><Path path={tilde(path)} /></span>
              <span class="detail figure">{sentence(rewordedList(what))}</span>
            </summary>
            <Diff {diff} />
          </details>
        {/each}
      </div>
    {:else if report.problems.length === 0}
      <p class="muted">
        <Prose text={report.reason ? reworded(withoutFlags(report.reason)) : t('nothing-to-change')} />
      </p>
    {/if}
  </section>
{/each}

<style>
  summary {
    padding: 8px 14px 8px 10px;
  }

  details + details {
    border-top: 1px solid var(--line);
  }
</style>
