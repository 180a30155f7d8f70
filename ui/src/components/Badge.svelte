<!-- @component A state, as a word in its colour. -->
<script lang="ts" module>
  export type Tone = 'act' | 'watch' | 'good' | 'plain';
</script>

<script lang="ts">
  const { tone = 'plain', text }: { tone?: Tone; text: string } = $props();
</script>

<span class="badge {tone}">{text}</span>

<style>
  .badge {
    flex: none;
    padding: 0 7px;
    border-radius: 9px;
    background: var(--hover);
    color: var(--muted);
    font-size: 11px;
    font-weight: 550;
    line-height: 18px;
    white-space: nowrap;
  }

  .act {
    background: var(--act-tint);
    color: var(--act);
  }

  .watch {
    background: var(--watch-tint);
    color: var(--watch);
  }

  .good {
    background: var(--good-tint);
    color: var(--good);
  }
</style>
