<!-- @component The model that writes the notes, and its nightly run. -->
<script lang="ts">
  import Loaded from '../../components/Loaded.svelte';
  import Switch from '../../components/Switch.svelte';
  import { call } from '../../lib/backend';
  import { ask } from '../../lib/dialogs';
  import { reworded } from '../../lib/engine';
  import { sentences } from '../../lib/format';
  import { modelTerms } from '../../lib/memory';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import ModelDialog from '../memory/ModelDialog.svelte';
  import Section from '../Section.svelte';

  const status = new Query(['settings'], () => call('model_status'));
  const onchosen = (): void => void status.refresh();

  async function saveBudget({ currentTarget: input }: { currentTarget: HTMLInputElement }): Promise<void> {
    if (input.reportValidity()) await status.after(call('set_budget', { usd: input.valueAsNumber }));
    input.value = String(status.value?.max_usd);
  }
</script>

<Section title={t('view-memory')}>
  <Loaded query={status}>
    {#snippet children({ model, consolidate, fallback, nightly, max_usd })}
      <div class="card divided">
        <div class="row">
          <div class="grow wrap">
            <strong>{model?.spec ?? t('no-model')}</strong>
            <p class="detail">
              {model ? modelTerms(model) : t('no-model-text')}
            </p>
            {#if consolidate}<p class="detail">
                {sentences(t('model-consolidates', { model: consolidate.spec }), reworded(consolidate.destination))}
              </p>{/if}
            {#if fallback}<p class="detail">
                {sentences(t('model-fallback', { model: fallback.spec }), reworded(fallback.destination))}
              </p>{/if}
          </div>
          {#if model}
            <button class="button quiet" onclick={() => status.after(call('clear_model'))}>{t('use-no-model')}</button>
          {/if}
          <button class="button" onclick={() => ask(ModelDialog, { onchosen })}>{t('choose-model')}</button>
        </div>
        {#if model}
          <Switch
            label={t('nightly')}
            text={nightly ? t('nightly-at', { time: nightly }) : t('nightly-text')}
            on={nightly !== null}
            set={(on) => status.after(call('set_nightly', { on }))}
          />
        {/if}
        {#if [model, consolidate, fallback].some((one) => one?.billing === 'tokens')}
          <div class="row">
            <div class="grow">
              <label for="budget">{t('budget')}</label>
              <p class="detail">{t('budget-text')}</p>
            </div>
            <input
              id="budget"
              class="field"
              type="number"
              min="0"
              step="any"
              required
              value={max_usd}
              onchange={saveBudget}
            />
          </div>
        {/if}
      </div>
    {/snippet}
  </Loaded>
</Section>

<style>
  label,
  strong {
    font-weight: 500;
  }

  input {
    width: 84px;
  }
</style>
