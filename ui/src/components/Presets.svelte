<!-- @component The rule presets, in plain words. -->
<script lang="ts">
  import { t } from '../lib/messages';
  import type { Preset, PresetChoice } from '../lib/types';
  import { PRESET_NAMES, PRESET_TEXTS } from '../lib/wording';

  interface Props {
    presets: PresetChoice[];
    chosen: Preset | null;
    choose: (preset: Preset) => unknown;
  }

  const { presets, chosen, choose }: Props = $props();
</script>

<div class="card divided" role="radiogroup" aria-label={t('preset')}>
  {#each presets as { name } (name)}
    <label class="row pressable">
      <input type="radio" name="preset" checked={name === chosen} onchange={() => choose(name)} />
      <span class="grow">
        <span class="name">
          {name === 'recommended' ? t('preset-recommended', { name: PRESET_NAMES[name] }) : PRESET_NAMES[name]}
        </span>
        <span class="detail">{PRESET_TEXTS[name]}</span>
      </span>
    </label>
  {/each}
</div>

<style>
  label {
    gap: 12px;
  }

  .name {
    display: block;
    font-weight: 500;
  }
</style>
