<!-- @component The file that chats share, how bad that is, and Resolve, which turns into the time of sending. -->
<script lang="ts">
  import { call } from '../lib/backend';
  import { reworded } from '../lib/engine';
  import { baseName, clockTime, dotted, inList, together } from '../lib/format';
  import { strong } from '../lib/marks';
  import { t } from '../lib/messages';
  import { announce, attempt } from '../lib/notices.svelte';
  import { SITUATIONS, speaker } from '../lib/status';
  import type { Overlap } from '../lib/types';
  import Badge from './Badge.svelte';
  import Marked from './Marked.svelte';
  import Path from './Path.svelte';

  const { overlap, onresolved }: { overlap: Overlap; onresolved: () => void } = $props();
  const chats = $derived(overlap.sessions.map(speaker));

  async function resolve(): Promise<void> {
    const resolved = await attempt(call('resolve', { repo: overlap.repo, file: overlap.file }));
    if (resolved?.reason) announce(reworded(resolved.reason));
    else if (resolved?.asleep) announce(t('resolve-asleep', { count: resolved.asleep }));
    onresolved();
  }
</script>

<div class="row">
  <div class="grow">
    <h3 class="row">
      <Path path={overlap.file} />
      <Badge tone={overlap.conflict ? 'act' : 'watch'} text={SITUATIONS[overlap.situation].name} />
    </h3>
    <p class="detail titles clip" title={together(chats)}>
      <Marked text={dotted(together(chats.map(strong)), baseName(overlap.repo), inList(overlap.branches))} />
    </p>
  </div>
  {#if overlap.sent_at === null}
    <button
      class={['button', { primary: overlap.conflict }]}
      data-stop
      aria-label={t('resolve-file', { file: overlap.file })}
      title={t('resolve-hint')}
      onclick={resolve}
    >
      {t('resolve')}
    </button>
  {:else}
    <span class="detail figure" role="status">{t('resolve-sent-at', { time: clockTime(overlap.sent_at) })}</span>
  {/if}
</div>
