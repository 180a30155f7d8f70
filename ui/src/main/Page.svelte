<!-- @component The frame of a view: a title with its controls, over a body that scrolls. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    subtitle?: string;
    /** For forms, whose labels and controls drift apart on a wide page. */
    narrow?: boolean;
    controls?: Snippet;
    children: Snippet;
  }

  const { title, subtitle, narrow = false, controls, children }: Props = $props();
</script>

<header class={['row', { narrow }]}>
  <h1 class="clip" {title}>{title}</h1>
  <span class="muted clip grow">{subtitle}</span>
  {@render controls?.()}
</header>
<div class="scroller">
  <div class={['body', { narrow }]}>{@render children()}</div>
</div>

<style>
  header {
    flex: none;
    gap: 12px;
    height: 56px;
    padding: 0 max(24px, (100% - var(--width, 1200px)) / 2 + 24px);
    border-bottom: 1px solid var(--line);
  }

  .scroller {
    position: relative;
    flex: 1;
    overflow-y: auto;
  }

  .body {
    --problem-inset: 0;
    display: flex;
    flex-direction: column;
    gap: 24px;
    max-width: var(--width, 1200px);
    min-height: 100%;
    margin: 0 auto;
    padding: 20px 24px 32px;
  }

  .narrow {
    --width: 780px;
  }
</style>
