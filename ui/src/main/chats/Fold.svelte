<!-- @component A one-line summary that opens. Its body is not built while it is folded. -->
<script lang="ts">
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { ComponentProps, Snippet } from 'svelte';

  import Badge from '../../components/Badge.svelte';

  const LONGEST_SUBJECT = 200;

  interface Props {
    name: string;
    subject: string;
    badge?: ComponentProps<typeof Badge>;
    startsOpen?: boolean;
    seq: number;
    unfolded: Map<number, boolean>;
    children: Snippet;
  }

  const { name, subject, badge, startsOpen = false, seq, unfolded, children }: Props = $props();
  const open = $derived(unfolded.get(seq) ?? startsOpen);
</script>

<details {open} ontoggle={(event) => unfolded.set(seq, event.currentTarget.open)}>
  <summary class="row muted">
    <ChevronRight />
    <strong class="clip">{name}</strong>
    <code class="clip">{subject.slice(0, LONGEST_SUBJECT)}</code>
    {#if badge}<Badge {...badge} />{/if}
  </summary>
  {#if open}<div class="body"><div class="card">{@render children()}</div></div>{/if}
</details>

<style>
  summary {
    gap: 6px;
    height: 24px;
    border-radius: 4px;
    font-size: 12px;
  }

  summary:hover {
    color: var(--text);
  }

  summary :global(svg) {
    width: 13px;
    height: 13px;
  }

  strong {
    flex: none;
    max-width: 50%;
    font-weight: 550;
  }

  code {
    font-size: 11.5px;
  }

  .body {
    padding: 2px 0 6px 19px;
  }

  .card {
    border-radius: var(--radius);
    background: var(--sunken);
  }
</style>
