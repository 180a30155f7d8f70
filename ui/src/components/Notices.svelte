<!-- @component Floats the outcome of the last action over the bottom of the window. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';

  import { t } from '../lib/messages';
  import { dismiss, notice } from '../lib/notices.svelte';
  import Problem from './Problem.svelte';
  import Prose from './Prose.svelte';
</script>

<!-- An error is about what was entered before. -->
<svelte:window oninput={() => (notice.error = undefined)} />

<div class="notices" role="status">
  {#if notice.error}
    <div class="floating">
      <Problem error={notice.error}>
        <button class="button quiet" aria-label={t('dismiss')} onclick={dismiss}><X /></button>
      </Problem>
    </div>
  {:else if notice.done}
    <p class="floating done wrap"><Prose text={notice.done} /></p>
  {/if}
</div>

<style>
  .notices {
    position: fixed;
    inset: auto 12px 52px;
    display: flex;
    justify-content: center;
    pointer-events: none;
  }

  .floating {
    max-width: 520px;
    border-radius: var(--radius-large);
    box-shadow: var(--shadow);
    pointer-events: auto;
  }

  .done {
    padding: 8px 14px;
    background: var(--text);
    color: var(--surface);
  }
</style>
