<!-- @component Stands where there is nothing to list, and says why and what comes next. -->
<script lang="ts">
  import type { Component, Snippet } from 'svelte';

  interface Props {
    icon: Component;
    title: string;
    text: string;
    /** The next step. */
    children?: Snippet;
  }

  const { icon: Icon, title, text, children }: Props = $props();
</script>

<div class="empty">
  <span class="icon"><Icon /></span>
  <h2 class="wrap">{title}</h2>
  <p class="muted wrap">{text}</p>
  {#if children}<div class="next row">{@render children()}</div>{/if}
</div>

<style>
  .empty {
    display: flex;
    flex-direction: column;
    align-items: center;
    gap: 4px;
    max-width: 380px;
    margin: auto;
    padding: 28px 24px;
    text-align: center;
    text-wrap: balance;
  }

  .icon {
    display: grid;
    place-items: center;
    width: 40px;
    height: 40px;
    margin-bottom: 8px;
    border-radius: var(--radius-large);
    background: var(--hover);
    color: var(--muted);
  }

  .icon :global(svg) {
    width: 20px;
    height: 20px;
  }

  h2 {
    font-size: 14px;
  }

  .next {
    justify-content: center;
    width: 100%;
    margin-top: 10px;
  }
</style>
