<!-- @component The rules that were just learned, each one click from being undone. -->
<script lang="ts" module>
  import { SvelteSet } from 'svelte/reactivity';

  /** It outlives the component, which goes while the person searches. */
  const kept = new SvelteSet<string>();
</script>

<script lang="ts">
  import Badge from '../components/Badge.svelte';
  import Capped from '../components/Capped.svelte';
  import Prose from '../components/Prose.svelte';
  import { call, on } from '../lib/backend';
  import { rulePlace } from '../lib/memory';
  import { t } from '../lib/messages';
  import { announce } from '../lib/notices.svelte';
  import { Query } from '../lib/query.svelte';

  const learned = new Query(['live', 'chats'], () => call('just_learned'));
  const news = $derived(learned.value?.filter((rule) => !kept.has(rule.id)) ?? []);

  $effect(() => on('popover_opened', () => void learned.refresh()));

  async function undo(rule: string): Promise<void> {
    const { restored } = await call('undo_rule', { rule });
    announce(restored.length > 0 ? t('earlier-rule-back') : t('undone'));
  }
</script>

<Capped items={news} first={2} rest={(count) => t('more-rules', { count })}>
  {#snippet children(shown)}
    {#each shown as { id, text, place, said_by } (id)}
      <article class="stack">
        <div class="row">
          <h3 class="clip grow">{t('learned-rule')} <span class="detail">{rulePlace(place)}</span></h3>
          {#if said_by !== 'developer'}<Badge tone="watch" text={t('unconfirmed')} />{/if}
          <button class="link" data-stop aria-label={t('keep-rule', { text })} onclick={() => kept.add(id)}>
            {t('keep')}
          </button>
          <button class="link" data-stop aria-label={t('undo-rule', { text })} onclick={() => learned.after(undo(id))}>
            {t('undo')}
          </button>
        </div>
        <p class="wrap"><Prose {text} /></p>
      </article>
    {/each}
  {/snippet}
</Capped>

<style>
  article {
    flex: none;
    gap: 2px;
    margin: 6px 8px 2px;
    padding: 7px;
    border: 1px solid var(--line);
    border-radius: var(--radius-large);
    background: var(--sunken);
  }

  h3 span {
    margin-left: 4px;
    font-weight: 400;
  }

  .link {
    font-size: var(--small);
  }

  p {
    font-size: 12px;
  }
</style>
