<!-- @component A row of the popover, which leads to the main window. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  import { call } from '../lib/backend';
  import type { Destination } from '../lib/types';

  interface Props {
    title: string;
    detail: string;
    destination: Destination;
    trailing?: Snippet;
    children?: Snippet;
  }

  const { title, detail, destination, trailing, children }: Props = $props();
</script>

<li>
  <button class="row pressable" data-stop onclick={() => call('open_main', { destination })}>
    <span class="grow">
      <span class="title clip" {title}>{title}</span>
      <span class="detail clip">{detail}</span>
      {@render children?.()}
    </span>
    {@render trailing?.()}
  </button>
</li>

<style>
  li {
    padding: 0 8px;
  }

  button {
    padding: 4px 8px;
    border-radius: var(--radius);
  }

  .title {
    font-weight: 500;
  }
</style>
