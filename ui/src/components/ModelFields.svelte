<!-- @component What one provider needs to know, and where that choice would send chat text. -->
<script lang="ts">
  import { modelTerms } from '../lib/memory';
  import { t } from '../lib/messages';
  import type { ModelDraft } from '../lib/model.svelte';
  import type { ModelOffer } from '../lib/types';
  import Loaded from './Loaded.svelte';

  const { offer, draft }: { offer: ModelOffer; draft: ModelDraft } = $props();
  const keyHint = $derived.by(() => {
    if (!offer.needs_key) return t('api-key-optional');
    return offer.is_at_hand ? t('api-key-at-hand') : t('api-key-kept');
  });

  /** The fields open below their provider, and grow when a price is needed. */
  function keepInView(fields: HTMLElement): () => void {
    const observer = new ResizeObserver(() => fields.scrollIntoView({ block: 'nearest' }));
    observer.observe(fields);
    return () => observer.disconnect();
  }
</script>

<div class="fields stack" {@attach keepInView}>
  <div class="grid">
    <label class="labelled">
      <span class="detail">{t('model-name')}</span>
      <input
        class="field"
        spellcheck="false"
        placeholder={offer.default_name === '' ? t('model-name-default') : offer.default_name}
        bind:value={draft.name}
      />
    </label>
    {#if offer.provider === 'local'}
      <label class="labelled">
        <span class="detail">{t('model-server')}</span>
        <select bind:value={draft.server}>
          <option value="ollama">{t('server-ollama')}</option>
          <option value="openai">{t('server-openai')}</option>
        </select>
      </label>
    {/if}
    {#if offer.needs_address || draft.usualAddress}
      <label class="labelled">
        <span class="detail">{t('model-address')}</span>
        <input class="field" spellcheck="false" placeholder={draft.usualAddress} bind:value={draft.address} />
      </label>
    {/if}
    {#if offer.needs_key || offer.needs_address}
      <label class="labelled wide">
        <span class="detail">{t('api-key')}</span>
        <input class="field" type="password" autocomplete="off" placeholder={keyHint} bind:value={draft.key} />
      </label>
    {/if}
    {#if draft.lacksPrice || draft.priceIn !== null || draft.priceOut !== null}
      <label class="labelled">
        <span class="detail">{t('price-in')}</span>
        <input class="field" type="number" min="0" step="any" bind:value={draft.priceIn} />
      </label>
      <label class="labelled">
        <span class="detail">{t('price-out')}</span>
        <input class="field" type="number" min="0" step="any" bind:value={draft.priceOut} />
      </label>
    {/if}
  </div>
  <Loaded query={draft.preview}>
    {#snippet children(model)}
      <p class="detail wrap" role="status">{model ? modelTerms(model) : t('model-unfilled')}</p>
    {/snippet}
  </Loaded>
</div>

<style>
  .fields {
    padding: 10px 14px 12px 41px;
    background: var(--sunken);
    scroll-margin-bottom: 12px;
  }

  .grid {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 8px 10px;
  }

  .wide {
    grid-column: 1 / -1;
  }
</style>
