<!-- @component Asks whose the unsure lines are. An answer holds only for the lines that were shown with it. -->
<script lang="ts">
  import { t } from '../../lib/messages';
  import type { FileChange, Unsure } from '../../lib/types';

  let { files, answer = $bindable() }: { files: FileChange[]; answer: Unsure | null } = $props();
  const name = $props.id();
  const doubts = $derived(files.flatMap(({ file, unsure }) => (unsure ? `${file}:${unsure}` : [])).join());

  $effect(() => {
    if (doubts) return () => (answer = null);
  });
</script>

{#if doubts}
  <div class="caution stack" role="radiogroup" aria-labelledby={name}>
    <p>
      <strong id={name}>{t('whose-question')}</strong>
      {t('whose-text')}
    </p>
    <div class="answers row">
      <label class="row"><input type="radio" {name} value="take" bind:group={answer} />{t('whose-chat')}</label>
      <label class="row">
        <input type="radio" {name} value="leave" bind:group={answer} />{t('whose-mine')}
      </label>
    </div>
  </div>
{/if}

<style>
  .answers {
    gap: 20px;
  }
</style>
