<!-- @component A chat's changes, file by file, with the lines that may not be its own. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  import Badge from '../../components/Badge.svelte';
  import Capped from '../../components/Capped.svelte';
  import FileDiff from '../../components/FileDiff.svelte';
  import { t } from '../../lib/messages';
  import type { FileChange } from '../../lib/types';

  const { files, trailing }: { files: FileChange[]; trailing?: Snippet<[FileChange]> } = $props();
  const unsureFirst = $derived([...files.filter((file) => file.unsure), ...files.filter((file) => !file.unsure)]);
</script>

<Capped items={unsureFirst} first={20} rest={(count) => t('more-files', { count })}>
  {#snippet children(shown)}
    {#each shown as change (change.checkout + change.file)}
      {const { file, diff, unsure } = $derived(change)}
      <FileDiff path={file} {diff}>
        {#if !diff}<span class="detail figure">{t('text-unchanged')}</span>{/if}
        {#if unsure}<Badge
            tone="watch"
            text={/\D/.test(unsure) ? t('unsure-lines', { lines: unsure }) : t('unsure-line', { line: unsure })}
          />{/if}
        {@render trailing?.(change)}
      </FileDiff>
    {/each}
  {/snippet}
</Capped>
