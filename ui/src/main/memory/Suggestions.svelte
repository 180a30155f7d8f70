<!-- @component What the person may have meant as a rule. None reaches an agent until it is accepted. -->
<script lang="ts">
  import Capped from '../../components/Capped.svelte';
  import Problem from '../../components/Problem.svelte';
  import Prose from '../../components/Prose.svelte';
  import { call } from '../../lib/backend';
  import { now } from '../../lib/clock.svelte';
  import { ago, dotted } from '../../lib/format';
  import { rulePlace } from '../../lib/memory';
  import { t } from '../../lib/messages';
  import { announce } from '../../lib/notices.svelte';
  import { Query } from '../../lib/query.svelte';
  import { go } from '../navigation.svelte';
  import Section from '../Section.svelte';

  const { onaccepted }: { onaccepted: () => void } = $props();
  const found = new Query(['chats', 'indexing', 'privacy'], () => call('suggestions'));

  async function accept(id: string): Promise<void> {
    const note = await call('accept_suggestion', { id });
    announce(t('rule-added', { title: note.title }));
    onaccepted();
  }
</script>

{#if found.error}
  <Problem error={found.error} />
{:else if found.value?.length}
  <Section title={t('suggestions')} note={t('suggestions-text')}>
    <Capped items={found.value} first={5} rest={(count) => t('more-suggestions', { count })}>
      {#snippet children(shown)}
        <ul class="card divided">
          {#each shown as { id, text, place, chats, said_at, chat_id, seq } (id)}
            <li class="row">
              <div class="grow wrap">
                <p><Prose {text} /></p>
                <p class="detail">
                  {dotted(rulePlace(place), t('chat-count', { count: chats }), ago(said_at, now()))} ·
                  <button class="link" onclick={() => go({ view: 'chats', chat: chat_id, seq })}>
                    {t('open-chat')}
                  </button>
                </p>
              </div>
              <button
                class="button quiet"
                aria-label={t('dismiss-suggestion', { text })}
                onclick={() => found.after(call('dismiss_suggestion', { id }))}
              >
                {t('dismiss')}
              </button>
              <button
                class="button"
                aria-label={t('accept-suggestion', { text })}
                onclick={() => found.after(accept(id))}
              >
                {t('accept')}
              </button>
            </li>
          {/each}
        </ul>
      {/snippet}
    </Capped>
  </Section>
{/if}
