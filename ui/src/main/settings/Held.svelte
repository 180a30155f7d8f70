<!-- @component Passages that are kept from agents. Finding them reads every chat, so it waits to be asked. -->
<script lang="ts">
  import Badge from '../../components/Badge.svelte';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';
  import { attempt } from '../../lib/notices.svelte';
  import { HELD_REASONS, titleOf } from '../../lib/status';
  import type { HeldPassage } from '../../lib/types';
  import Section from '../Section.svelte';

  let passages = $state.raw<HeldPassage[]>();
  let looking = $state(false);

  async function look(): Promise<void> {
    looking = true;
    passages = await attempt(call('held_passages'));
    looking = false;
  }

  async function release({ chat_id, seq }: HeldPassage): Promise<void> {
    if ((await attempt(call('release_held', { chat: chat_id, seq }))) === undefined) return;
    passages = passages?.filter((other) => other.chat_id !== chat_id || other.seq !== seq);
  }
</script>

<Section title={t('held-text')}>
  <div class="card divided">
    <div class="row intro">
      <p class="grow muted">
        {t('held-text-text')}
      </p>
      <button class="button" disabled={looking} onclick={look}>{looking ? t('held-looking') : t('held-review')}</button>
    </div>
    {#each passages ?? [] as passage, at (at)}
      <div class="stack">
        <div class="row">
          <strong class="clip">{titleOf(passage)}</strong>
          <Badge tone="watch" text={HELD_REASONS[passage.reason]} />
          <span class="grow"></span>
          <button
            class="button"
            aria-label={t('release-passage', { title: titleOf(passage) })}
            onclick={() => release(passage)}
          >
            {t('release')}
          </button>
        </div>
        <pre class="wrap muted">{passage.text}</pre>
      </div>
    {/each}
    {#if passages?.length === 0}<p role="status">{t('nothing-held')}</p>{/if}
  </div>
</Section>

<style>
  .intro {
    gap: 24px;
  }

  pre {
    max-height: 160px;
    overflow-y: auto;
    white-space: pre-wrap;
  }
</style>
