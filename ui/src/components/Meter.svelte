<!-- @component How much of one of a plan's windows is used. -->
<script lang="ts">
  import { windowName } from '../lib/limits';
  import { t } from '../lib/messages';
  import { rootTitle } from '../lib/status';
  import type { Limit } from '../lib/types';

  const { limit }: { limit: Limit } = $props();
</script>

<span
  class="meter {limit.pressure}"
  role="meter"
  aria-label={t('limit-meter', { root: rootTitle(limit), window: windowName(limit) })}
  aria-valuenow={limit.used_percent}
  aria-valuemin="0"
  aria-valuemax="100"
>
  <span style:width="{limit.used_percent}%"></span>
</span>

<style>
  .meter {
    display: block;
    height: 5px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--line);
  }

  .meter > span {
    display: block;
    height: 100%;
    border-radius: inherit;
    background: var(--series-1);
  }

  .near > span {
    background: var(--series-3);
  }

  .reached > span {
    background: var(--danger-fill);
  }
</style>
