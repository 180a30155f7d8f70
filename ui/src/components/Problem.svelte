<!-- @component An error: what failed, why, and what to do. -->
<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import type { Snippet } from 'svelte';

  import { reworded } from '../lib/engine';
  import { withoutFlags } from '../lib/format';
  import { withTitles } from '../lib/status';
  import type { ApiError } from '../lib/types';
  import Prose from './Prose.svelte';

  const { error, children }: { error: Omit<ApiError, 'kind'>; children?: Snippet } = $props();
  const hint = $derived(reworded(withoutFlags(error.hint ?? '')));
</script>

<div class="problem" role="alert">
  <CircleAlert />
  <div class="grow wrap">
    <strong><Prose text={reworded(withTitles(error.message))} /></strong>
    {#if error.cause}<p><Prose text={withTitles(error.cause)} /></p>{/if}
    {#if hint}<p class="muted"><Prose text={hint} /></p>{/if}
  </div>
  {@render children?.()}
</div>

<style>
  .problem {
    display: flex;
    align-items: flex-start;
    gap: 10px;
    padding: 10px 12px;
    border-radius: var(--radius-large);
    background: var(--act-tint);
  }

  .problem > :global(svg) {
    margin-top: 2px;
    color: var(--act);
  }
</style>
