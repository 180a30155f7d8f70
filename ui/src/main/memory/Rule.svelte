<!-- @component A rule, who said it, and the words that it rests on. -->
<script lang="ts">
  import Badge from '../../components/Badge.svelte';
  import Markdown from '../../components/Markdown.svelte';
  import { call } from '../../lib/backend';
  import { dotted, shortDay } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { announce, attempt } from '../../lib/notices.svelte';
  import type { NoteRule, SaidBy } from '../../lib/types';
  import { go } from '../navigation.svelte';

  const SAID_BY: Record<SaidBy, string> = {
    developer: t('said-by-you'),
    agent: t('said-by-agent'),
    unverified: t('said-unverified'),
  };

  const { note, rule, onmute }: { note: string; rule: NoteRule; onmute?: (muted: boolean) => void } = $props();
  const { text, muted, evidence, said_by, sources, last_seen, retired, reason, stale } = $derived(rule);
  const history = $derived(
    dotted(
      SAID_BY[said_by],
      sources.length > 0 && t('chat-count', { count: sources.length }),
      retired
        ? t('rule-retired-on', { day: shortDay(retired) })
        : last_seen && t('rule-last-seen', { day: shortDay(last_seen) }),
      reason,
      stale && t('rule-stale', { name: stale }),
    ),
  );

  async function openChat(): Promise<void> {
    const place = await attempt(call('rule_evidence', { note, rule: rule.id }));
    if (place) go({ view: 'chats', chat: place.chat_id, seq: place.seq });
    else if (place === null) announce(t('chat-gone'));
  }
</script>

<li class="stack">
  <div class="row top">
    <div class={['grow', { muted: muted || !rule.active }]}><Markdown source={text} /></div>
    {#if muted}<Badge text={t('muted')} />{/if}
    {#if stale}<Badge tone="watch" text={t('stale')} />{/if}
    {#if onmute}
      <button
        class="button quiet"
        aria-label={muted ? t('unmute-rule', { text }) : t('mute-rule', { text })}
        onclick={() => onmute(!muted)}
      >
        {muted ? t('unmute') : t('mute')}
      </button>
    {/if}
  </div>
  {#if evidence}<blockquote class="muted wrap">{evidence}</blockquote>{/if}
  <p class="detail wrap">
    {history}
    {#if evidence}· <button class="link" onclick={openChat}>{t('open-chat')}</button>{/if}
  </p>
</li>

<style>
  li {
    gap: 5px;
  }

  .top {
    align-items: baseline;
  }

  .button {
    height: 22px;
    margin-right: -7px;
  }

  blockquote {
    margin: 0;
    padding-left: 9px;
    border-left: 2px solid var(--outline);
  }
</style>
