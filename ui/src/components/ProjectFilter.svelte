<!-- @component Narrows a list of live chats to one repository. With only one there is nothing to choose. -->
<script lang="ts">
  import { tilde } from '../lib/about';
  import { baseName } from '../lib/format';
  import { t } from '../lib/messages';
  import { placeOf } from '../lib/status';
  import type { Session } from '../lib/types';

  /** `chosen` is a folder, or empty for all. */
  let { chats, chosen = $bindable() }: { chats: Session[]; chosen: string } = $props();
  const places = $derived([...new Set(chats.map(placeOf))].sort());

  function name(place: string): string {
    const hasNamesake = places.some((other) => other !== place && baseName(other) === baseName(place));
    return hasNamesake ? tilde(place) : baseName(place);
  }

  $effect(() => {
    if (!places.includes(chosen)) chosen = '';
  });
</script>

{#if places.length > 1}
  <select aria-label={t('project')} bind:value={chosen}>
    <option value="">{t('all-projects')}</option>
    {#each places as place (place)}<option value={place}>{name(place)}</option>{/each}
  </select>
{/if}

<style>
  select {
    max-width: 180px;
    height: var(--filter-height, 28px);
    font-size: 12px;
  }
</style>
