<!-- @component A chat's card: what was asked, how it ended, and what is left. -->
<script lang="ts">
  import Badge, { type Tone } from '../../components/Badge.svelte';
  import Loaded from '../../components/Loaded.svelte';
  import Markdown from '../../components/Markdown.svelte';
  import { call } from '../../lib/backend';
  import { FATES } from '../../lib/chats';
  import { inList } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { attempt, copy } from '../../lib/notices.svelte';
  import { Query } from '../../lib/query.svelte';
  import type { CardStatus, ChatId } from '../../lib/types';

  const STATUSES: Record<CardStatus, { text: string; tone: Tone }> = {
    done: { text: t('recap-done'), tone: 'good' },
    partial: { text: t('recap-partial'), tone: 'watch' },
    interrupted: { text: t('interrupted'), tone: 'watch' },
    blocked: { text: t('recap-blocked'), tone: 'act' },
  };

  /** `events` is the chat's length. The card is made again when it grows. */
  const { id, events }: { id: ChatId; events: number | null | undefined } = $props();
  const recap = new Query(['privacy'], () => {
    void events;
    return call('recap', { chat: id });
  });

  async function copyHandoff(): Promise<void> {
    const text = await attempt(call('handoff', { chat: id }));
    if (text !== undefined) await copy(text, t('copied-handoff'));
  }
</script>

{#snippet part(name: string, lines: string[], isCode = false)}
  {#if lines.some(Boolean)}
    <div>
      <dt class="muted">{name}</dt>
      <dd class="stack">
        {#each lines as line, at (at)}
          {#if isCode}<code class="wrap">{line}</code>{:else}<Markdown source={line} />{/if}
        {/each}
      </dd>
    </div>
  {/if}
{/snippet}

<Loaded query={recap}>
  {#snippet children({ task, status, outcome, next, method, entities, artifacts, written_by, fate })}
    <section class="stack" aria-label={t('recap')}>
      <div class="row">
        <Badge {...STATUSES[status]} />
        <span class="detail clip grow">{written_by ? t('written-by', { model: written_by }) : t('own-words')}</span>
        <button class="button" title={t('copy-handoff-hint')} onclick={copyHandoff}>{t('copy-handoff')}</button>
      </div>
      <dl class="card divided">
        {@render part(t('recap-task'), [task])}
        {@render part(t('recap-outcome'), [outcome])}
        {#if fate}{@render part(FATES[fate.kind], fate.files, true)}{/if}
        {@render part(t('recap-next'), next)}
        {@render part(t('recap-method'), method)}
        {@render part(t('recap-files'), artifacts.files, true)}
        {@render part(t('recap-commands'), artifacts.commands, true)}
        {@render part(t('recap-commits'), artifacts.commits, true)}
        {@render part(t('recap-about'), [inList(entities)], true)}
      </dl>
    </section>
  {/snippet}
</Loaded>

<style>
  dl,
  dd {
    gap: 4px;
    margin: 0;
  }

  dl > div {
    display: grid;
    grid-template-columns: 88px minmax(0, 1fr);
    align-items: baseline;
  }
</style>
