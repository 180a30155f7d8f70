<script lang="ts">
  import { t } from '../lib/messages';
  import type { IndexProgress } from '../lib/types';

  const { progress }: { progress: IndexProgress } = $props();
</script>

<label class="stack detail">
  <span>{t('indexing-files', { done: progress.files_done, count: progress.files })}</span>
  <progress value={progress.bytes_done} max={progress.bytes || 1}></progress>
</label>

<style>
  label {
    gap: 5px;
    width: 100%;
    font-variant-numeric: tabular-nums;
  }
</style>
