<script lang="ts">
  import { count } from '../lib/format';
  import type { IndexProgress } from '../lib/types';

  const { progress }: { progress: IndexProgress } = $props();
</script>

<label class="stack detail">
  <span>Indexing {progress.files_done.toLocaleString('en-US')} of {count(progress.files, 'file')}</span>
  <progress value={progress.bytes_done} max={progress.bytes || 1}></progress>
</label>

<style>
  label {
    gap: 5px;
    width: 100%;
    font-variant-numeric: tabular-nums;
  }
</style>
