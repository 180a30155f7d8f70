<!-- @component Draws a query's answer or its error. Before the first answer it draws nothing, not "no results". -->
<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';

  import { t } from '../lib/messages';
  import type { Query } from '../lib/query.svelte';
  import Problem from './Problem.svelte';

  const { query, children }: { query: Query<T>; children: Snippet<[T]> } = $props();
</script>

{#if query.error}
  <div class="failed">
    <Problem error={query.error}>
      {#if query.error.kind === 'failed'}
        <button type="button" class="button" onclick={() => query.refresh()}>{t('try-again')}</button>
      {/if}
    </Problem>
  </div>
{:else if query.value !== undefined}
  {@render children(query.value)}
{/if}

<style>
  .failed {
    padding: var(--problem-inset, 0);
  }
</style>
