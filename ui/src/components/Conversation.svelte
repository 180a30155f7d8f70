<!-- @component What the chats on one file have told each other, and whether each message has arrived. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Clock from '@lucide/svelte/icons/clock';

  import { clockTime } from '../lib/format';
  import { strong } from '../lib/marks';
  import { t } from '../lib/messages';
  import { speaker, withTitles } from '../lib/status';
  import type { OverlapMessage } from '../lib/types';
  import Marked from './Marked.svelte';

  interface Props {
    messages: OverlapMessage[];
    /** Cuts each message to two lines. */
    brief?: boolean;
    /** Only two chats talk, so one's message can only be for the other. */
    isPair?: boolean;
  }

  const { messages, brief = false, isPair = false }: Props = $props();
</script>

<ol class={['stack', { brief }]} aria-label={t('conversation')}>
  {#each messages as message, at (at)}
    {const from = $derived(strong(speaker(message.from)))}
    <li>
      <div class="row detail">
        <span class="clip grow">
          <Marked text={isPair && message.from !== 'person' ? from : t('from-to', { from, to: speaker(message.to) })} />
        </span>
        <span class="figure">{clockTime(message.at)}</span>
        <span class="delivery row">
          {#if message.delivered_at === null}<Clock />{t('queued')}{:else}<Check />{t('delivered')}{/if}
        </span>
      </div>
      <p class="wrap">{withTitles(message.text)}</p>
    </li>
  {/each}
</ol>

<style>
  li {
    padding-left: 9px;
    border-left: 2px solid var(--outline);
  }
  li :global(strong) {
    color: var(--text);
  }

  .delivery {
    flex: none;
    gap: 3px;
  }

  .delivery :global(svg) {
    width: 11px;
    height: 11px;
  }

  .brief p {
    display: -webkit-box;
    overflow: hidden;
    font-size: 12.5px;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
</style>
