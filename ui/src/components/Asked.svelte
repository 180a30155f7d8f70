<!--
@component
What a chat waits for, as text, with Approve and Deny if it can be answered here. Make a new one for each request.

Nothing can be approved before all of it is shown, nor by a click that was meant for the request before.
-->
<script lang="ts">
  import { call } from '../lib/backend';
  import { t } from '../lib/messages';
  import { announce, attempt } from '../lib/notices.svelte';
  import type { Approval } from '../lib/types';

  const UNARMED_MS = 600;
  const FOLDED_PX = 136;

  interface Props {
    text: string;
    approval?: Approval;
    title: string;
    onanswered: () => void;
  }

  const { text, approval, title, onanswered }: Props = $props();
  const isDiff = $derived(/^(Edit |Write |\*\*\* Begin Patch)/.test(text));
  let height = $state(0);
  let isUnfolded = $state(false);
  let isArmed = $state(false);
  const isCut = $derived(height > FOLDED_PX && !isUnfolded);

  $effect(() => {
    const timer = setTimeout(() => (isArmed = true), UNARMED_MS);
    return () => clearTimeout(timer);
  });

  async function answer(id: number, allows: boolean): Promise<void> {
    isArmed = false;
    await attempt(call('answer', { id, allows }).then(() => announce(allows ? t('approved') : t('denied'))));
    onanswered();
  }
</script>

<div class="request" style:max-height={isUnfolded ? undefined : `${FOLDED_PX + 2}px`}>
  <div class="lines" bind:offsetHeight={height}>
    {#each text.split('\n') as line, at (at)}
      <div class={['wrap', isDiff && { added: line.startsWith('+'), removed: line.startsWith('-') }]}>{line}</div>
    {/each}
  </div>
</div>
<div class="row">
  {#if isCut}<button class="link" data-stop onclick={() => (isUnfolded = true)}>{t('show-whole-request')}</button>{/if}
  {#if approval}
    {const { id, tool } = $derived(approval)}
    <span class="detail clip grow">{isCut ? '' : t('allow-once', { tool })}</span>
    <button
      class="button"
      data-stop
      disabled={!isArmed}
      aria-label={t('deny-chat', { title })}
      onclick={() => answer(id, false)}
    >
      {t('deny')}
    </button>
    <button
      class="button primary"
      data-stop
      disabled={!isArmed || isCut}
      aria-label={t('approve-chat', { title })}
      onclick={() => answer(id, true)}
    >
      {t('approve')}
    </button>
  {:else}
    <span class="detail grow figure">{t('answer-in-terminal')}</span>
  {/if}
</div>

<style>
  .request {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--sunken);
  }

  .lines {
    padding: 5px 0;
    font: 11.5px/18px var(--mono);
    tab-size: 4;
    cursor: text;
  }

  .lines > div {
    min-height: 18px;
    padding: 0 8px;
    white-space: break-spaces;
    unicode-bidi: bidi-override;
  }

  .added {
    background: var(--good-tint);
  }

  .removed {
    background: var(--act-tint);
  }

  .link {
    font-size: var(--small);
  }
</style>
