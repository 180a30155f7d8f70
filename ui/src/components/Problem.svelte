<!-- @component An error: what failed, why, and what to do. -->
<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import type { Snippet } from 'svelte';

  import type { ApiError } from '../lib/types';
  import Prose from './Prose.svelte';

  const { error, children }: { error: Omit<ApiError, 'kind'>; children?: Snippet } = $props();
</script>

<div class="problem" role="alert">
  <CircleAlert />
  <div class="grow wrap">
    <strong><Prose text={error.message} /></strong>
    {#if error.cause}<p><Prose text={error.cause} /></p>{/if}
    {#if error.hint}<p class="muted"><Prose text={error.hint} /></p>{/if}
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
