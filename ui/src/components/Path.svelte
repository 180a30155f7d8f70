<!-- @component A path on one line. When room is short the folder gives way first, so the file's name stays. -->
<script lang="ts">
  import { splitPath } from '../lib/format';

  const { path }: { path: string } = $props();
  const [folder, name] = $derived(splitPath(path));
</script>

<span class="path" title={path}><span class="folder clip">{folder}</span><span class="name clip">{name}</span></span>

<style>
  .path {
    display: flex;
    min-width: 0;
  }

  .folder {
    color: var(--muted);
    font-weight: 400;
  }

  .name {
    flex: none;
    max-width: 100%;
  }
</style>
