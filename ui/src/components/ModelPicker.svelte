<!-- @component The providers with what each costs. The chosen one opens to ask for what it needs. -->
<script lang="ts">
  import { call } from '../lib/backend';
  import { reworded } from '../lib/engine';
  import { t } from '../lib/messages';
  import type { ModelDraft } from '../lib/model.svelte';
  import { Query } from '../lib/query.svelte';
  import type { ModelProvider } from '../lib/types';
  import Badge from './Badge.svelte';
  import Loaded from './Loaded.svelte';
  import ModelFields from './ModelFields.svelte';

  const PROVIDERS: Record<ModelProvider, string> = {
    claude: t('provider-claude'),
    chatgpt: t('provider-chatgpt'),
    anthropic: t('provider-anthropic'),
    openai: t('provider-openai'),
    openrouter: t('provider-openrouter'),
    local: t('provider-local'),
    custom: t('provider-custom'),
  };

  interface Props {
    draft: ModelDraft;
    /** The first choice, which changes nothing. */
    keep?: { title: string; cost: string };
  }

  const { draft, keep }: Props = $props();
  const offers = new Query([], () => call('model_offers'));
</script>

{#snippet choice(title: string, cost: string, checked: boolean, onchange: () => void, found?: string)}
  <label class="row pressable">
    <input type="radio" name="provider" {checked} {onchange} />
    <span class="grow wrap"><span class="name">{title}</span><span class="detail">{cost}</span></span>
    {#if found}<Badge tone="good" text={found} />{/if}
  </label>
{/snippet}

<Loaded query={offers}>
  {#snippet children(list)}
    <div class="card divided" role="radiogroup" aria-label={t('provider')}>
      {#if keep}{@render choice(keep.title, keep.cost, !draft.offer, () => draft.pick(undefined))}{/if}
      {#each list as offer (offer.provider)}
        {const isChosen = $derived(offer.provider === draft.offer?.provider)}
        {const found = $derived(offer.is_at_hand ? (offer.needs_key ? t('key-found') : t('installed')) : undefined)}
        {@render choice(PROVIDERS[offer.provider], reworded(offer.cost), isChosen, () => draft.pick(offer), found)}
        {#if isChosen}<ModelFields {offer} {draft} />{/if}
      {/each}
    </div>
  {/snippet}
</Loaded>

<style>
  label {
    gap: 12px;
    padding-block: 7px;
  }

  .name {
    display: block;
    font-weight: 500;
  }
</style>
