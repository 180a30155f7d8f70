<!-- @component A trend too small for axes. The last bar is the present. -->
<script lang="ts">
  interface Props {
    label: string;
    bars: { value: number; title: string }[];
  }

  const { label, bars }: Props = $props();
  const highest = $derived(Math.max(...bars.map((bar) => bar.value)) || 1);
</script>

<span class="bars" role="img" aria-label={label}>
  {#each bars as bar, at (at)}
    <span class={{ none: bar.value === 0 }} title={bar.title} style:height="{(100 * bar.value) / highest}%"></span>
  {/each}
</span>

<style>
  .bars {
    display: flex;
    flex: none;
    align-items: flex-end;
    gap: 3px;
    height: 26px;
  }

  .bars > span {
    width: 7px;
    min-height: 2px;
    border-radius: 2px;
    background: color-mix(in srgb, var(--series-1) 50%, transparent);
  }

  .bars > :last-child {
    background: var(--series-1);
  }

  .bars > .none {
    background: var(--line);
  }
</style>
